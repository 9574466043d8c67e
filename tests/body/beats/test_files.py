from pathlib import Path

import pytest

from delsart_addon.body.beats import Beat, read_beats, write_beats
from delsart_addon.common import DelsartError

RELEASED = Path(__file__).parents[2] / "fixtures/format-1"
HEADER = "frame,emotion,strength\n"


@pytest.mark.parametrize("name", ["beats.csv", "beats.json"])
def test_released_beat_files_open(name):
    assert read_beats(RELEASED / name) == [
        Beat(1, "neutral", 0),
        Beat(20, "pride", 3.5, "Door", 12),
        Beat(60, "fear", 5, "1.5 -2.0 1.0"),
        Beat(90, "shame", 2, "Partner", bone="head"),
    ]


@pytest.mark.parametrize("suffix", [".csv", ".json"])
@pytest.mark.parametrize("target", ["=SUM(A1)", "'=x", 'Tür; "B", 2', "-door"])
def test_names_come_back_as_written(tmp_path, suffix, target):
    beats = [Beat(-3, "guilt", 1.25, target, 7.5, "@bone")]
    write_beats(tmp_path / f"b{suffix}", beats)
    assert read_beats(tmp_path / f"b{suffix}") == beats
    assert ",=" not in (tmp_path / f"b{suffix}").read_text(encoding="utf-8")


def test_a_spreadsheets_csv_reads_as_a_clean_one(tmp_path):
    text = "Shot 4;;;\r\n\r\nStrength;Notes;EMOTION;Frame\r\n2,5;door slams;Angry;40\r\n;;;\r\n0;;neutral;1\r\n"
    (tmp_path / "b.csv").write_bytes(text.encode("utf-16"))
    assert read_beats(tmp_path / "b.csv") == [Beat(1, "neutral", 0), Beat(40, "anger", 2.5)]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("b.csv", HEADER + "1,pride,3\n9,smug,3", "b.csv, line 3: Unknown emotion 'smug'"),
        ("b.csv", HEADER + "1,pride,7", "line 2: Strength must be a number from 0 to 5"),
        ("b.csv", HEADER + "1,pride", "line 2: The beat has no strength"),
        ("b.csv", HEADER + "1,pride,3\n1,fear,3", "Two beats are on frame 1"),
        ("b.csv", HEADER, "one or more beats"),
        ("b.json", '{"format": 2, "beats": []}', "has format 2"),
        ("b.json", '[{"frame": 1, "emotion": "fear", "strength": 1, "target": 3}]', "beat 1: A target is"),
        ("b.json", "[3]", "beat 1: A beat needs"),
        ("b.json", "{", "not valid JSON"),
    ],
)
def test_bad_files_are_refused_with_the_place(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(DelsartError, match=message):
        read_beats(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("b.csv", HEADER + '"1,200",anger,3.5'),
        ("b.csv", HEADER + '1.200,anger,"3,5"'),
        ("b.csv", "frame;emotion;strength\n1.200;anger;3,5"),
        ("b.csv", "frame;emotion;strength\n1.200;anger;3.5"),
        ("b.csv", "frame\temotion\tstrength\n1,200\tanger\t3"),
        ("b.csv", 'frame,emotion,strength,transition\n1,anger,3,"1,200"'),
        ("b.json", '[{"frame": "1,200", "emotion": "anger", "strength": 3}]'),
    ],
)
def test_a_frame_that_may_hold_thousands_is_never_guessed(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(DelsartError, match="(line 2|beat 1).*could be 1.2 or 1200"):
        read_beats(tmp_path / name)


@pytest.mark.parametrize(
    ("row", "frame"),
    [("1.125,anger,3", 1.125), ("24,000;anger;3,000", 24), ("1 200;anger;3", 1200), ('"1,200.0",anger,3', 1200)],
)
def test_a_frame_whose_marks_are_clear_is_read(tmp_path, row, frame):
    (tmp_path / "b.csv").write_text((HEADER.replace(",", ";") if ";" in row else HEADER) + row)
    assert read_beats(tmp_path / "b.csv") == [Beat(frame, "anger", 3)]


@pytest.mark.parametrize("digits", [400, 5000])
def test_a_huge_number_gets_a_short_message(digits):
    with pytest.raises(DelsartError, match="not a number of over 60 digits"):
        Beat(10**digits, "anger", 3)
