"""The range writer's promise, on curves of every kind."""

import numpy as np
import pytest
from posing import add_empty
from scene_states import content, key_frames, roughen

from delsart_addon.common import DelsartError
from delsart_addon.scene.curves import CurveKeys, CurveState, Surroundings, curves_of, write_range


def rough_curve(seed):
    chance, empty = np.random.default_rng(seed), add_empty()
    empty.keyframe_insert("location", index=0)
    curve = curves_of(empty)["location", 0]
    roughen(curve, chance, key_frames(chance))
    times = np.arange(chance.integers(1, 25), dtype=float) + chance.integers(-10, 60)
    return empty.animation_data.action, curve, CurveKeys("location", 0, "", times, chance.normal(0, 1, len(times)))


def values(curve, frames):
    return np.array([curve.evaluate(frame) for frame in frames])


def test_a_curve_plays_the_new_keys_in_their_range_and_what_it_did_outside(blender):
    for seed in range(80):
        _, curve, keyed = rough_curve(seed)
        outside = np.setdiff1d(np.arange(-40.0, 160), keyed.times)
        before = values(curve, outside)
        write_range(curve, keyed, Surroundings(-40, 160))
        assert abs(values(curve, keyed.times) - keyed.values).max() < 1e-4, seed
        # A cycle that jumps at its seam has a key moved by a fiftieth of a frame, which is all that this allows for.
        assert abs(values(curve, outside) - before).max() < 3e-3, seed


def test_a_curve_is_put_back_exactly(blender):
    for seed in range(20):
        action, curve, keyed = rough_curve(seed)
        before, state = content(action), CurveState(curve)
        write_range(curve, keyed, Surroundings(-40, 160))
        state.restore()
        assert content(action) == before, seed


@pytest.mark.parametrize("value", [np.nan, np.inf, 1e39])
@pytest.mark.parametrize("field", ["values", "slopes"])
def test_a_number_that_is_not_finite_is_refused(blender, field, value):
    action, curve, keyed = rough_curve(1)
    before = content(action)
    with pytest.raises(DelsartError, match="not a finite number"):
        write_range(curve, keyed._replace(**{field: np.full(len(keyed.times), value)}), Surroundings(1, 40))
    assert content(action) == before
