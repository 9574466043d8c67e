"""From beats, with their frames and their targets in the scene, to what the planners take."""

from collections.abc import Sequence
from functools import partial

import bpy
import numpy as np

from ..body.beats import Beat
from ..body.plan import Cue, Direction
from ..body.style import load_style
from ..geometry import Array, transform
from ..hands import starter
from ..scene.playback import frame_rate
from ..scene.sampling import find_target, target_points
from ..skeleton import checked_parts
from ._hand_store import stored_model
from ._options import PerformOptions


def direct(
    armature: bpy.types.Object, beats: Sequence[Beat], options: PerformOptions, frames: Array, to_world: Array
) -> Direction:
    """`to_world` `[T, 4, 4]` is from the frame in which the pose is solved."""
    rate, style, paths, cues = frame_rate(), load_style(options.style), {}, []
    for beat in beats:
        path = None
        if beat.target is not None:
            found = find_target(beat.target, beat.bone)
            key = found.tobytes() if isinstance(found, np.ndarray) else found.as_pointer()
            if key not in paths:
                paths[key] = transform(np.linalg.inv(to_world), target_points(found, frames, armature))
            path = paths[key]
        duration = style.arrival(beat.emotion) if beat.transition is None else beat.transition / rate
        cues.append(Cue(beat.frame / rate, duration, beat.emotion, beat.strength, path))
    # The starter's emotions are made from the cells of a style, so for posed fingers those serve directly.
    hands = options.hands or stored_model(bpy.context.scene)
    return Direction(
        cues,
        style,
        checked_parts(options.parts),
        finger_motion=None if options.on_the_spot else partial((hands or starter()).carry, fps=rate),
        finger_pose=None if hands is None else partial(hands.carry, fps=rate),
        seed=options.seed,
        full_arms=options.full_arms,
    )
