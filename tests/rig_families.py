"""Synthetic skeletons with the names and hierarchies of the rig families that users bring."""

import numpy as np
from rig_samples import Sample, landmarks

from delsart_addon.geometry import X, Y, about, between

ARM, LEG = "=Shoulder =UpperArm =LowerArm =Hand Middle1", "=UpperLeg =LowerLeg =Foot =Toes toetip"
SPINE = "hips>neck:0.2=spine hips>neck:0.45=chest hips>neck:0.7=upperChest"
SPLIT_ARM = "=UpperArm UpperArm>LowerArm =LowerArm LowerArm>Hand =Hand Middle1"
SPLIT_LEG = "=UpperLeg UpperLeg>LowerLeg =LowerLeg LowerLeg>Foot =Foot =Toes toetip"
LOWER = "thumb index middle ring pinky"


def mixamo(b, p="mixamorig:"):
    b.chain(
        None, f"{p}Hips {p}Spine {p}Spine1 {p}Spine2 {p}Neck {p}Head {p}HeadTop_End", f"=hips {SPINE} =neck =head crown"
    )
    for s in b.sides(p + "Left", p + "Right"):
        b.chain(f"{p}Spine2", f"{s}Shoulder {s}Arm {s}ForeArm {s}Hand", ARM)
        b.chain(f"{p}Hips", f"{s}UpLeg {s}Leg {s}Foot {s}ToeBase {s}Toe_End", LEG)
        b.fingers(f"{s}Hand", s + "Hand{}{}", LOWER.title(), "1 2 3 4")


def ready_player_me(b):
    mixamo(b, "")
    for s in b.sides("Left", "Right"):
        b.chain("Head", f"{s}Eye", "eye")


def unreal_4(b, spine="spine_01 spine_02 spine_03 neck_01", places=f"{SPINE} =neck", palm=False):
    b.chain(None, f"root pelvis {spine} head", f"floor =hips {places} =head crown")
    b.chain("root", "ik_foot_root", "floor")
    b.chain("root", "ik_hand_root ik_hand_gun", "floor Hand")
    for s in b.sides("_l", "_r"):
        b.chain(b.roles["upperChest"], f"clavicle{s} upperarm{s} lowerarm{s} hand{s}", ARM)
        b.chain("pelvis", f"thigh{s} calf{s} foot{s} ball{s}", LEG)
        b.fingers(f"hand{s}", "{}_0{}" + s, LOWER, palm="{}_metacarpal" + s if palm else None)
        b.chain("ik_foot_root", f"ik_foot{s}", "Foot")
        b.chain("ik_hand_gun", f"ik_hand{s}", "Hand")
        segments = "UpperArm>LowerArm LowerArm>Hand UpperLeg>LowerLeg LowerLeg>Foot"
        for bone, segment in zip(("upperarm", "lowerarm", "thigh", "calf"), segments.split(), strict=True):
            for k, share in enumerate((0.33, 0.67) if palm else (0.5,)):
                b.chain(bone + s, f"{bone}_twist_0{k + 1}{s}", f"{segment}:{share}")


def unreal_5(b):
    places = "hips>neck:0.08=spine hips>neck:0.2 hips>neck:0.35=chest hips>neck:0.5 hips>neck:0.8=upperChest"
    unreal_4(b, "spine_01 spine_02 spine_03 spine_04 spine_05 neck_01 neck_02", f"{places} =neck neck>head", True)
    for s in b.sides("_l", "_r"):
        b.chain(f"hand{s}", f"wrist_inner{s}", "Hand>Thumb1:0.6")
        b.chain(f"hand{s}", f"weapon{s}", "Middle0")
        b.chain(f"clavicle{s}", f"clavicle_out{s}", "UpperArm>neck:0.2")
        b.chain(f"lowerarm{s}", f"lowerarm_correctiveRoot{s} lowerarm_in{s}", "LowerArm LowerArm>hips:0.05")
        b.chain(f"foot{s}", f"ankle_fwd{s}", "Foot>Toes:0.4")


