"""Pitfall 17: what a batch may not write over."""

import json
import struct
from pathlib import Path

import pytest

pytestmark = pytest.mark.filterwarnings("ignore:jobs.csv. ignored the columns")
HEADER = "strength,input,output,emotion,takes,beats,note\n"


@pytest.fixture
def schedule(_registered, tmp_path, monkeypatch):
    from delsart_addon.cli.jobs import make_schedule

    monkeypatch.chdir(tmp_path)

    def make(*rows, folder="."):
        Path("jobs.csv").write_text(HEADER + "\n".join(rows), encoding="utf-8")
        return make_schedule(tmp_path / "jobs.csv", tmp_path / folder)

    return make


@pytest.mark.parametrize(
    "row",
    [
        "1,kept/zoé.glb,b.glb,faer",
        "1,kept\\ZOE\u0301.GLB,b.glb,fear",
        "1,kept/zoé.glb,,fear",
        "2,5,kept/zoé.glb,b.glb,fear,,,x",
        "1,a.glb,b.glb,fear,kept/zoé.glb",
        "1,a.glb,b.glb,fear,kept",
        "9,a.glb,b.glb,fear,./kept/",
        "1,a.glb,b.glb,fear,,,kept/zoé.glb",
        "1,link/zoé.glb,b.glb,fear",
        "1,a.glb,b.glb,fear,links",
    ],
)
def test_what_any_row_names_or_reads_is_kept(schedule, row):
    for folder in ("kept", "links"):
        Path(folder).mkdir()
    Path("kept/zoé.glb").touch()
    Path("link").symlink_to("kept")
    Path("links/take.glb").symlink_to("../kept/zoé.glb")
    made = schedule("1,a.glb,kept/zoé.glb,fear", row)
    assert made.refused[0].line == 2 and "line 3" in made.refused[0].fault


def test_no_output_becomes_a_take_of_the_next_run(schedule):
    Path("takes").mkdir()
    Path("takes/a.blend").touch()
    outputs = ("takes/a.bvh", "takes/made/a.fbx", "takes/made/deeper/a.glb", "takes/a.blend", "takes2/a.glb")
    rows = [f"1,a.glb,{output},fear,takes" for output in outputs]
    assert [row.line for row in schedule(*rows).refused] == [2, 3]
    assert [row.line for row in schedule(*rows, "1,takes/a.blend,b.glb,fear").refused] == [2, 3, 5]


def test_a_column_that_only_names_the_output_is_no_source(schedule):
    assert not schedule("1,a.glb,{note},fear,,,b.glb").refused


def test_only_our_own_reports_and_sheets_are_replaced(schedule, tmp_path):
    def places(name, *more, **options):
        found = schedule("1,a.glb,b.glb,fear", *more, **options).guard.places(name)
        return [path.relative_to(tmp_path).as_posix() for path in found]

    assert places("report.json", folder="out") == ["out/report.json", "report.json"]
    assert places("report.json", "1,a.glb,c.glb,fear,,report.json") == ["delsart-report.json"]
    Path("report.json").write_text(json.dumps({"format": 1, "delsart": "0.1.0", "jobs": []}, indent=1))
    assert places("report.json") == ["report.json"]
    Path("report.json").write_text(json.dumps({"format": 1, "jobs": ["render"]}))
    assert places("report.json") == ["delsart-report.json"]
    assert places("report.json", folder="out") == ["out/report.json"]
    for size, name in (((660, 320), "contact-sheet.png"), ((1024, 1024), "delsart-contact-sheet.png")):
        Path("contact-sheet.png").write_bytes(b"\x89PNG".ljust(16) + struct.pack(">II", *size) + bytes(99))
        assert places("contact-sheet.png") == [name]
