"""Beats over existing motion: emotion changes the carriage and keeps the performance."""

import numpy as np

from ..skeleton._bulk import compose
from ..skeleton._easing import smoothstep
from ..skeleton._hand import finger_angles, finger_bends
from ..skeleton._pose import Pose
from ..skeleton._roles import SIDES
from ..skeleton._rotations import IDENTITY, Array, X, Z, about, inverse
from ._attitude import clavicle_angles, solve_arms
from ._carried_arms import carry_arms, swing_of
from ._direction import Direction
from ._figure import Figure, both
from ._fingers import add_fingers, curl_of, resting_fingers
from ._gaze import gaze
from ._legs import reach_with_legs
from ._mixing import carry, mix
from ._posture import Posture
from ._sight import facing_of, trunk_share, wrapped
from ._smoothing import Smoother, smoother_for
from ._timeline import emotion_weights, follow, follow_postures
from ._trunk import bend_spine, head_turn, shrug, turn_head

_A_STRIDE = 0.4  # Seconds over which to average, to see a motion without its rhythm.


class Layer:
    """Plans the whole performance over `source`, then solves any stretch of it."""

    def __init__(self, figure: Figure, direction: Direction, source: Pose) -> None:
        self._figure, self._direction, self._source = figure, direction, source
        times, cues, style = direction.times, direction.cues, direction.style
        smooth = smoother_for(source, direction.rate)
        carriages = [style.carriage(cue.emotion, cue.strength, cue.target is not None) for cue in cues]
        self._carriage = follow_postures(times, cues, carriages)
        self._carriage["sink"] *= smooth(_standing(source), _A_STRIDE)
        self._glance = self._follow_targets(smooth)
        self._swing = swing_of(figure, source, lambda values: smooth(values, _A_STRIDE))
        self._fingers = self._felt_fingers()
        self._attitude = follow_postures(times, cues, direction.postures()) if direction.full_arms else None
        # The arms let go of their own motion early, so that the attitude's path round the body is the one they take.
        self._held = smoothstep(1.6 * follow(times, cues, [np.full((1, 1), cue.feeling) for cue in cues])[:, 0])

    def _follow_targets(self, smooth: Smoother) -> Array:
        """`[T, 2]`: the turn and rise that aim the head's average direction, so that its own nods survive."""
        direction, source = self._direction, self._source
        if all(cue.target is None for cue in direction.cues):
            return np.zeros((len(direction.times), 2))
        body, head = (facing_of(smooth(source.turn[joint], _A_STRIDE / 2)) for joint in (self._figure.chest, "head"))
        attention = [cue.feeling for cue in direction.cues]
        bearing, rise, attends = gaze(direction.times, direction.cues, attention, source.at["head"], body, smooth)
        turn = bearing - wrapped(head - body) * attends
        self._carriage["twist"] -= trunk_share(turn)
        return np.stack([turn, rise], -1)

    def _felt_fingers(self) -> list[tuple[dict[str, Array], Array, Array]]:
        """Each hand's bends and angles as they were, and its angles with the emotion."""
        direction, fingers = self._direction, []
        weights = emotion_weights(direction.times, direction.cues)
        for hand in self._figure.hands:
            bends = {joint: self._source.bend(self._figure.skeleton, joint) for chain in hand.chains for joint in chain}
            were = np.broadcast_to(finger_angles(hand, bends), (len(weights), len(hand.merge)))
            emote = direction.emote if f"{hand.side}_hand" in direction.parts else None
            fingers.append((bends, were, emote(were, weights) if emote and bends else were))
        return fingers

    def __getitem__(self, frames: slice) -> Pose:
        figure, parts, base = self._figure, self._direction.parts, self._source[frames]
        carriage = Posture(self._carriage.values[frames])
        pose = self._trunk(base, carriage, self._glance[frames])
        arms = np.array([f"{side}_arm" in parts for side in SIDES])
        shoulders = shrug(figure, pose, base, carriage["shoulder_lift"] * arms, carriage["shoulder_forward"] * arms)
        curl = np.stack([curl_of(felt[frames]) for _, _, felt in self._fingers], 1)
        carry_arms(figure, pose, base, carriage, shoulders, self._swing[frames], curl, arms)
        for hand, (bends, were, felt) in zip(figure.hands, self._fingers, strict=True):
            before, after = finger_bends(hand, were[frames]), finger_bends(hand, felt[frames])
            # As a change, which keeps whatever the angles do not describe.
            changes = {joint: compose(after[joint], inverse(before[joint])) for joint in after}
            pose.hang(figure.skeleton, {j: compose(changes[j], bends[j][frames]) for j in changes})
        if self._attitude is None:
            return pose
        return self._in_attitude(pose, Posture(self._attitude.values[frames]), self._held[frames])

    def _trunk(self, base: Pose, carriage: Posture, glance: Array) -> Pose:
        figure, parts, pose = self._figure, self._direction.parts, base.copy()
        if "legs" in parts and carriage["sink"].any():
            pose.at["hips"] = base.at["hips"] - carriage["sink"][:, None] * Z
            reach_with_legs(figure, pose, base, both(base.at, "Foot"))
        spine = Posture(carriage.values * ("torso" in parts))
        bend_spine(figure, pose, base, spine, spine["lean"])
        if "head" in parts:
            wanted = about(Z, glance[:, 0]) @ base.turn["head"] @ about(X, glance[:, 1]) @ head_turn(carriage)
            turn_head(figure, pose, base, wanted, carriage["neck"])
        else:
            carry(pose, base, figure.chest, figure.neck)
        return pose

    def _in_attitude(self, pose: Pose, attitude: Posture, held: Array) -> Pose:
        figure, full = self._figure, pose.copy()
        full.hang(figure.skeleton, dict.fromkeys(figure.shoulder_joints, IDENTITY))
        shoulders = shrug(figure, full, full.copy(), *clavicle_angles(attitude))
        fingers = resting_fingers(figure, attitude)
        solve_arms(figure, full, attitude, shoulders, curl_of(fingers)).put(figure, full)
        add_fingers(figure, full, fingers)
        limbs = [part for part in self._direction.parts if part.startswith(SIDES)]
        return mix(figure.skeleton, pose, full, figure.skeleton.joints_of(limbs), held)


def _standing(pose: Pose) -> Array:
    """1 on its feet, 0 sitting, kneeling or lying: a seated pelvis must not sink into its chair."""
    height = (both(pose.at, "UpperLeg") - both(pose.at, "Foot"))[..., 2].max(1)
    return smoothstep((height - 0.62) / 0.18)
