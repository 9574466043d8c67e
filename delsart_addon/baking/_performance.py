"""The stages of a performance: read the character, plan, solve, and write the keys."""

from collections.abc import Callable, Collection, Generator, Iterable
from contextlib import ExitStack
from dataclasses import replace
from typing import NamedTuple, TypeVar

import bpy

from ..body.beats import Beat, checked_beats
from ..body.contacts import Contact, checked_contacts, find_kinds, listed, overridden
from ..body.figure import Figure
from ..body.plan import Plan, SourceCurves, plan_on_the_spot, plan_over_motion
from ..body.solve import eye_turns, solve
from ..body.style import load_style
from ..geometry import Array
from ..motion import Motion
from ..scene.actions import blocking_of
from ..scene.curves import Channel, Channels
from ..scene.drive import Eyes, drive
from ..scene.playback import Progress, check_editable, check_pose_position, frame_rate, posable
from ..scene.rig import Rig, figure_of, parts_there, read_rig
from ..scene.sampling import Sample, sample
from ..skeleton import Pose, joined, parts_of
from ._direction import direct
from ._locomotion import Steps, steps_of
from ._options import PerformOptions
from ._output import carriers_of_feet, holders_of_hands, key_poses, values_beneath, write_action, write_layer
from ._props import carried_props
from ._source import Source, check_size

_PIECE = 1024  # Frames solved at once: enough to hide numpy's overhead, few enough to stay in the cache.
_READ, _POSED, _SOLVED = 0.35, 0.55, 0.7  # Shares of the work.
_Solved = tuple[Channels, dict[Channel, Array], Steps | None]
_Result = TypeVar("_Result")


class Working(NamedTuple):
    """What a bake read and worked out, for doing part of it again."""

    frames: Array
    figure: Figure
    under: Sample
    motion: Motion
    steps: Steps | None
    curves: SourceCurves | None
    contacts: Array | None
    eyes: Eyes | None
    plan: Plan
    solved: Pose
    channels: Channels


