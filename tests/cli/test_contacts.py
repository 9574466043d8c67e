import json

import pytest
from posing import apart, seen
from table_clip import FRAMES, at_a_table

from delsart_addon import api


@pytest.fixture
def before(workspace, mannequin):
    at_a_table(mannequin).name = "Table"
    api.save_character(mannequin, "table.blend")
    return seen(mannequin, FRAMES)


def hand_moved(path, before):
    return apart(seen(api.open_character(path), FRAMES), before, ["rightHand"])


def test_contacts_are_listed_and_freed_by_commands(workspace, delsart, before):
    assert "Table: right world 1-25" in delsart("inspect table.blend --contacts")[1]
    (workspace / "beats.csv").write_text("frame,emotion,strength\n1,sadness,5\n")
    line = "perform table.blend -o out.blend --beats beats.csv --action Table --contacts"
    assert delsart(f"{line} 'left grip' --contacts 'right free'")[0] == 0 and hand_moved("out.blend", before) > 0.05


def test_a_job_frees_a_hand_and_a_wrong_contact_fails_its_row(workspace, delsart, before):
    rows = [f"table.blend,{n}.blend,sadness,5,Table,{text},2" for n, text in enumerate(("", "both free", "left desk"))]
    (workspace / "jobs.csv").write_text("\n".join(["input,output,emotion,strength,action,contacts,format", *rows]))
    assert delsart("batch jobs.csv")[0] == 1
    assert "not 'desk'" in json.dumps(json.loads((workspace / "report.json").read_text()))
    assert hand_moved("0.blend", before) < 2e-3 < 0.05 < hand_moved("1.blend", before)
