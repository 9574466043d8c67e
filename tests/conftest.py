"""Fixtures for every test. Only those that ask for `blender` pay for importing bpy."""

import os
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
_STATUS = pytest.StashKey[int]()

# Blender must neither read nor change the developer's own preferences and extensions.
_user_resources = os.environ["BLENDER_USER_RESOURCES"] = tempfile.mkdtemp(prefix="delsart-tests-")


@pytest.fixture(scope="session")
def _registered():
    import bpy

    import delsart_addon

    delsart_addon.register()
    yield bpy
    delsart_addon.unregister()


@pytest.fixture
def blender(_registered):
    """The bpy module, with an empty scene and the add-on registered."""
    _registered.ops.wm.read_homefile(use_empty=True)
    return _registered


@pytest.fixture
def mannequin(blender):
    from delsart_addon import api

    return api.add_mannequin()


@pytest.fixture(scope="session")
def _character_file(_registered, tmp_path_factory):
    from delsart_addon import api

    _registered.ops.wm.read_homefile(use_empty=True)
    armature, path = api.add_mannequin(), tmp_path_factory.mktemp("character") / "character.blend"
    for frame, angle in ((1, 0.3), (10, -0.3)):
        armature.pose.bones["thigh.L"].rotation_quaternion = (1, angle, 0, 0)
        armature.pose.bones["thigh.L"].keyframe_insert("rotation_quaternion", frame=frame)
    armature.animation_data.action.name = "Kick"
    door = _registered.data.objects.new("Door", None)
    door.location = (2, -2, 1.5)
    _registered.context.scene.collection.objects.link(door)
    api.save_character(armature, path)
    return path


@pytest.fixture
def workspace(blender, _character_file, tmp_path, monkeypatch):
    """A working folder with character.blend: the mannequin playing "Kick", and an empty named "Door"."""
    shutil.copy(_character_file, tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def delsart(workspace, capfd):
    """Runs a command line in `workspace`, and returns its exit status, output and messages."""
    from delsart_addon.cli._main import execute

    def run(line):
        capfd.readouterr()
        return execute(shlex.split(line)), *capfd.readouterr()

    return run


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("needs the real rigs and captures in ../shared/data")
    return SHARED_DATA


def pytest_sessionfinish(session, exitstatus):
    session.config.stash[_STATUS] = int(exitstatus)


@pytest.hookimpl(trylast=True)
def pytest_unconfigure(config):
    shutil.rmtree(_user_resources, ignore_errors=True)
    if "bpy" in sys.modules:
        # The bpy module can hang or crash while Python shuts down, which would hide the result.
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(config.stash.get(_STATUS, pytest.ExitCode.INTERNAL_ERROR))
