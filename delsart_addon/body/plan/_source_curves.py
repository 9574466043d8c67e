"""What layering reads from a motion whatever the beats, so that planning a stretch again need not read it again."""

import numpy as np

from ...geometry import cross, unit, unrotate
from ...motion import Motion
from ...skeleton import ANGLES, finger_angles
from ..figure import Figure, arm_as_posed, arms_of, own_side_rotation
from ..gait import ArmSwing
from ._stance import on_its_feet

A_STRIDE = 0.4  # Seconds over which to average, to see a motion without its rhythm.


class SourceCurves:
    def __init__(self, figure: Figure, source: Motion) -> None:
        pose = source.pose
        self.standing = source.averaged(on_its_feet(pose), A_STRIDE)
        """`[T]`: 0 while it sits."""
        limb = arm_as_posed(figure, arms_of(figure, pose))
        way = unrotate(own_side_rotation(pose, figure.chest), unit(limb.upper))
        usual_way, usual_bend = (source.averaged(each, A_STRIDE) for each in (way, limb.bend))
        swing = np.dstack([cross(unit(usual_way), way), limb.bend - usual_bend])
        self.arms = ArmSwing.of(source, swing, usual_way, usual_bend)
        self.fingers = np.empty((2, len(source.clock), len(ANGLES)))
        """`[2, T, 21]`."""
        for side, hand in enumerate(figure.hands):
            bends = {joint: pose.bend(figure.skeleton, joint) for chain in hand.chains for joint in chain}
            self.fingers[side] = finger_angles(hand, bends)
        self.steady_fingers = [source.steadied(each) for each in self.fingers]
