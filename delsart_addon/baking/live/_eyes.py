"""The eyes of a kept bake. They follow the solved head and the cues, rather than the plan."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from ...body.plan import Direction
from ...body.replan import Replanned
from ...body.solve import eye_turns
from ...geometry import Array
from ...motion import Motion
from ...scene.curves import Channel
from ...skeleton import Pose
from .. import Working

_HEARD = 1.5  # Seconds of the head's motion, either side, that the eyes answer to.
_RIM, _SAME = 3, 1e-5


class KeptEyes:
    def __init__(self, working: Working) -> None:
        assert working.eyes
        self._eyes, self._motion, solved = working.eyes, working.motion, working.solved
        self._head = Pose({"head": solved.positions["head"].copy()}, {"head": solved.rotations["head"].copy()})
        self._on_the_spot = working.steps is None

    def follow(self, span: slice, solved: Pose) -> None:
        self._head.positions["head"][span] = solved.positions["head"]
        self._head.rotations["head"][span] = solved.rotations["head"]

    def values(
        self, new: Replanned, before: Mapping[Channel, Array], whole: Callable[[], Direction]
    ) -> tuple[slice, dict[Channel, Array]]:
        """Over the stretch that was planned; or over all frames, if its ends are not as they were."""
        count, length = len(self._motion.clock), len(new.plan)
        cut, margin = (new.first > 0, new.first + length < count), int(_HEARD * self._motion.clock.rate) + 1
        trusted = slice(margin * cut[0], length - margin * cut[1])
        span = slice(new.first + trusted.start, new.first + trusted.stop)
        values = {key: each[trusted] for key, each in self._over(new.first, new.motion, new.direction).items()}
        rims = [rim for rim, is_cut in zip((slice(_RIM), slice(-_RIM, None)), cut, strict=True) if is_cut]
        if all(abs(each - before[key][span])[rim].max() < _SAME for key, each in values.items() for rim in rims):
            return span, values
        return slice(0, count), self._over(0, self._motion, whole())

    def _over(self, first: int, motion: Motion, direction: Direction) -> dict[Channel, Array]:
        frames = slice(first, first + len(motion.clock))
        head = self._head[frames]
        turns = eye_turns(replace(motion, pose=head), direction.cues, direction.style, self._eyes.sockets)
        return self._eyes.channels(turns, head.moved(motion.root_path) if self._on_the_spot else head, frames)