def character_creator(b, p="CC_Base_"):
    trunk = "BoneRoot Hip Waist Spine01 Spine02 NeckTwist01 NeckTwist02 Head FacialBone JawRoot"
    b.chain(None, " ".join(p + name for name in trunk.split()), f"floor =hips {SPINE} =neck neck>head =head head jaw")
    b.chain(f"{p}Hip", f"{p}Pelvis", "hips")
    for s in b.sides(p + "L_", p + "R_"):
        b.chain(f"{p}FacialBone", f"{s}Eye", "eye")
        b.chain(f"{p}Spine02", f"{s}Clavicle {s}Upperarm {s}Forearm {s}Hand", ARM)
        b.chain(f"{p}Pelvis", f"{s}Thigh {s}Calf {s}Foot {s}ToeBase", LEG)
        b.fingers(f"{s}Hand", s + "{}{}", "Thumb Index Mid Ring Pinky")
        for bone, top, end in (("Upperarm", "UpperArm", "LowerArm"), ("Forearm", "LowerArm", "Hand"),
                               ("Thigh", "UpperLeg", "LowerLeg"), ("Calf", "LowerLeg", "Foot")):  # fmt: skip
            b.chain(s + bone, f"{s}{bone}Twist01 {s}{bone}Twist02", f"{top} {top}>{end} {end}")
        for bone, share, place in (
            ("Forearm", "Elbow", "LowerArm"),
            ("Calf", "Knee", "LowerLeg"),
            ("Foot", "ToeBase", "Toes"),
        ):
            b.chain(s + bone, f"{s}{share}ShareBone", place)
        for toe in ("Big", "Index", "Mid", "Ring", "Pinky"):
            b.chain(f"{s}ToeBase", f"{s}{toe}Toe1", "Toes>toetip")


def daz(b):
    spine = "hips>neck:0.05=spine hips>neck:0.2 hips>neck:0.4=chest hips>neck:0.7=upperChest"
    names = "hip abdomenLower abdomenUpper chestLower chestUpper neckLower neckUpper head lowerJaw"
    b.chain(None, names, f"=hips {spine} =neck neck>head:0.7 =head jaw")
    b.chain("hip", "pelvis", "hips>neck:0.03")
    for s in b.sides("l", "r"):
        b.chain("head", f"{s}Eye", "eye")
        names = f"{s}Collar {s}ShldrBend {s}ShldrTwist {s}ForearmBend {s}ForearmTwist {s}Hand"
        b.chain("chestUpper", names, "=Shoulder " + SPLIT_ARM)
        names = f"{s}ThighBend {s}ThighTwist {s}Shin {s}Foot {s}Toe {s}BigToe"
        b.chain("pelvis", names, "=UpperLeg UpperLeg>LowerLeg:0.45 =LowerLeg =Foot =Toes Toes>toetip")
        b.chain(f"{s}Foot", f"{s}Metatarsals", "Foot>Toes:0.35")
        b.fingers(f"{s}Hand", s + "{}{}", "Thumb Index Mid Ring Pinky", palm=s + "Carpal{1}")


def mmd(b):
    names = "全ての親 センター グルーブ 腰 上半身 上半身2 首 頭"
    b.chain(
        None, names, "floor floor>hips:0.6 floor>hips:0.62 =hips hips>neck:0.15=spine hips>neck=chest =neck =head crown"
    )
    b.chain("腰", "下半身", "hips>neck:0.15")
    for s in b.sides("左", "右"):
        b.chain("頭", f"{s}目", "eye")
        names = f"{s}肩P {s}肩 {s}肩C {s}腕 {s}腕捩 {s}ひじ {s}手捩 {s}手首"
        b.chain("上半身2", names, "Shoulder =Shoulder UpperArm " + SPLIT_ARM)
        b.chain(f"{s}腕", f"{s}腕捩1", "UpperArm>LowerArm:0.25")
        b.chain(f"{s}手首", f"{s}ダミー", "Middle0")
        b.fingers(f"{s}手首", s + "{}{}", "親指 人指 中指 薬指 小指", "１ ２ ３ 先")
        b.chain("下半身", f"腰キャンセル{s} {s}足 {s}ひざ {s}足首 {s}つま先", "UpperLeg UpperLeg LowerLeg Foot toetip")
        b.chain(f"腰キャンセル{s}", f"{s}足D {s}ひざD {s}足首D {s}足先EX", LEG)
        b.chain("全ての親", f"{s}足IK親 {s}足ＩＫ {s}つま先ＩＫ", "Foot>floor:0.2 Foot toetip")


