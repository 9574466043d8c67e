"""DelsArt's version, which the manifest holds."""

import tomllib
from functools import cache

from ._disk import ASSETS, read_text


@cache
def version() -> str:
    return tomllib.loads(read_text(ASSETS.parent / "blender_manifest.toml"))["version"]
