import pytest

from delsart_addon.common import DelsartError, parse_number, read_table

CLEAN = 'frame,emotion,strength\n1,anger,2.5\n40,"sad, a bit",1\n'
SAVED = {
    "semicolons": b"frame;emotion;strength\r\n1;anger;2,5\r\n40;sad, a bit;1\r\n",
    "sep": b"sep=|\nframe|emotion|strength\n1|anger|2.5\n40|sad, a bit|1\n",
    "utf-16 tabs": "Frame\tEMOTION\tStrength\n1\tanger\t2,5\n40\tsad, a bit\t1\n".encode("utf-16"),
    "bom": CLEAN.encode("utf-8-sig"),
    "title": b'Shot 4; take 2,,\n,,\n frame , emotion,strength,\n\n1, anger,"2,5",\n,,\n# note\n40,"sad, a bit",1',
}


def table(tmp_path, data):
    (tmp_path / "beats.csv").write_bytes(data)
    return read_table(tmp_path / "beats.csv", lambda names: "emotion" in names, "a column named emotion")


@pytest.mark.parametrize("name", SAVED)
def test_saved_files_read_as_the_clean_one(tmp_path, name):
    read = table(tmp_path, SAVED[name])
    rows = [(row["frame"], row["emotion"], read.number(row["strength"], line, "")) for line, row in read.records()]
    assert rows == [("1", "anger", 2.5), ("40", "sad, a bit", 1)]


def test_line_numbers_are_the_files_own(tmp_path):
    read = table(tmp_path, b'title\n\nemotion,note\nfear,"two\nlines"\n\nanger\n')
    assert list(read.rows()) == [(4, ["fear", "two\nlines"]), (7, ["anger", ""])]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"a,b\n1,2\n", "needs a column named emotion"),
        (b"emotion,strength\nfear,2,5\n", "line 2: the row has 3 values for 2"),
        (b"emotion,strength,Strength\n", "two columns are named 'strength'"),
        (b'emotion,strength\nfear,"1,200"\n', "line 2: strength '1,200' could be 1.2 or 1200"),
        (b"emotion;strength\nfear;1,200\nfear;1.200\n", "line 3: strength '1.200' could be"),
        (b"emotion,strength\n\nfear,nan\n", "line 3: strength must be a number"),
    ],
)
def test_refusals_name_the_place(tmp_path, data, message):
    with pytest.raises(DelsartError, match=f"beats.csv.*{message}"):
        read = table(tmp_path, data)
        for line, row in read.records():
            read.number(row["strength"], line, "strength")


@pytest.mark.parametrize("text", ["-1234.5", "-1234,5", "-1,234.5", "-1.234,5", "\u22121\xa0234,5", "-1'234.5"])
def test_numbers_in_any_locale(text):
    assert parse_number(text) == -1234.5


def test_a_number_from_a_japanese_keyboard():
    assert parse_number("－３．５") == -3.5
