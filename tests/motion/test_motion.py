"""A motion's loop flag, filters, resampling and time warps."""

import numpy as np
import pytest
from figures import figure

from delsart_addon.geometry import X, Z, about, affine, is_rotation
from delsart_addon.motion import EVEN, Clock, Motion, Warp, align, smoothed, softened
from delsart_addon.skeleton import Pose

SKELETON = figure(droop=60).skeleton


def clock(count, rate=24):
    return Clock(np.arange(count) / rate, rate)


def cycling(phase, rate=24):
    """The limbs go round once as `phase` goes from 0 to 1, and the root travels two leg lengths."""
    angle = 2 * np.pi * phase
    pose = Pose({"hips": np.outer(phase, (0, 2, 0)) + Z}, {"hips": about(Z, 0 * angle)})
    pose.hang(SKELETON, {j: about(X, 0.3 * np.sin(angle + n)) for n, j in enumerate(SKELETON.joints[1:])})
    return Motion.observed(pose, clock(len(phase), rate), affine(about(Z, 0 * angle), np.outer(phase, (0, 2, 0))))


@pytest.mark.parametrize(("count", "period"), [(25, 24), (24, 24), (17, 0), (32, 0), (3, 0)])
def test_a_loop_ends_as_it_began_or_one_frame_short(count, period):
    motion = cycling(np.arange(count) / 24)
    assert (motion.period, motion.loops, motion.stand_ins) == (period, period > 0, None)


def test_the_root_path_can_be_taken_out():
    assert np.allclose(cycling(np.arange(25) / 24).in_place.positions["hips"], Z)


@pytest.mark.parametrize("count", [25, 24, 17, 2, 1])
@pytest.mark.parametrize("seconds", [0.01, 0.1, 2])
def test_averaging_keeps_a_loop_closed_and_any_stretch_agrees(count, seconds):
    motion = cycling(np.arange(count) / 24)
    values = motion.pose.positions["leftHand"] - motion.pose.positions["hips"]
    blurred = motion.averaged(values, seconds)
    assert (np.ptp(blurred, axis=0) <= np.ptp(values, axis=0) + 1e-12).all()
    if count == 25:
        assert np.allclose(blurred[0], blurred[-1]) and np.allclose(blurred[:24].mean(0), values[:24].mean(0))
    for frames in (slice(0, 5), slice(count // 2, count), slice(1, 1)):
        assert np.allclose(motion.averaged_during(values.__getitem__, seconds, frames), blurred[frames])


@pytest.mark.parametrize("smooth", [softened, lambda values: smoothed(values, 2.0)])
def test_filters_calm_noise_and_keep_the_ends(smooth):
    line = np.linspace(0, 5, 200)
    noisy = line + np.random.default_rng(0).normal(0, 0.1, 200)
    assert np.allclose(smooth(line), line) and np.allclose(smooth(noisy)[[0, -1]], noisy[[0, -1]])
    assert (smooth(noisy) - line).std() < 0.06


def test_resampling_gives_the_same_motion_at_another_rate():
    twice, truth = cycling(np.arange(49) / 48).resampled(clock(97, 48)), cycling(np.arange(97) / 96, 48)
    assert twice.period == 96 and np.allclose(twice.root_path, truth.root_path)
    for joint, turn in twice.pose.rotations.items():
        assert is_rotation(turn) and abs(turn - truth.pose.rotations[joint]).max() < 0.01
    assert not cycling(np.arange(49) / 48).resampled(clock(30)).loops


def test_a_warp_moves_pose_and_root_together_and_keeps_a_loop():
    motion, phase = cycling(np.arange(97) / 96), np.linspace(0, 1, 41)
    late, truth = motion.warped(Warp(phase**2), clock(41)), cycling(phase**2)
    assert late.period == 40 and np.allclose(late.root_path, truth.root_path)
    assert abs(late.pose.positions["leftHand"] - truth.pose.positions["leftHand"]).max() < 0.005
    assert np.allclose(motion.warped(EVEN, clock(97)).pose.positions["head"], motion.pose.positions["head"])


def test_alignment_finds_a_known_warp():
    phase = np.linspace(0, 1, 150)
    hurried = phase + 0.08 * np.sin(2 * np.pi * phase)

    def curves(at):
        return np.sin(np.outer(at, (9, 14, 23)))

    assert abs(align(curves(hurried), curves(phase), 5)(phase) - hurried).max() < 0.02