def makehuman(b):
    spine = "hips>neck:0.02=spine hips>neck:0.15 hips>neck:0.3=chest hips>neck:0.45 hips>neck:0.7=upperChest"
    names = "root spine05 spine04 spine03 spine02 spine01 neck01 neck02 neck03 head jaw"
    b.chain(None, names, f"=hips {spine} =neck neck>head:0.33 neck>head:0.67 =head jaw")
    for s in b.sides(".L", ".R"):
        b.chain("head", f"eye{s}", "eye")
        names = f"clavicle{s} shoulder01{s} upperarm01{s} upperarm02{s} lowerarm01{s} lowerarm02{s} wrist{s}"
        b.chain("spine01", names, "=Shoulder Shoulder>UpperArm " + SPLIT_ARM.replace(">LowerArm", ">LowerArm:0.26"))
        names = f"pelvis{s} upperleg01{s} upperleg02{s} lowerleg01{s} lowerleg02{s} foot{s}"
        b.chain("root", names, "hips =UpperLeg UpperLeg>LowerLeg:0.2 =LowerLeg LowerLeg>Foot =Foot Toes")
        b.fingers(f"wrist{s}", "finger{}-{}" + s, "1 2 3 4 5", palm="metacarpal{1}" + s)
        for toe in range(1, 6):
            b.chain(f"foot{s}", f"toe{toe}-1{s} toe{toe}-2{s}", "Toes Toes>toetip toetip")


def smpl_x(b):
    b.chain(None, "root pelvis spine1 spine2 spine3 neck head jaw", f"floor =hips {SPINE} =neck =head jaw")
    for s in b.sides("left_", "right_"):
        b.chain("head", f"{s}eye_smplhf", "eye")
        b.chain("spine3", f"{s}collar {s}shoulder {s}elbow {s}wrist", ARM)
        b.chain("pelvis", f"{s}hip {s}knee {s}ankle {s}foot", LEG)
        b.fingers(f"{s}wrist", s + "{}{}", LOWER)


def cmu(b):
    places = "=hips hips=spine hips>neck:0.35=chest hips>neck:0.75=upperChest hips>neck:0.75=neck neck =head crown"
    b.chain(None, "Hips LowerBack Spine Spine1 Neck Neck1 Head", places)
    for s in b.sides("Left", "Right"):
        names = f"{s}Shoulder {s}Arm {s}ForeArm {s}Hand {s}FingerBase {s}HandIndex1"
        b.chain(
            "Spine1", names, "hips>neck:0.75=Shoulder =UpperArm =LowerArm =Hand Hand Hand>Middle1=IndexProximal Middle1"
        )
        b.chain(f"{s}Hand", f"{s[0]}Thumb", "Hand=ThumbMetacarpal Thumb2")
        b.chain("Hips", f"{s[0]}HipJoint {s}UpLeg {s}Leg {s}Foot {s}ToeBase", "hips " + LEG)


