"""A gesture: a finished arrangement of the arms and hands. A stroke is one that is made and let go."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ...geometry import Array, smoothstep
from ._posture import FIELDS, Posture
from ._values import DEFAULTS, UNITS, Values, columns_of, compiled, filled, jitter

ARM_FIELDS = tuple(name for name, each in FIELDS.items() if each.region == "arms")
ARM_COLUMNS = columns_of((name, side) for name in ARM_FIELDS for side in (0, 1))


@dataclass(frozen=True)
class Gesture:
    """An arm with a `wrist` is placed, with the fingers that are given for it. Every other field is added."""

    values: Values = field(default_factory=dict)
    meaning: str = ""
    timing: tuple[tuple[float, float], ...] = ()
    """A stroke's keys: seconds from its start, and how much of it is made by then."""

    @cached_property
    def sides(self) -> Array:
        """`[2]`: whether it places each arm."""
        return np.array([("wrist", side) in self.values for side in (0, 1)])

    @property
    def seconds(self) -> float:
        return self.timing[-1][0]

    @cached_property
    def touches(self) -> Array:
        return Posture(self._written)["touch"]

    @cached_property
    def added(self) -> Array:
        """`[W]`, in a posture's units."""
        return (self._written - DEFAULTS) * UNITS * ~self._placed

    @cached_property
    def mirrored(self) -> "Gesture":
        return replace(self, values=dict(_mirrored(*each) for each in self.values.items()))

    def amount(self, seconds: Array) -> Array:
        """How much of a stroke is made so long after its start. It eases from each key to the next."""
        times, amounts = np.transpose(self.timing)
        between = np.interp(seconds, times, np.arange(len(times)))
        return np.interp(np.floor(between) + smoothstep(between % 1), np.arange(len(times)), amounts)

    def applied(self, values: Array, amount: Array | float = 1.0, seed: int | None = None) -> Array:
        """A posture's values `[T, W]` with `amount` `[T, 1]` or `[T, W]` of it made."""
        goal = compiled(self._written + jitter(seed))
        return values + (goal - values) * self._placed * np.clip(amount, 0, 1) + self.added * amount

    @cached_property
    def _written(self) -> Array:
        shaped: Values = {("shaped", side): (1.0,) for side in (0, 1) if ("knuckle", side) in self.values}
        return filled({key: value for key, value in shaped.items() if self.sides[key[1]]} | self.values)

    @cached_property
    def _placed(self) -> Array:
        sides = np.flatnonzero(self.sides).tolist()
        fingers = [(name, side) for name, side in self.values if FIELDS[name].region == "hands" and side in sides]
        return columns_of([*fingers, *((name, side) for name in ARM_FIELDS for side in sides)])


def _mirrored(key: tuple[str, int], numbers: tuple[float, ...]) -> tuple[tuple[str, int], tuple[float, ...]]:
    name, side = key
    if FIELDS[name].sided:
        return (name, 1 - side), numbers
    return key, tuple(-number for number in numbers) if FIELDS[name].rightward else numbers
