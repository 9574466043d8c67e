"""Hands, arms and busts cut from synthetic skeletons, without Blender."""

from dataclasses import replace

import numpy as np
import pytest
from rig_families import FAMILIES, auto_rig_pro, build, cmu, makehuman, mixamo, mmd, on_all_fours, smpl_x, unreal_5

from delsart_addon.geometry import Z
from delsart_addon.skeleton import PARTS, REQUIRED, ROLES, Corrections, kind_in_words, missing_in_words, other_side
from delsart_addon.skeleton.detect import detect
from delsart_addon.skeleton.partial import detect_partial, explains_better, may_be_partial

named_or_not = pytest.mark.parametrize("nameless", [False, True], ids=["named", "nameless"])
FINGERED = [family for family in FAMILIES if family is not cmu]


def found(tree, up=Z, corrections=None, **options):
    corrections = corrections or Corrections()
    whole, partial = detect(tree, corrections), detect_partial(tree, corrections, up, **options)
    return partial if may_be_partial(whole) and partial and explains_better(partial, whole) else None


def assert_found(sample, nameless, kind, seed=0, change=lambda tree: tree, unjudged=()):
    tree, expected, turn = sample.tree(np.random.default_rng(seed), nameless, tails=seed % 2 == 0)
    finding = found(change(tree), turn @ Z)

    def places(roles):
        judged = [role for role in roles if role in ROLES and not role.endswith(unjudged)]
        return {role: tuple(tree.heads[tree.index[roles[role]]]) for role in judged}

    assert places(finding.bones) == places(expected)
    assert kind_in_words(finding.skeleton) == kind
    assert finding.skeleton.positions.keys() >= set(REQUIRED)
    assert finding.skeleton.stand_ins == finding.skeleton.positions.keys() - finding.bones.keys()
    return finding


def flat(tree):
    return replace(tree, parents=np.full_like(tree.parents, -1))


@named_or_not
@pytest.mark.parametrize("family", FINGERED)
def test_a_lone_hand_is_found_with_its_side(family, nameless):
    for seed, side in enumerate(("left", "right")):
        finding = assert_found(build(family, seed).only(side + "Hand"), nameless, f"{side} hand", seed)
        assert finding.doubts == []


@named_or_not
@pytest.mark.parametrize("family", [mixamo, unreal_5])
@pytest.mark.parametrize(
    ("top", "kind"),
    [
        ("Hand", "pair of hands"),
        ("leftLowerArm", "left hand"),
        ("rightUpperArm", "right arm"),
        ("Shoulder", "pair of arms"),
    ],
)
def test_hands_bring_what_there_is_of_their_arms(top, kind, family, nameless):
    for seed in range(2):
        assert_found(build(family, seed).only(top), nameless, kind, seed)


@named_or_not
@pytest.mark.parametrize(("top", "kind"), [("leftHand", "left hand"), ("UpperArm", "pair of arms")])
def test_a_hierarchy_is_rebuilt_and_its_spare_bones_follow(top, kind, nameless):
    for seed in range(4):
        finding = assert_found(build(mixamo, seed).only(top), nameless, kind, seed, flat)
        assert sorted(finding.followers.values()) == sorted(role for role in finding.bones if role.endswith("Distal"))


@named_or_not
def test_fingers_that_hang_from_no_wrist_are_joined_to_it(nameless):
    def unhooked(tree):
        return replace(tree, parents=np.where(tree.parents == 0, -1, tree.parents))

    assert_found(build(smpl_x).only("rightHand"), nameless, "right hand", 1, unhooked)


@pytest.mark.parametrize(
    ("family", "nameless"), [*((family, False) for family in FINGERED), (mixamo, True), (makehuman, True)]
)
def test_a_body_with_no_legs_keeps_its_other_roles(family, nameless):
    sample = build(family)
    seat = sample.positions["UpperLeg"][2] + 0.001
    # Second sets of leg bones, and their controls, go too.
    legs = [name for name, (_, head, *_) in sample.bones.items() if head[2] < seat and 0.05 < abs(head[0]) < 0.15]
    sample.roles |= {f"{name} of a leg": name for name in legs}
    unjudged = ("hips", "spine", "chest", "upperChest") if nameless else ("hips",)
    kind = "bust" if family in (mmd, auto_rig_pro) else "body with no legs"  # Their hips do not carry the spine.
    finding = assert_found(sample.cut(" of a leg"), nameless, kind, unjudged=unjudged)
    assert missing_in_words(finding.skeleton) == "legs"


def test_a_body_with_no_legs_needs_no_full_hands():
    assert_found(build(cmu).cut("UpperLeg"), False, "body with no legs")
    tree, expected, _ = build(smpl_x).cut("UpperLeg", "Metacarpal", "Proximal").tree(nameless=True)
    assert found(tree).bones == expected


def test_a_bust_needs_no_arms_and_a_headset_avatar_no_elbows():
    bust = assert_found(build(mixamo).cut("UpperLeg", "UpperArm"), False, "body with no legs")
    assert missing_in_words(bust.skeleton) == "legs or arms"
    avatar = build(mixamo).cut("UpperLeg").without("Shoulder", "UpperArm", "LowerArm")
    assert missing_in_words(assert_found(avatar, False, "body with no legs").skeleton) == "legs or arms"


