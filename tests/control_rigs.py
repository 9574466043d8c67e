"""A small control rig on the mannequin, with the mechanisms of production rigs and none of their names."""

import bpy
from mathutils import Vector
from posing import add_bone, constrain, editing

TRUNK = ("spine", "chest", "upper_chest", "neck", "head")
LIMBS = {"arm": ("upper_arm", "forearm", "hand"), "leg": ("thigh", "shin", "foot")}
SWITCHES = [f"{limb}.{side}" for limb in LIMBS for side in "LR"]


def _twin(bones, name, like, parent):
    bone = add_bone(bones, name, bones[like].head, bones[like].tail, parent)
    bone.roll = bones[like].roll
    return bone


def _add_bones(bones):
    """Controls begin with "c ", and mechanism with "m "."""
    hips = bones["hips"]
    add_bone(bones, "c floor", (0, 0, 0), (0, 0.3, 0))
    add_bone(bones, "c body", hips.tail, hips.tail + Vector((0, 0.2, 0)), "c floor")
    add_bone(bones, "c pelvis", hips.tail, hips.head, "c body")  # It pivots at the waist.
    _twin(bones, "m hips", "hips", "c pelvis")
    for name, parent in zip(TRUNK, ("body", *TRUNK), strict=False):
        _twin(bones, "c " + name, name, "c " + parent)
    for name in [bone.name for bone in bones if bone.use_deform and bones["hand.L"] in bone.parent_recursive]:
        parent = bones[name].parent.name
        _twin(bones, "c " + name, name, parent if parent == "hand.L" else "c " + parent)
    for side in ".L", ".R":
        _twin(bones, "c shoulder" + side, "shoulder" + side, "c upper_chest")
        for limb, seat, ahead in ("arm", "c shoulder" + side, 0.5), ("leg", "m hips", -0.5):
            upper, lower, end = (name + side for name in LIMBS[limb])
            for kind in "c ", "m ik ", "m ":
                for name, parent in (upper, seat), (lower, kind + upper), (end, kind + lower):
                    _twin(bones, kind + name, name, parent).use_connect = name != upper
            _twin(bones, f"c goal {limb}{side}", end, None)
            _twin(bones, f"c roll {limb}{side}", end, f"c goal {limb}{side}")
            _twin(bones, f"m target {limb}{side}", end, f"c roll {limb}{side}")
            pole = bones[lower].head + Vector((0, ahead, 0))
            add_bone(bones, f"c pole {limb}{side}", pole, pole + Vector((0, 0, 0.1)), "c floor")
            # The deforming bones stretch between tweaks, whose carriers hang by constraints.
            for name in upper, lower, end:
                for made, parent in ("m carrier " + name, None), ("c tweak " + name, "m carrier " + name):
                    _twin(bones, made, name, parent).length = 0.02
                bones[name].use_connect = False
                bones[name].parent = bones["c tweak " + name]


def _pole_angle(armature, upper, end, pole):
    upper, end, pole = (armature.data.bones[name] for name in (upper, end, pole))
    line = (end.head_local - upper.head_local).normalized()
    toward = pole.head_local - upper.head_local
    toward = upper.matrix_local.to_3x3().inverted() @ (toward - line * toward.dot(line))
    return Vector((toward.x, toward.z)).angle_signed(Vector((1, 0)))


def _switch(constraint, armature, name):
    variable = constraint.driver_add("influence").driver.variables.new()
    constraint.id_data.animation_data.drivers[-1].driver.type = "SUM"
    variable.targets[0].id, variable.targets[0].data_path = armature, f'pose.bones["c body"]["{name}"]'


def add_controls(armature, ik=1.0):
    """Each of `SWITCHES`, on "c body", is 1 for IK and 0 for FK. The right hand's fingers have no controls."""
    with editing(armature) as bones:
        _add_bones(bones)
    bones, shape = armature.pose.bones, bpy.data.objects.new("Shape", None)
    for bone in bones:
        bone.custom_shape = shape if bone.name.startswith("c ") else None
        if bone.bone.use_deform and "c " + bone.name in bones and "c tweak " + bone.name not in bones:
            constrain(armature, bone.name, "COPY_TRANSFORMS", "c " + bone.name)
    constrain(armature, "hips", "COPY_TRANSFORMS", "m hips")
    for switch in SWITCHES:
        bones["c body"][switch] = float(ik)
        upper, lower, end = (name + switch[-2:] for name in LIMBS[switch[:3]])
        pole = {"pole_target": armature, "pole_subtarget": "c pole " + switch}
        angle = _pole_angle(armature, upper, end, "c pole " + switch)
        constrain(armature, "m ik " + lower, "IK", "m target " + switch, chain_count=2, pole_angle=angle, **pole)
        constrain(armature, "m ik " + end, "COPY_ROTATION", "m target " + switch)
        inverse = armature.data.bones["c floor"].matrix_local.inverted()
        constrain(
            armature, "c goal " + switch, "CHILD_OF", "c floor", inverse_matrix=inverse, set_inverse_pending=False
        )
        bones["c " + lower].rotation_mode = "XYZ"
        for name, after in (upper, lower), (lower, end), (end, None):
            constrain(armature, "m " + name, "COPY_TRANSFORMS", "c " + name)
            _switch(constrain(armature, "m " + name, "COPY_TRANSFORMS", "m ik " + name), armature, switch)
            carrier = bones["m carrier " + name].constraints.new("ARMATURE").targets.new()
            carrier.target, carrier.subtarget = armature, "m " + name
            if after:
                constrain(armature, name, "STRETCH_TO", "c tweak " + after, rest_length=bones[name].bone.length)
    armature.update_tag()
    bpy.context.view_layer.update()
    return armature
