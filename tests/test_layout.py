"""Imports run downward only."""

import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "delsart_addon"
LEVELS = {"skeleton": 1, "body": 2, "hands": 2, "scene": 3, "api": 4, "ui": 5, "cli": 6}
BLENDER = {"bpy", "bpy_extras", "mathutils"}


def imported(path):
    """The folders of the package, and the outside modules, that a file imports."""
    here = path.relative_to(PACKAGE).parent.parts
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            above = here[: len(here) - node.level + 1] if node.level else ()
            yield from ((*above, *(node.module or alias.name).split("."))[0] for alias in node.names)


@pytest.mark.parametrize("folder", LEVELS)
def test_a_folder_imports_only_those_below_it(folder):
    barred = {other for other, level in LEVELS.items() if level >= LEVELS[folder] and other != folder}
    barred |= BLENDER if LEVELS[folder] < LEVELS["scene"] else set()
    files = list((PACKAGE / folder).rglob("*.py"))
    assert files and [(path.name, name) for path in files for name in imported(path) if name in barred] == []