class Performance:
    def __init__(
        self, armature: bpy.types.Object, beats: Iterable[Beat], options: PerformOptions, *, keep: bool = False
    ) -> None:
        check_editable(armature)
        self.armature, self.beats, self.options = armature, checked_beats(beats), options
        load_style(options.style)  # A fault in it is told before the long work.
        with posable(armature):
            self.source = Source(armature, self.beats, options)
        self.frames = self.source.pacing.frames
        """Those of the result."""
        self.found_contacts: list[Contact] = []
        """Those of the source, once it has been read."""
        self._keep = keep
        self.working: Working | None = None
        """After a bake, if it was to `keep` it."""

    def find_contacts(self) -> list[Contact]:
        """Without performing."""
        with posable(self.armature), self.source.playing():
            rig, frames = read_rig(self.armature), self.frames
            check_pose_position(self.armature)
            under, figure = sample(rig, frames), figure_of(rig)
            source = Motion.observed(under.pose, self.source.pacing.clock, under.root_path)
            kinds = find_kinds(figure, source, under.to_world, carried_props(rig, figure, frames))
            return listed(kinds, self.source.pacing.source_frames)

    def bake(self, progress: Callable[[float], object] | None = None) -> bpy.types.Action:
        return to_the_end(self.stages(progress or (lambda share: None)))

    def stages(self, progress: Callable[[float], object]) -> Generator[None, None, bpy.types.Action]:
        """Pauses where the work can be dropped: until its last stage, the scene is as it was."""
        channels, beneath, steps = yield from self._solving(progress)
        yield
        return self.write(channels, beneath, steps, _share(progress, _SOLVED, 1))

    def write(
        self,
        channels: Channels,
        beneath: dict[Channel, Array],
        steps: Steps | None,
        writing: Progress = lambda done, total: None,
    ) -> bpy.types.Action:
        with posable(self.armature):
            if self.options.as_layer:
                return write_layer(self.source, channels, beneath, writing)
            return write_action(self.source, channels, self.frames, writing, steps)

    def channels(self) -> Channels:
        """The values on every one of `frames` that a bake would key. It changes nothing."""
        return to_the_end(self._solving(lambda share: None))[0]

    def _solving(self, progress: Callable[[float], object]) -> Generator[None, None, _Solved]:
        armature, frames, options, pacing = self.armature, self.frames, self.options, self.source.pacing
        with posable(armature), ExitStack() as undo:
            rig = read_rig(armature)
            check_pose_position(armature)
            undo.enter_context(self.source.playing())
            blocking = blocking_of(armature, frames) if options.keys == "poses" and not options.on_the_spot else None
            under = sample(rig, frames, progress=_share(progress, 0, _READ))
            check_size(under, frames, bones=not options.on_the_spot)
            figure, clock, steps, contacts = figure_of(rig), pacing.clock, None, None
            to_world = under.to_world @ under.root_path if options.on_the_spot else under.to_world
            direction = direct(armature, self.beats, options, pacing.source_frames, to_world, frames)
            direction = replace(direction, parts=parts_there(rig, direction.parts))
            if not options.on_the_spot:
                source, props = Motion.observed(under.pose, clock, under.root_path), carried_props(rig, figure, frames)
                kinds = find_kinds(figure, source, under.to_world, props)
                self.found_contacts = listed(kinds, pacing.source_frames)
                contacts = overridden(kinds, checked_contacts(options.contacts), pacing.source_frames)
                steps = steps_of(armature, figure, under, source, self.beats, options, pacing, contacts)
            eyes = Eyes(rig, under, frames) if options.eyes else None
        yield
        if steps is None:
            period = max(len(frames) - 1, 1) * bool(options.loop)
            source = Motion(under.pose, clock, under.root_path, period)
            plan, curves = plan_on_the_spot(figure, direction, source), None
        else:
            curves = SourceCurves(figure, source)
            plan = plan_over_motion(
                figure, direction, source, steps.gait, steps.stride, contacts, (curves, slice(None))
            )
        pieces = []
        for first in range(0, len(frames), _PIECE):
            progress(_READ + (_POSED - _READ) * first / len(frames))
            pieces.append(solve(figure, plan, slice(first, first + _PIECE)))
            yield
        solved = joined(pieces)
        pieces.clear()  # Fresh memory is slow to touch, and what follows can use this.
        pose = solved.moved(under.root_path) if options.on_the_spot else solved
        travel, joints = steps and steps.travel, joints_to_key(rig, plan)
        pose, driving = travel.moved(pose) if travel else pose, _share(progress, _POSED, _SOLVED)
        channels = drive(rig, pose, under, joints, reset=float(options.on_the_spot), progress=driving)
        channels = travel.added_to(channels) if travel else channels
        poses = (
            key_poses(pacing.as_played(direction.cues), frames, frame_rate(), blocking)
            if options.keys == "poses"
            else None
        )
        holders = holders_of_hands(under, plan.held_hands)
        channels = replace(channels, carriers=carriers_of_feet(under), holders=holders, poses=poses)
        beneath = values_beneath(channels, under) if options.as_layer else {}
        if eyes:
            travelled = solved.positions["head"] + (steps.stride.travel if steps and steps.stride else 0)
            seen = replace(source, pose=replace(solved, positions={"head": travelled}))
            turns = eye_turns(seen, direction.cues, direction.style, eyes.sockets)
            channels = replace(channels, values=channels.values | eyes.channels(turns, pose))
            beneath |= eyes.beneath
        if self._keep:
            self.working = Working(frames, figure, under, source, steps, curves, contacts, eyes, plan, solved, channels)
        return channels, beneath, steps


def joints_to_key(rig: Rig, plan: Plan) -> Collection[str]:
    return rig.skeleton.joints_of(plan.moved_parts & parts_of(rig.skeleton))


def to_the_end(stages: Generator[None, None, _Result]) -> _Result:
    while True:
        try:
            next(stages)
        except StopIteration as done:
            result: _Result = done.value
            return result


def _share(progress: Callable[[float], object], start: float, end: float) -> Progress:
    return lambda done, total: progress(start + (end - start) * done / max(total, 1))
