"""Going from gesture to gesture, and how deep the arms get into the body or each other on the way."""

import numpy as np
from figures import standing

from delsart_addon.body.cues import Cue, attitude_of, follow_postures
from delsart_addon.body.figure import MIRROR, Obstacles, Probes, arms_of
from delsart_addon.geometry import length

FRAMES = 24


def through(body, style, names):
    """`FRAMES` for each change. Each gesture is made at the start of its stretch."""
    cues = [Cue(n - 1, 0.95, "neutral", 0, gesture=name) for n, name in enumerate(names)]
    times = np.arange(FRAMES * (len(names) - 1)) / FRAMES
    return standing(body, follow_postures(times, cues, [attitude_of(style, cue) for cue in cues], style.acting))


def into_the_body(body, pose):
    """By frame, for the forearms and the palms."""
    probes = Probes(body, np.full((1, 2), 0.8))
    return probes.overlap(Obstacles(body, pose), arms_of(body, pose))[0][..., 1:6].max((0, 2, 3))


def forearms_apart(body, pose):
    """By frame, between their axes, in wrists' thicknesses."""
    arms = arms_of(body, pose)
    left, right = np.linspace(arms.elbow * MIRROR, arms.wrist * MIRROR, 12).transpose(2, 1, 0, 3)
    return length(left[:, :, None] - right[:, None]).min((1, 2)) / (2 * body.girth.wrist)