@named_or_not
def test_whatever_has_legs_is_still_refused(nameless):
    for sample in (on_all_fours(), build(mixamo).cut("neck"), build(mixamo).cut("Shoulder")):
        assert found(sample.tree(nameless=nameless)[0]) is None


@named_or_not
def test_strands_are_no_hand(nameless):
    sample = build(mixamo).dress(np.random.default_rng(0), hair=5)
    assert found(sample.only("head").tree(nameless=nameless)[0]) is None


def test_the_shape_of_a_hand_outweighs_its_names_and_a_mirror_turns_it():
    tree = build(mixamo).only("leftHand").tree()[0]
    finding = found(replace(tree, names=tuple(name.replace("Left", "Right") for name in tree.names)))
    assert "leftHand" in finding.bones
    assert "named for the other side" in finding.doubts[0].text
    assert "rightHand" in found(tree, mirrored=True).bones


def pressed_flat():
    """A nameless right hand whose joints all lie in one plane, with the thumb forward, and the height of that."""
    sample = build(mixamo)
    wrist = sample.positions["Hand"]
    sample.positions = {
        name: wrist
        + np.array([0.03 * int(name[-1]) + 0.05 * (name[0] != "T"), 0.06 - 0.022 * "TIMRL".index(name[0]), 0])
        if name[-1].isdigit()
        else at
        for name, at in sample.positions.items()
    }
    sample.bones, sample.roles = {}, {}
    sample.chain(None, "wrist", "=Hand Middle1")
    sample.fingers("wrist", "{}{}", "a b c d e")
    tree, _, turn = sample.tree()
    return tree, turn @ wrist


def test_a_flat_hand_is_a_guess_until_its_mesh_is_cupped():
    tree, wrist = pressed_flat()
    assert [(doubt.grave, "guess" in doubt.text) for doubt in found(tree).doubts] == [(True, True)]
    x, y = np.random.default_rng(0).uniform((0.02, -0.04), (0.16, 0.04), (200, 2)).T
    for side, palm in (("right", -1), ("left", 1)):
        finding = found(tree, skin=wrist + np.stack([-x, y, palm * 5 * y * y], 1))
        assert (side + "Hand" in finding.bones, finding.doubts) == (True, [])


def test_a_chosen_wrist_sets_the_side_and_a_chosen_finger_changes_places_with_another():
    tree, expected, _ = build(smpl_x).only("leftHand").tree(nameless=True)
    swapped = found(tree, corrections=Corrections({"rightHand": expected["leftHand"]}))
    assert swapped.bones == {other_side(role): bone for role, bone in expected.items()}
    bones = found(tree, corrections=Corrections({"leftIndexProximal": expected["leftRingProximal"]})).bones
    assert (bones["leftIndexDistal"], bones["leftRingDistal"]) == (
        expected["leftRingDistal"],
        expected["leftIndexDistal"],
    )


def test_any_tree_gives_nothing_or_a_finite_skeleton():
    chance = np.random.default_rng(0)
    for trial in range(40):
        sample = build(smpl_x).cut("UpperLeg")
        tree = (sample if trial % 3 else sample.only("Hand")).tree(nameless=trial % 4 == 0)[0]
        rest, parents, count = tree.rest.copy(), tree.parents.copy(), len(tree.names)
        harmed = chance.random(count) < chance.choice([0.05, 0.3, 1])
        if trial % 5 < 2:
            rest[harmed, :3, 3] = chance.normal(size=(harmed.sum(), 3)) * (trial % 5)
        else:
            parents[harmed] = chance.integers(-1, np.arange(count) * (trial % 2))[harmed]
        roles = chance.permutation([role for role in ROLES if role not in PARTS["legs"][1:]])[: trial % 4]
        chosen = dict(zip(roles.tolist(), chance.permutation(["", *tree.names]).tolist(), strict=False))
        finding = detect_partial(replace(tree, rest=rest, parents=parents), Corrections(chosen), Z)
        if finding:
            assert finding.skeleton.positions.keys() >= set(REQUIRED)
            assert len(set(finding.bones.values())) == len(finding.bones)
            assert np.isfinite([*finding.skeleton.positions.values(), *finding.skeleton.tips.values()]).all()


def test_limbs_that_all_rest_along_one_axis_are_no_fingers():
    sample = build(mixamo).cut("Metacarpal", "Proximal")
    tree = sample.tree(nameless=True)[0]
    rest = tree.rest.copy()
    for bone, parent in list(enumerate(tree.parents))[1:]:
        step = tree.heads[bone] - tree.heads[parent]
        forks = np.count_nonzero(tree.parents == parent) > 1
        rest[bone, :3, 3] = rest[parent, :3, 3] + (step * (1, 1, 0.1) if forks else np.linalg.norm(step) * Z)
    assert found(replace(tree, rest=rest)) is None
