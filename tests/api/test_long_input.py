"""Pitfall 29: a name too long for the disk, or a number too long for a float, is refused in our own words."""

from pathlib import Path

import pytest

from delsart_addon.common import DelsartError

NAME, NUMBER = "n" * 300, 10**400


@pytest.fixture
def api(workspace):
    from delsart_addon import api

    return api


@pytest.mark.parametrize("name", [NAME, f"{NAME}/a"], ids=["file", "folder"])
def test_a_long_name(api, mannequin, name):
    uses = [
        (api.read_beats, ".csv"),
        (api.load_take, ".npz"),
        (api.load_takes, ""),
        (api.load_hands, ".hands"),
        (api.open_character, ".glb"),
        (lambda path: api.write_beats(path, [api.Beat(1, "fear", 2)]), ".csv"),
        (lambda path: api.save_hands(api.starter_hands(), path), ".hands"),
        (lambda path: api.load_rig_preset(mannequin, path), ".json"),
        (lambda path: api.save_character(mannequin, path), ".blend"),
        (lambda path: api.key_pose(mannequin, "fear", 2, style=path), ".toml"),
    ]
    for use, suffix in uses:
        with pytest.raises(DelsartError, match="nnnn"):
            use(name + suffix)


def test_a_long_number(api, mannequin):
    Path("style.toml").write_text(f'extends = "natural"\n[emotions.fear]\narrival = {"9" * 5000}')
    for options in ({"frame": NUMBER}, {"seed": NUMBER}, {"blend": ("anger", NUMBER)}, {"style": "style.toml"}):
        with pytest.raises(DelsartError, match="digits"):
            api.key_pose(mannequin, "fear", 2, **options)
    with pytest.raises(DelsartError, match="target"):
        api.key_pose(mannequin, "fear", 2, target=(NUMBER, 0, 0))
    with pytest.raises(DelsartError, match="digits"):
        api.write_beats("beats.json", [api.Beat(1, "fear", 2, (NUMBER, 0, 0))])
