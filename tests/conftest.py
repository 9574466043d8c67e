"""Fixtures for every test. Only those that ask for `blender` pay for importing bpy."""

import os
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
