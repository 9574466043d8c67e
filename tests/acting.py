"""Acting cues on a synthetic figure, with no Blender."""

from dataclasses import replace

import numpy as np
from figures import figure, standing

from delsart_addon.body.plan import Direction, plan_on_the_spot
from delsart_addon.body.solve import solve
from delsart_addon.body.style import load_style
from delsart_addon.motion import Clock, Motion
from delsart_addon.skeleton import PARTS

BODY, STYLE = figure(), load_style("natural")


def act(cues, seconds, loop=False, start=0, style=STYLE, parts=tuple(PARTS), **options):
    """At 24 frames a second."""
    clock = Clock(start + np.arange(24 * seconds + 1) / 24, 24)
    under = standing(BODY, style.posture("neutral", 0))[np.zeros(len(clock), int)]
    under = replace(Motion.observed(under, clock), period=24 * seconds * loop)
    return solve(BODY, plan_on_the_spot(BODY, Direction(cues, style, set(parts), **options), under))
