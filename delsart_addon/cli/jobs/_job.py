"""One job: its columns as text, checked, with its names filled in."""

import os
import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ...body.contacts import parse_contacts
from ...common import (
    LAST_FRAME,
    MAX_FRAMES,
    MAX_SEED,
    DelsartError,
    checked_emotion,
    checked_number,
    checked_scale,
    checked_strength,
    checked_whole,
    parse_number,
)

COLUMNS = (
    *("input", "output", "emotion", "strength", "target", "action", "beats", "motion", "takes", "zero_hand", "side"),
    *("style", "seed", "idle", "clip", "armature", "rig", "reference", "scale", "pace", "stride", "contacts"),
    *("repeat", "layer", "keys"),
)
SWITCHES = ("repeat", "layer")
FILE_COLUMNS = ("input", "beats", "takes", "style", "rig")
_YES_OR_NO = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}
_LONGEST_CLIP_NAME = 63  # Blender 4 cuts longer names short.
_NOT_IN_FILE_NAMES = re.compile(r'[\x00-\x1f/\\:*?"<>|]|^\.+$')


@dataclass(frozen=True)
class Job:
    """Paths are absolute. A column that was left empty is "" or None."""

    line: int
    input: str
    output: str
    clip: str
    emotion: str = ""
    strength: float | None = None
    target: str = ""
    action: str = ""
    beats: str = ""
    motion: str = ""
    takes: str = ""
    zero_hand: str = ""
    side: str = ""
    style: str = ""
    seed: int | None = None
    idle: float | None = None
    armature: str = ""
    rig: str = ""
    reference: float | None = None
    scale: float = 1
    pace: float = 0
    stride: float = 0
    contacts: str = ""
    repeat: bool = False
    layer: bool = False
    keys: str = "all"

    @property
    def keeps_a_layer(self) -> bool:
        """The other formats hold a layer as one whole clip, so for those that is what is made."""
        return self.layer and self.output.lower().endswith(".blend")

    @property
    def character(self) -> tuple[str, str, str, float | None]:
        """Jobs that agree on this can share an opened file."""
        return self.input, self.armature, self.rig, self.reference

    @property
    def files(self) -> dict[str, Path]:
        """What it reads, by column."""
        paths = {column: Path(getattr(self, column)) for column in FILE_COLUMNS}
        return {column: path for column, path in paths.items() if path.is_absolute()}


def make_job(line: int, cells: dict[str, str], folder: Path, output_folder: Path) -> Job:
    """`cells` holds no empty ones. Files are found from `folder`."""
    needed = ["input", "output"] + ([] if "beats" in cells and "motion" not in cells else ["emotion", "strength"])
    if missing := [column for column in needed if column not in cells]:
        raise DelsartError(f"The job has no {' and no '.join(missing)}. Fill that in.")
    if "idle" in cells and "action" in cells:
        raise DelsartError("A job is either an idle on the spot or a layer over an action. Leave one of the two empty.")
    if any("\0" in cell for cell in cells.values()):
        raise DelsartError("The row holds a null character. Save the file again as text.")
    values: dict = {column: cells[column] for column in COLUMNS if column in cells} | _checked_values(cells)
    if (values.get("pace") or values.get("stride")) and "action" not in cells:
        raise DelsartError("Pace and stride change one of the input's clips. Name it in `action`, or leave them empty.")
    if parse_contacts(cells.get("contacts", "")) and "action" not in cells:
        raise DelsartError("Contacts are kept in one of the input's clips. Name it in `action`, or leave them empty.")
    values |= _checked_output(cells, values)
    words = cells | {
        name: f"{value:.10g}" if name != "emotion" else value for name, value in _checked_values(cells).items()
    }
    for column in FILE_COLUMNS:
        if column in cells:
            path = portable(cells[column])
            words[column] = path.stem
            if column != "style" or path.suffix:  # A style without a suffix is a bundled one.
                values[column] = os.path.abspath(folder / path)
    values["clip"] = words["clip"] = _clip_name(words)
    values["output"] = _output(cells["output"], words, output_folder)
    values["target"] = _target(cells.get("target", ""))
    return Job(line, **values)


