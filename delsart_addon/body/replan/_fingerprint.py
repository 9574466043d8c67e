"""A plan boiled down to two numbers a frame, by which two plans are compared."""

from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from functools import cache
from zlib import crc32

import numpy as np

from ...geometry import Array, product
from ...skeleton import Pose
from ..plan import Plan, PosedArms
from ..style import Posture

_THE_SOURCES_OWN = ("fingers_before", "stand_ins", "ankles")


def fingerprint(plan: Plan) -> Array:
    """`[T, 2]`. A missing part counts as one that does nothing, since a stretch may lack what the whole has."""
    parts = ((name, each.reshape(len(plan), -1)) for name, each in _arrays(plan, ""))
    return np.sum([product(each, _weights(name, each.shape[1])) for name, each in parts], 0)


def _arrays(part: object, name: str) -> Iterator[tuple[str, Array]]:
    if isinstance(part, np.ndarray):
        yield name, part
    elif isinstance(part, Posture):
        yield name, part.values
    elif isinstance(part, Pose):  # It is the source's, or turned as one with its hips.
        yield name, part.rotations["hips"]
    elif is_dataclass(part):
        for field in fields(part):
            own = () if field.name in _THE_SOURCES_OWN else _arrays(getattr(part, field.name), f"{name}.{field.name}")
            for path, values in own:
                yield path, (values.T * _in_use(part, field.name)).T if isinstance(part, PosedArms) else values


def _in_use(arms: PosedArms, field: str) -> Array:
    posed = True if arms.share is None else arms.share.any(1)
    return np.logical_and(posed, field != "aim" or arms.posture["aim"].any(1))


@cache
def _weights(name: str, width: int) -> Array:
    return np.random.default_rng(crc32(name.encode())).normal(size=(width, 2))
