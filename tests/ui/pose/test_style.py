"""A character's own style, and picking and saving gestures."""

import pytest
from posing import apart, reopen, seen

from delsart_addon import api
from delsart_addon.common import ASSETS
from delsart_addon.ui.shared import style_of


def keyed(blender, armature):
    blender.context.view_layer.objects.active = armature
    blender.context.scene.frame_set(1)
    blender.ops.delsart.key_pose()
    return seen(armature, [1])


def test_a_character_keeps_its_own_style_and_else_takes_the_scenes(blender, mannequin, tmp_path):
    other, scene = api.add_mannequin(), blender.context.scene
    scene.delsart_pose.emotion, scene.delsart_pose.strength, scene.delsart_pose.style = "anger", 1, "natural"
    blender.context.view_layer.objects.active = other
    blender.ops.delsart.choose_style(style="delsarte")
    for armature, style in ((mannequin, "natural"), (other, "delsarte")):
        shown = keyed(blender, armature)
        api.key_pose(armature, "anger", 1, frame=2, style=style)
        assert apart(seen(armature, [2]), shown) < 1e-4
    names = mannequin.name, other.name
    reopen(tmp_path / "shot.blend")
    assert [style_of(blender.context.scene, blender.data.objects[name]) for name in names] == ["natural", "delsarte"]


def test_a_style_that_cannot_be_read_is_not_taken(blender, mannequin, tmp_path):
    (tmp_path / "bad.toml").write_text("[")
    with pytest.raises(RuntimeError, match="bad.toml"):
        blender.ops.delsart.open_style(filepath=str(tmp_path / "bad.toml"))
    assert style_of(blender.context.scene, mannequin) == "delsarte"


def test_the_pickers_and_the_seed_choose_as_the_api_does(blender, mannequin):
    settings, poses = blender.context.scene.delsart_pose, []
    settings.style, settings.picked_emotion, settings.strength = "natural", "shame", 2
    for settings.seed, settings.picked_gesture in ((0, "hugging"), *((seed, "AUTOMATIC") for seed in range(4))):
        poses.append(keyed(blender, mannequin))
        options = {"seed": settings.seed or None, "gesture": settings.gesture or None}
        api.key_pose(mannequin, "shame", 2, frame=2, style="natural", **options)
        assert apart(seen(mannequin, [2]), poses[-1]) < 1e-4
    assert apart(poses[0], poses[1]) > 0.2 and max(apart(poses[1], pose) for pose in poses[2:]) > 0.2


def test_every_bundled_emotion_and_gesture_has_a_thumbnail():
    for folder, names in (("emotions", api.EMOTIONS), ("gestures", api.gestures() + api.strokes())):
        assert {path.stem for path in (ASSETS / "thumbnails" / folder).iterdir()} == set(names)


def test_a_saved_gesture_joins_the_characters_style(blender, mannequin, tmp_path):
    settings, path = blender.context.scene.delsart_pose, str(tmp_path / "hero.toml")
    api.key_pose(mannequin, "neutral", 0, gesture="fist-pump")
    posed = seen(mannequin, [1])
    with pytest.raises(RuntimeError, match="bundled"):
        blender.ops.delsart.save_gesture(name="Salut à tous")
    settings.preview = True
    with pytest.raises(RuntimeError, match="Switch Preview off"):
        blender.ops.delsart.save_gesture(name="Salut à tous", filepath=path)
    settings.preview = False
    blender.ops.delsart.save_gesture(name="Salut à tous", filepath=path)
    assert (style_of(blender.context.scene, mannequin), settings.picked_gesture) == (path, "Salut à tous")
    api.key_pose(mannequin, "neutral", 0)
    settings.emotion = "neutral"
    assert apart(keyed(blender, mannequin), posed, ["rightHand", "leftHand"]) < 0.08
    with pytest.raises(RuntimeError, match="already has a gesture"):
        blender.ops.delsart.save_gesture(name="Salut à tous")
    blender.ops.delsart.choose_style(style="natural")
    assert settings.picked_gesture == "Salut à tous"  # Shown as missing, and not dropped.
