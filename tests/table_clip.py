"""A keyed clip with one busy hand."""

import numpy as np
from posing import key

from delsart_addon.body.figure import MIRROR, Arms, both, reach, swivelled_hinge
from delsart_addon.geometry import X, about, unit
from delsart_addon.scene.rig import figure_of, read_rig
from delsart_addon.skeleton import Pose, bends_of_hands

FRAMES = range(1, 26)


def at_a_table(armature):
    """The right hand lies on a table and the left hangs, both in fists, while the trunk sways."""
    rig = read_rig(armature)
    figure, sway = figure_of(rig), np.sin(np.linspace(0, 2 * np.pi, len(FRAMES)))
    hips = rig.skeleton.positions["hips"]
    pose = Pose({"hips": np.tile(hips, (len(FRAMES), 1))}, {"hips": about(X, 0 * sway)})
    pose.hang(rig.skeleton, dict.fromkeys(rig.skeleton.joints[1:], about(X, 0 * sway)) | {"spine": about(X, sway / 20)})
    shoulder = both(pose.positions, "UpperArm") * MIRROR
    goal = shoulder + figure.arm.length[0] * np.array([0.22, 0, -0.95])
    goal[:, 1] = (0.3, 0.3, hips[2] + 0.2)
    hinge = swivelled_hinge(unit(goal - shoulder), np.full((len(FRAMES), 2), 0.4))
    elbow, wrist, upper, lower = reach(figure.arm, shoulder, goal, hinge)
    Arms(shoulder, elbow, wrist, upper, lower, lower @ figure.hand_axes).put(figure, pose)
    fists = np.tile(np.radians([0, 33, 32, 48, 50] + [0, 86, 99, 60] * 4), (len(FRAMES), 2, 1))
    for bends in bends_of_hands(figure.hands, fists):
        pose.hang(rig.skeleton, bends)
    key(armature, pose, FRAMES)
    return armature.animation_data.action
