"""Finding the humanoid in an armature, from shape and hierarchy with names as hints."""

from ._digits import find_fingers, finger_chains, is_palm_bone, roles_of_fingers, tell_fingers
from ._doubts import Doubt, doubts_about_fingers
from ._finding import Finding, chosen_in, corrected, detect, outlines_of
from ._limbs import ARM, LEG, limb_pairs, limb_runs
from ._names import Hint, read_names, without_namespace
from ._outline import Outline, rehung
from ._reparenting import outline_of
from ._standing import find_standing, has_a_body, may_stand_better, rests_oddly, up_axis
from ._tips import find_tips
from ._trunk import extra_joints, find_head, find_shoulder, find_spine

__all__ = [
    "is_palm_bone",
    "extra_joints",
    "find_head",
    "find_shoulder",
    "find_spine",
    "find_tips",
    "Outline",
    "rehung",
    "Hint",
    "ARM",
    "LEG",
    "limb_pairs",
    "limb_runs",
    "chosen_in",
    "corrected",
    "outlines_of",
    "Doubt",
    "doubts_about_fingers",
    "find_fingers",
    "finger_chains",
    "roles_of_fingers",
    "tell_fingers",
    "read_names",
    "outline_of",
    "find_standing",
    "has_a_body",
    "may_stand_better",
    "rests_oddly",
    "up_axis",
    "Finding",
    "detect",
    "without_namespace",
]
