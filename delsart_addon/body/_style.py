"""A style: Delsarte's cells as partial postures, and the map from emotions to cells."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from .._disk import FilePath, read_text
from .._emotions import FULL_STRENGTH, checked_emotion, checked_strength
from .._errors import DelsartError
from ..skeleton._easing import smoothstep
from ..skeleton._rotations import Array
from ._posture import COLUMNS, FIELDS, NOMINAL_SHOULDER, Posture, per_column, to_round
from ._style_file import BUNDLED, CARRIED, CELLS, Table, read_style, style_path

_DEFAULTS = per_column([field.default for field in FIELDS.values()]).astype(float)
_UNITS = per_column([field.unit for field in FIELDS.values()])
_VARIATION = per_column([field.variation for field in FIELDS.values()])
# A hand that hovers just off its place looks wrong, so it lands early in the scale of strength and lifts off late.
_LANDED, _LIFTED = 0.62, 0.85
_CARRIED = per_column([name in CARRIED or field.region == "carriage" for name, field in FIELDS.items()])


@dataclass(frozen=True)
class CellBlend:
    """One region of the body, `amount` (0 to 1) of the way from cell `start` to cell `end`."""

    start: str
    end: str
    amount: float
    start_meaning: str = ""
    end_meaning: str = ""


class Style:
    def __init__(self, tables: Table) -> None:
        self.tables = tables

    def arrival(self, emotion: str) -> float:
        """Seconds that a change into this emotion takes."""
        return float(self.tables["emotions"][emotion].get("arrival", 0.8))

    def breath(self, emotion: str) -> float:
        """Seconds from one breath to the next."""
        return float(self.tables["emotions"][emotion].get("breath", 4.0))

    def meaning(self, region: str, cell: str) -> str:
        return str(self.tables[region][cell].get("meaning", cell))

    def map(
        self, emotion: str, strength: float, has_target: bool, cells: Mapping[str, str] | None = None
    ) -> dict[str, CellBlend]:
        emotion, amount = checked_emotion(emotion), checked_strength(strength) / FULL_STRENGTH
        chosen, blends = checked_cells(cells), {}
        for region in CELLS:
            entry = self.tables["emotions"][emotion][region]
            start, end = entry["cells"]
            if region == "head" and not has_target:  # There is nothing to turn toward or away from.
                start, end = ("nor-" + cell.split("-")[1] for cell in (start, end))
            meaning = entry.get("meaning", self.meaning(region, end))
            if region in chosen:
                meaning = self.meaning(region, chosen[region])
                blends[region] = CellBlend(chosen[region], chosen[region], 1.0, meaning, meaning)
            else:
                blends[region] = CellBlend(start, end, amount, self.meaning(region, start), meaning)
        return blends

    def posture(
        self,
        emotion: str,
        strength: float,
        has_target: bool = False,
        cells: Mapping[str, str] | None = None,
        seed: int | None = None,
    ) -> Posture:
        chosen = frozenset(checked_cells(cells).items())
        start, end = _ends(self, checked_emotion(emotion), has_target, chosen, seed)
        posture = Posture(start + (end - start) * checked_strength(strength) / FULL_STRENGTH)
        arriving = Posture(end - start)["touch"] > 0
        posture["touch"] = smoothstep(posture["touch"] / np.where(arriving, _LANDED, _LIFTED))
        posture["touch"] /= np.maximum(posture["touch"].sum(-1, keepdims=True), 1)
        return posture

    def carriage(self, emotion: str, strength: float, has_target: bool) -> Posture:
        """How an emotion changes the way that a moving body is carried: all zero for neutral and at strength 0."""
        change = self._carried(checked_emotion(emotion), has_target) - self._carried("neutral", has_target)
        return Posture(change * _CARRIED * checked_strength(strength) / FULL_STRENGTH)

    def _carried(self, emotion: str, has_target: bool) -> Array:
        fields: dict[Any, Any] = {}
        for region, blend in self.map(emotion, FULL_STRENGTH, has_target).items():
            fields |= self.tables[region][blend.end] | self.tables["emotions"][emotion][region]
        return _compiled(_filled(fields | self.tables["emotions"][emotion].get("carriage", {})))


@lru_cache(maxsize=128)
def _ends(
    style: Style, emotion: str, has_target: bool, chosen: frozenset[tuple[str, str]], seed: int | None
) -> tuple[Array, Array]:
    """An emotion's postures at strength 0 and at full strength."""
    starts: dict[Any, Any] = {}
    ends: dict[Any, Any] = {}
    cells = dict(chosen)
    for region, blend in style.map(emotion, 0, has_target, cells).items():
        starts |= style.tables[region][blend.start]
        ends |= style.tables[region][blend.end] | ({} if region in cells else style.tables["emotions"][emotion][region])
    jitter = 0 if seed is None else np.random.default_rng(seed).uniform(-1, 1, len(_UNITS)) * _VARIATION
    return _compiled(_filled(starts) + jitter), _compiled(_filled(ends) + jitter)


def _filled(fields: dict[Any, Any]) -> Array:
    values = _DEFAULTS.copy()
    for key, numbers in fields.items():
        if isinstance(key, tuple):
            first = COLUMNS[key[0]].start + key[1] * len(numbers)
            values[first : first + len(numbers)] = numbers
    return values


def _compiled(written: Array) -> Array:
    """From the units of a style file to those that blend well."""
    posture = Posture(written * _UNITS)
    posture["wrist"] = to_round(posture["wrist"] + (NOMINAL_SHOULDER, 0, 0))
    return posture.values[0]


def checked_cells(cells: Mapping[str, str] | None) -> Mapping[str, str]:
    for region, cell in (cells or {}).items():
        if region not in CELLS:
            raise DelsartError(f"Unknown region {region!r}. Choose one of: {', '.join(CELLS)}.")
        if cell not in CELLS[region]:
            raise DelsartError(f"Unknown cell {cell!r} for the {region}. Choose one of: {', '.join(CELLS[region])}.")
    return cells or {}


@lru_cache(maxsize=16)
def parse_style(text: str, name: str) -> Style:
    return Style(read_style(text, name))


def load_style(style: FilePath) -> Style:
    """A bundled style by name, or a file. A file is read afresh, so that edits show at once."""
    return _bundled(style) if style in BUNDLED else _from_file(style)


def _from_file(style: FilePath) -> Style:
    path = style_path(style)
    return parse_style(read_text(path), path.name)


_bundled = lru_cache(_from_file)
