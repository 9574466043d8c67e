"""Run by `ui/test_window` inside the Blender application. A tour yields whenever the window is to be drawn."""

import json
import os
import sys
import traceback
from pathlib import Path

import bpy

ROOT = Path(__file__).parents[1]
_FOLDED = ("beat", "perform_acting", "perform_keys", "perform_contacts", "rig_Trunk", "rig_controls")
_called = set()


def _area(kind):
    return next(area for area in bpy.context.window_manager.windows[0].screen.areas if area.type == kind)


def _unfold(panel, _context):
    """Blender keeps the state that a section had when it was first drawn."""
    for name in (*_FOLDED, "rig_reference_False"):
        panel.layout.panel(f"delsart_{name}", default_closed=False)


def _with_menus(panel, _context):
    for menu in bpy.types.Menu.__subclasses__():
        if menu.__name__.startswith("DELSART"):
            panel.layout.menu_contents(menu.__name__)
    panel.layout.menu_contents("TOPBAR_MT_file_export")


def _open_sidebar():
    for panel in [each for each in bpy.types.Panel.__subclasses__() if each.__name__.startswith("DELSART")]:
        bpy.utils.unregister_class(panel)
        panel.bl_options = set(getattr(panel, "bl_options", ())) - {"DEFAULT_CLOSED"}
        panel.prepend(_unfold)
        bpy.utils.register_class(panel)
    bpy.types.DELSART_PT_pose.append(_with_menus)
    _area("VIEW_3D").spaces[0].show_region_ui = True
    yield
    next(each for each in _area("VIEW_3D").regions if each.type == "UI").active_panel_category = "Delsarte"


def _each_task():
    for bpy.context.scene.delsart_pose.task in ("pose", "hands", "perform"):
        yield


def drawing(api, folder):
    yield from _open_sidebar()
    yield from _each_task()
    ops, scene = bpy.ops.delsart, bpy.context.scene
    scene.frame_end = 24
    partner, armature = api.add_mannequin(), api.add_mannequin()
    yield from _each_task()

    settings = armature.delsart_performance
    partner.delsart_performance.add(api.Beat(1, "anger", 3))
    partner.select_set(True)
    settings.add(api.Beat(1, "neutral", 0, look=(1, -2, 1.5)))
    settings.add(api.Beat(8, "pride", 4, partner, gesture="nod", blend=("fear", 0.2), parts={"head"}))
    ops.perform()
    ops.add_style_actions()
    settings.beats[1].strength = 2
    yield
    settings.mode, settings.source = "action", api.key_pose(partner, "sadness", 2, frame=1)
    ops.add_contact()
    yield
    settings.output, armature.delsart_live = "layer", True
    yield
    yield
    assert armature.animation_data.nla_tracks
    armature.delsart_live = False

    for take in api.starter_hands().takes[:2]:
        api.save_take(take, folder / f"takes/wave_{take.emotion}.csv")
    ops.load_takes(directory=str(folder / "takes"))
    scene.delsart_pose.target = partner
    yield from _each_task()
    ops.fit_hands()
    armature.pose.bones["head"].constraints.new("LIMIT_ROTATION")
    api.correct_rig(armature, {"leftToes": None}, controls={"leftHand": "hand.L"})
    api.detect_controls(armature)
    yield from _each_task()

    api.add_hand("left")
    yield from _each_task()
    bpy.ops.object.armature_add()
    yield from _each_task()
    bpy.context.view_layer.objects.active = armature
    ops.save_gesture("INVOKE_DEFAULT")
    yield


def opening(api, folder):
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    armature = api.add_mannequin()
    api.key_pose(armature, "pride", 4, frame=1)
    files = [folder / f"proud.{kind}" for kind in ("glb", "fbx", "bvh", "blend")]
    for path in files:
        api.save_character(armature, path)
    for path in files:
        bpy.ops.wm.save_as_mainfile(filepath=str(folder / "kept.blend"))
        yield
        armature = api.open_character(path)
        scene = bpy.context.scene
        armature.pose.bones["head"].constraints.new("LIMIT_ROTATION")  # So that it is played and rehearsed.
        api.perform(armature, [api.Beat(1, "sadness", 4)], frames=(1, 4))
        api.add_hand("left")
        api.save_character(armature, folder / f"{path.suffix[1:]}-again.glb")
        assert api.load_takes(files[0], unlabelled=True)
        yield
        assert bpy.data.scenes[:] == [scene] and armature.visible_get()


def _note_call(frame, event, _argument):
    if event == "call" and "draw" in (code := frame.f_code).co_name:
        _called.add(("/".join(Path(code.co_filename).parts[-2:]), code.co_name, code.co_firstlineno))


def _step():
    try:
        with api.collect_warnings():
            next(_tour)
        with bpy.context.temp_override(window=bpy.context.window_manager.windows[0]):
            for area in bpy.context.screen.areas:
                area.tag_redraw()
        return 0.1
    except StopIteration:
        (_folder / "called.json").write_text(json.dumps(list(_called)))
        status = 0
    except Exception:
        traceback.print_exc()
        status = 1
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


if __name__ == "__main__":
    sys.path.insert(0, str(ROOT))
    sys.dont_write_bytecode = True
    import delsart_addon
    from delsart_addon import api

    delsart_addon.register()
    bpy.context.preferences.view.show_splash = False
    _folder = Path(sys.argv[-1])
    _tour = globals()[sys.argv[-2]](api, _folder)
    sys.setprofile(_note_call)
    bpy.app.timers.register(_step, first_interval=0.5, persistent=True)