def _checked_values(cells: dict[str, str]) -> dict:
    checks = {
        "emotion": checked_emotion,
        "strength": checked_strength,
        "seed": lambda value: checked_whole("The seed", value, 0, MAX_SEED),
        "idle": lambda value: checked_number("The seconds of idle", value, 0.1, MAX_FRAMES),
        "reference": lambda value: checked_number("The reference frame", value, -LAST_FRAME, LAST_FRAME),
        "scale": checked_scale,
        "pace": lambda value: checked_number("The pace", value, 0, 1),
        "stride": lambda value: checked_number("The stride", value, 0, 1),
    }
    numbers = {name: number for name in checks.keys() & cells if (number := parse_number(cells[name])) is not None}
    return {name: check(numbers.get(name, cells[name])) for name, check in checks.items() if name in cells}


def _checked_output(cells: dict[str, str], values: dict) -> dict:
    chosen: dict = {}
    tables: dict[str, dict] = dict.fromkeys(SWITCHES, _YES_OR_NO) | {"keys": {"all": "all", "poses": "poses"}}
    for column, meanings in tables.items():
        if column in cells:
            if cells[column].lower() not in meanings:
                choices = "all or poses" if column == "keys" else "yes or no"
                raise DelsartError(f"`{column}` must be {choices}, not {cells[column]!r}.")
            chosen[column] = meanings[cells[column].lower()]
    if chosen.get("repeat") and not {"action", "beats"} <= cells.keys():
        raise DelsartError("`repeat` plays an `action` until its `beats` are over. Fill in both, or leave it empty.")
    if chosen.get("layer") and not {"action", "beats", "idle"} & cells.keys():
        raise DelsartError("A still pose has no layer. Fill in `action`, `beats` or `idle`, or leave `layer` empty.")
    if chosen.get("layer") and (values.get("pace") or values.get("stride")):
        raise DelsartError("A layer cannot change pace or stride: that needs a whole action. Leave `layer` empty.")
    return chosen


def portable(text: str) -> PurePosixPath:
    """A job file written on Windows works on a Linux farm."""
    return PurePosixPath(text.replace("\\", "/"))


def _target(text: str) -> str:
    """A position with decimal commas, as "1,5; 0; 2", is written with points."""
    numbers = [parse_number(part.rstrip(",")) for part in re.split(r"[;\s]+", text)]
    return ",".join(map(repr, numbers)) if len(numbers) == 3 and None not in numbers else text


def _filled(pattern: str, words: dict[str, str]) -> str:
    def word(field: re.Match[str]) -> str:
        name = field[1].lower()
        if name not in words and name not in COLUMNS:
            raise DelsartError(f"{field[0]} in {pattern!r} is not a column. Choose from: {', '.join(words)}.")
        return words.get(name, "")

    return re.sub(r"\{(\w+)\}", word, pattern)


def _clip_name(words: dict[str, str]) -> str:
    parts = [words.get("action"), "idle" if "idle" in words else None]
    parts += [words["beats"]] if "beats" in words else [words["emotion"], words["strength"]]
    parts += [words.get("motion"), f"seed{words['seed']}" if "seed" in words else None]
    name = _filled(words.get("clip", ""), words) or "_".join(filter(None, parts))
    if len(name.encode()) > _LONGEST_CLIP_NAME:
        raise DelsartError(
            f"The clip's name {name!r} is over {_LONGEST_CLIP_NAME} bytes. Give a shorter one in `clip`."
        )
    return name


def _output(pattern: str, words: dict[str, str], folder: Path) -> str:
    safe = {column: _NOT_IN_FILE_NAMES.sub("_", word) for column, word in words.items()}
    # Windows would drop a value's last dot from a folder's name.
    parts = (re.sub(r"\.$", "_", _filled(part, safe)) if "{" in part else part for part in portable(pattern).parts)
    return os.path.abspath(folder.joinpath(*parts))
