"""Which bone plays which role."""

import re

from .._errors import DelsartError
from ._roles import FINGERS, REQUIRED, SIDES, finger_roles
from ._tree import BoneTree

_LIMBS = {
    "Shoulder": "shoulder|clavicle",
    "UpperArm": "upperarm|arm",
    "LowerArm": "lowerarm|forearm",
    "Hand": "hand",
    "UpperLeg": "upperleg|upleg|thigh",
    "LowerLeg": "lowerleg|leg|calf|shin",
    "Foot": "foot",
    "Toes": "toes?0?|toebase|ball",
}


def detect(tree: BoneTree) -> dict[str, int]:
    plain = {}
    for i, name in enumerate(tree.names):
        if tree.deforms[i]:
            name = re.sub(r"^(mixamorig\d*[:_]|J_Bip_(C_)?|Bip\d+ |DEF-)", "", name).lower()
            name = re.sub(r"^(left|right|[lr][ _])(.*)", lambda m: f"{m[2]}.{m[1][0]}", name)
            plain[re.sub(r"[ _.]", "", re.sub(r"[_.]([lr])$", r"|\1", name))] = i
    patterns = {"hips": "hips|pelvis|spine", "head": "head|spine006", "neck": "neck0?1?|spine004"}
    for side in SIDES:
        patterns |= {side + part: rf"({words})\|{side[0]}" for part, words in _LIMBS.items()}
        for number, finger in enumerate(FINGERS):
            word = finger.lower().replace("little", "(little|pinky)")
            for k, role in enumerate(finger_roles(side, finger)):
                words = f"(hand|f)?{word}0?{k + 1}|finger{number}{k or ''}|{role[len(side) :].lower()}"
                patterns[role] = rf"({words})\|{side[0]}"
    found = {role: next((i for n, i in plain.items() if re.fullmatch(p, n)), -1) for role, p in patterns.items()}
    roles = {role: i for role, i in found.items() if i >= 0}
    missing = [role for role in REQUIRED if role not in roles]
    if missing:
        raise DelsartError(f"This is not a humanoid: found no {', '.join(missing)}.")
    spine, bone = [], tree.parents[roles.get("neck", roles["head"])]
    while bone >= 0 and bone != roles["hips"]:
        spine.insert(0, int(bone))
        bone = tree.parents[bone]
    return roles | dict(zip(("spine", "chest", "upperChest"), spine, strict=False))
