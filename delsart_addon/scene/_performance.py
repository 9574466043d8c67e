"""The stages of a performance: read the character, solve, write a new action."""

from collections.abc import Callable, Collection, Generator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial

import bpy
import numpy as np

from ..body._acting import Acting
from ..body._beats import Beat
from ..body._direction import Direction
from ..body._layer import Layer
from ..body._style import Style
from ..body._timeline import Cue
from ..hands._model import HandModel
from ..skeleton._pose import joined
from ..skeleton._rotations import Array, transform
from . import _results
from ._curves import active_action
from ._drive import drive
from ._figures import figure_of
from ._guards import check_pose_position, posable
from ._layering import layered_action
from ._playback import Progress
from ._playing import note_playing, play
from ._rig import read_rig
from ._sampling import sample
from ._targets import find_target, target_points

_PIECE = 1024  # Frames solved at once: enough to hide numpy's overhead, few enough to stay in the cache.
_READ, _SOLVED = 0.35, 0.7  # Shares of the work.


@dataclass(frozen=True)
class Performance:
    armature: bpy.types.Object
    beats: Sequence[Beat]
    frames: Array
    under: bpy.types.Action | None
    """The action to layer over, with the NLA; or on the spot, the one to go back to."""
    on_the_spot: bool
    name: str
    style: Style
    parts: Collection[str]
    hands: HandModel | None
    seed: int
    loop: bool
    full_arms: bool
    tolerance: float | None

    def stages(self, progress: Callable[[float], object]) -> Generator[None, None, bpy.types.Action]:
        """Pauses where the work can be dropped: until its last stage, the scene is as it was."""
        armature, frames = self.armature, self.frames
        with posable(armature), ExitStack() as undo:
            rig = read_rig(armature)
            check_pose_position(armature)
            self._play_what_is_under(undo)
            under = sample(rig, frames, progress=_share(progress, 0, _READ))
            figure = figure_of(rig)
            direction = self._direction(under.to_world @ under.stage if self.on_the_spot else under.to_world)
        yield
        plan: Acting | Layer
        if self.on_the_spot:
            plan = Acting(figure, direction, under.pose.moved(np.linalg.inv(under.stage)))
        else:
            plan = Layer(figure, direction, under.pose)
        pieces = []
        for first in range(0, len(frames), _PIECE):
            progress(_READ + (_SOLVED - _READ) * first / len(frames))
            pieces.append(plan[first : first + _PIECE])
            yield
        pose = joined(pieces).moved(under.stage) if self.on_the_spot else joined(pieces)
        channels = drive(rig, pose, under, rig.skeleton.joints_of(self.parts), reset=float(self.on_the_spot))
        del pieces, pose, plan, under
        yield
        with posable(armature), ExitStack() as undo:
            self._play_what_is_under(undo)
            writing = _share(progress, _SOLVED, 1)
            result = layered_action(armature, self.name, channels, frames, tolerance=self.tolerance, progress=writing)
            undo.pop_all()
            _results.adopt(armature, result, self.name, self.under)
        return result

    def _play_what_is_under(self, undo: ExitStack) -> None:
        if (playing := active_action(self.armature)) and playing.is_editable:
            undo.callback(setattr, playing, "use_fake_user", playing.use_fake_user)
        note_playing(undo, self.armature)
        play(self.armature, None if self.on_the_spot else self.under)

    def _direction(self, to_world: Array) -> Direction:
        render = bpy.context.scene.render
        rate, paths, cues = render.fps / render.fps_base, {}, []
        for beat in self.beats:
            path = None
            if beat.target is not None:
                found = find_target(beat.target, beat.bone)
                key = found.tobytes() if isinstance(found, np.ndarray) else found.as_pointer()
                if key not in paths:
                    paths[key] = transform(np.linalg.inv(to_world), target_points(found, self.frames, self.armature))
                path = paths[key]
            duration = self.style.arrival(beat.emotion) if beat.transition is None else beat.transition / rate
            cues.append(Cue(beat.frame / rate, duration, beat.emotion, beat.strength, path))
        emote = None if self.hands is None else partial(self.hands.carry, fps=rate)
        return Direction(
            self.frames / rate, rate, cues, self.style, self.parts, emote, self.seed, self.loop, self.full_arms
        )


def to_the_end(stages: Generator[None, None, bpy.types.Action]) -> bpy.types.Action:
    while True:
        try:
            next(stages)
        except StopIteration as done:
            result: bpy.types.Action = done.value
            return result


def _share(progress: Callable[[float], object], start: float, end: float) -> Progress:
    return lambda done, total: progress(start + (end - start) * done / max(total, 1))
