import numpy as np
import pytest

from delsart_addon.motion import Retiming, envelope


@pytest.mark.parametrize("seed", range(8))
def test_any_pace_rises_ends_on_whole_frames_and_can_be_undone(seed):
    random = np.random.default_rng(seed)
    frames = np.append(np.arange(3, 40), 39 + random.uniform(0.02, 1))
    retiming = Retiming.at_pace(frames, np.repeat(random.uniform(0.3, 2.5, 2), 19))
    assert (np.diff(retiming(frames)) > 0).all()
    assert retiming(frames[[0, -1]]) == pytest.approx(retiming.frames[[0, -1]])
    assert retiming.back(retiming(np.arange(-9, 60.0))) == pytest.approx(np.arange(-9, 60))


def test_a_neutral_stretch_keeps_its_own_frames():
    frames = np.arange(1, 101.0)
    retiming = Retiming.at_pace(frames, np.where(frames < 50, 1, 0.73))
    assert retiming(frames[:48]) == pytest.approx(frames[:48])
    assert retiming.is_even(1, 48) and not retiming.is_even(1, 100)


def test_a_loop_that_ends_a_frame_short_still_does():
    retiming = Retiming.at_pace(np.arange(20.0), np.full(20, 0.5), open_loop=True)
    assert retiming.frames.tolist() == list(range(40))


def test_an_envelope_covers_a_spike_smoothly_and_keeps_a_loop_closed():
    values = np.zeros(41)
    values[2] = 1
    covering = envelope(values, 3, period=40)
    assert (covering >= values).all() and abs(np.diff(covering)).max() < 0.2
    assert covering[0] == covering[-1] > 0.9
