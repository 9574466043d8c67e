"""Places on its own body where a character rests a hand, found from its girth."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from ...geometry import DEGREE, Array, X, Y, Z, across, frame, length, unit
from ..style import TOUCHES
from ._arm_ik import reach, swivelled_hinge
from ._crossed_arms import folded_arms
from ._figure import Figure

_PALM_CENTRE = 0.6  # In hand lengths from the wrist.


@dataclass(frozen=True)
class SelfContact:
    """A right hand at rest on the body, fixed to a joint. The left hand's is its mirror image."""

    joint: str
    wrist: Array
    hand: Array  # Axes, as `Figure.hand_axes`.
    fingers: Array  # Degrees at the knuckle, middle and end joints that wrap the fingers round what they lie on.
    swivel: float | None = None  # Where the elbow has no choice.
    thumb: float = 12  # Degrees away from the fingers.


def _laid_on(figure: Figure, joint: str, point: Array, normal: Array, along: Array, fingers: Array) -> SelfContact:
    along = unit(across(along, normal))
    wrist = point + normal * figure.girth.palm - along * _PALM_CENTRE * figure.hand_length
    if not figure.has_wrist.any():  # A hand that cannot bend touches with its tip.
        wrist = point + unit(normal - along) * 1.6 * figure.hand_length + normal * figure.girth.wrist
    return SelfContact(joint, wrist, frame(along, normal), fingers)


def _hip(figure: Figure) -> SelfContact:
    """On the crest of the hip, or further up the waist when the arms are too short for that."""
    low, high = float(figure.hip[1, 2]), float(figure.shoulder[1, 2])
    for rise in np.arange(0.23, 0.5, 0.03):
        point, normal = figure.girth.surface(low + rise * (high - low), 86 * DEGREE)
        touch = _laid_on(figure, "hips", point, unit(normal + 0.2 * Z), Y - 0.4 * X - 0.8 * Z, np.array([26, 28, 14]))
        if length(touch.wrist - figure.shoulder[1]) < 0.8 * figure.arm.length[1]:
            break
    return touch


def _chest(figure: Figure) -> SelfContact:
    low, high = float(figure.hip[1, 2]), float(figure.shoulder[1, 2])
    point, normal = figure.girth.surface(low + 0.76 * (high - low), 0)
    normal = unit(normal + Y)
    touch = _laid_on(
        figure, figure.chest, point - 0.3 * figure.hand_length * X, normal, 0.6 * Z - X, np.array([10, 17, 9])
    )
    return _with_easy_elbow(figure, touch, 0.8 * X + 0.8 * Y - Z)


def _with_easy_elbow(figure: Figure, touch: SelfContact, way: Array) -> SelfContact:
    """So near the shoulder no swivel suits every figure: take the one that puts the elbow furthest `way`."""
    swivels = np.radians(np.arange(-60, 120, 5))[:, None]
    hinges = swivelled_hinge(unit(touch.wrist - figure.shoulder), swivels)
    elbows = reach(figure.arm, figure.shoulder, np.broadcast_to(touch.wrist, hinges.shape), hinges)[0][:, 1]
    return replace(touch, swivel=float(swivels[(elbows @ way).argmax(), 0]))


def _face(figure: Figure) -> SelfContact:
    normal = unit(Y + 0.3 * X - 0.12 * Z)
    point = figure.girth.head_centre + figure.girth.head_radii * (normal * 1.04 - 0.22 * Z)
    touch = _laid_on(figure, "head", point, normal, Z - 0.45 * X, np.array([24, 24, 12]))
    return _with_easy_elbow(figure, touch, 0.5 * X - Z)


@lru_cache(maxsize=40)
def find_touch(figure: Figure, name: str) -> SelfContact:
    if name in ("over", "under"):
        wrist, hand, swivel = (each[int(name == "under")] for each in folded_arms(figure))
        return SelfContact(figure.chest, wrist, hand, np.array([32, 34, 16]), float(swivel), thumb=-8)
    return {"hip": _hip, "chest": _chest, "face": _face}[name](figure)


def touches_in(figure: Figure, weights: Array) -> list[tuple[str, SelfContact, Array]]:
    """The name, place and weight `[T, 2]` of each touch that `weights` uses at all."""
    used = weights.max((0, 1)) > 0
    return [(name, find_touch(figure, name), weights[..., i]) for i, name in enumerate(TOUCHES) if used[i]]