def rigify(b):
    def spine(prefix):
        return " ".join([f"{prefix}spine", *(f"{prefix}spine.00{i}" for i in range(1, 7))])

    b.chain(None, "root torso", "floor hips>neck:0.1", deforms=False)
    places = f"=hips {SPINE} =neck neck>head =head crown"
    b.chain("torso", spine("ORG-"), places, deforms=False)
    b.chain("root", spine("DEF-"), places)
    for s in b.sides(".L", ".R"):
        b.chain("ORG-spine.003", f"ORG-shoulder{s} ORG-upper_arm{s} ORG-forearm{s} ORG-hand{s}", ARM, deforms=False)
        b.chain(f"ORG-shoulder{s}", f"upper_arm_fk{s} forearm_fk{s} hand_fk{s}", "UpperArm LowerArm Hand", False)
        b.chain("root", f"MCH-hand_ik.parent{s} hand_ik{s}", "Hand Hand", deforms=False)
        b.chain(f"ORG-shoulder{s}", f"DEF-shoulder{s}", "=Shoulder UpperArm")
        names = f"DEF-upper_arm{s} DEF-upper_arm{s}.001 DEF-forearm{s} DEF-forearm{s}.001 DEF-hand{s}"
        b.chain(f"ORG-shoulder{s}", names, SPLIT_ARM)
        b.chain("ORG-spine", f"DEF-pelvis{s}", "hips UpperLeg>neck:0.2")
        names = f"DEF-thigh{s} DEF-thigh{s}.001 DEF-shin{s} DEF-shin{s}.001 DEF-foot{s} DEF-toe{s}"
        b.chain("ORG-spine", names, SPLIT_LEG)
        b.fingers(f"DEF-hand{s}", "DEF-{}.0{}" + s, "thumb f_index f_middle f_ring f_pinky", palm="ORG-palm.0{1}" + s)
        for name in (f"ORG-palm.0{i}{s}" for i in range(1, 5)):
            _, head, tail, _ = b.bones[name]
            b.bones |= {name: (f"DEF-hand{s}", head, tail, False), "DEF" + name[3:]: (name, head, tail, True)}
        b.bones[f"DEF-thumb.01{s}"] = (f"ORG-palm.01{s}", *b.bones[f"DEF-thumb.01{s}"][1:])


def auto_rig_pro(b):
    """The control rig, in which most deforming bones hang from controls and only their tails join them up."""
    b.chain(None, "c_pos c_traj", "floor floor", deforms=False)
    b.chain(
        "c_traj",
        "c_root_master.x c_spine_01.x c_spine_02.x c_neck.x c_head.x",
        "hips hips>neck:0.25 hips>neck:0.6 neck head",
        False,
    )
    b.chain("c_root_master.x", "root.x", "=hips hips>neck:0.25")
    b.chain("c_spine_01.x", "spine_01.x", "hips>neck:0.25=spine hips>neck:0.6")
    b.chain("c_spine_02.x", "spine_02.x", "hips>neck:0.6=chest neck")
    b.chain("c_neck.x", "neck.x", "=neck head")
    b.chain("c_head.x", "head.x", "=head crown")
    for s in b.sides(".l", ".r"):
        b.chain("c_spine_02.x", f"c_shoulder{s}", "Shoulder", deforms=False)
        b.chain(f"c_shoulder{s}", f"shoulder{s}", "=Shoulder UpperArm")
        b.chain(f"c_shoulder{s}", f"c_arm_twist_offset{s}", "=UpperArm UpperArm>LowerArm")
        b.chain("c_traj", f"arm_stretch{s}", "UpperArm>LowerArm LowerArm")
        b.chain("c_traj", f"forearm_stretch{s} forearm_twist{s}", "=LowerArm LowerArm>Hand Hand")
        b.chain("c_traj", f"hand{s}", "=Hand Middle1")
        b.fingers(f"hand{s}", "c_{}{}" + s, LOWER, palm="c_{}1_base" + s)
        b.chain("c_root_master.x", f"c_thigh_b{s}", "hips>UpperLeg", deforms=False)
        b.chain(f"c_thigh_b{s}", f"thigh_twist{s}", "=UpperLeg UpperLeg>LowerLeg")
        b.chain("c_traj", f"thigh_stretch{s}", "UpperLeg>LowerLeg LowerLeg")
        b.chain("c_traj", f"leg_stretch{s} leg_twist{s}", "=LowerLeg LowerLeg>Foot Foot")
        b.chain("c_traj", f"foot{s} toes_01{s}", "=Foot =Toes toetip")


FAMILIES = (
    *(mixamo, ready_player_me, unreal_4, unreal_5, character_creator, daz, mmd),
    *(makehuman, smpl_x, cmu, rigify, auto_rig_pro),
)


def build(family, seed=0, **options):
    sample = Sample(landmarks(np.random.default_rng(seed)))
    family(sample, **options)
    return sample


def on_all_fours():
    """A quadruped with a human's bone names, as they often have."""
    sample = build(mixamo)
    for side in sample.sides("left", "right"):
        sample.moved(side + "UpperArm", between(sample.point("Hand") - sample.point("UpperArm"), Y))
    return sample.moved("spine", about(X, -np.pi / 2))
