"""A bake that is kept, so that some of its frames can be done again."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import bpy
import numpy as np

from ...body.beats import Beat
from ...body.plan import Direction
from ...body.replan import Replanned, Replanner
from ...body.solve import collision_reach, solve
from ...body.style import load_style
from ...geometry import Array, continued
from ...scene.actions import Rewriter, record_of
from ...scene.curves import Channel, Channels, ChannelTable
from ...scene.drive import drive
from ...scene.playback import check_pose_position, posable
from ...scene.rig import COLUMNS, Rig, parts_there, read_rig, read_rigging
from ...scene.sampling import Sample
from .. import Performance, PerformOptions, Working, direct, joints_to_key
from ._eyes import KeptEyes
from ._recipe import Recipe

_HANDLES = 2  # A frame's plan bears on its neighbours' poses, and those on so many more keys' handles.
_NEAR = 100  # Frames. Changes that are closer are solved together.
_BLOCKING = {"LIMIT_ROTATION", "LIMIT_LOCATION", "FLOOR"}
_SAME = 1e-6


class KeptBake:
    """The source as it was read, and the plan and values that the result has now."""

    def __init__(self, armature: bpy.types.Object, result: bpy.types.Action, recipe: Recipe, working: Working) -> None:
        self._recipe, self._frames, self._under, self._figure = recipe, working.frames, working.under, working.figure
        self._rigging, self._steps = read_rigging(read_rig(armature)), working.steps
        self._trusts_rig = not (working.channels.corrected or _may_block(working.under))
        self._placement, self._reach = recipe.placement, collision_reach(working.plan)
        self._eyes = KeptEyes(working) if working.eyes else None
        self._beneath_eyes = working.eyes.beneath if working.eyes else {}
        gait = working.steps.gait if working.steps else None
        self._replanner = Replanner(
            working.figure, working.motion, working.plan, gait, working.curves, working.contacts
        )
        self._channels = working.channels
        self._tabulate(working.channels.values)
        self._adopt(armature, result)

    def _tabulate(self, values: dict[Channel, Array]) -> None:
        self._table = ChannelTable(values)
        self._values = self._table.channels()
        self._channels = replace(self._channels, values=self._values)

    def _adopt(self, armature: bpy.types.Object, result: bpy.types.Action) -> None:
        self._rewriter = Rewriter(armature, result, self._frames, self._values)
        self._written: tuple[int, object] = _version(result)

    def serves(self, armature: bpy.types.Object, result: bpy.types.Action, recipe: Recipe) -> bool:
        """A bake is also what warns of beats past the end."""
        late = [sum(beat.frame >= self._frames[-1] for beat in each.beats[1:]) for each in (recipe, self._recipe)]
        same_rig = read_rigging(read_rig(armature)) is self._rigging
        has_moved = recipe.watches and recipe.placement != self._placement
        return recipe.ground == self._recipe.ground and same_rig and not has_moved and late[0] == late[1]

    def update(
        self, armature: bpy.types.Object, result: bpy.types.Action, recipe: Recipe, may_replace: bool
    ) -> tuple[int, int, bpy.types.Action | None]:
        """How many frames were planned and solved, and the result if it could be written."""
        check_pose_position(armature)
        # An undo brings back older keys, and whoever else plays the action would not want it changed.
        is_own = _version(result)[0] == self._written[0] and result.users <= 1 + result.use_fake_user
        undone, written = is_own and _version(result) != self._written, is_own
        with posable(armature):
            rig = read_rig(armature)
            new = self._replanned(rig, recipe)
            spans = _spans(new.changed, self._reach + _HANDLES, len(self._frames))
            for span, values in self._new_values(rig, recipe, new, spans):
                changed = self._keep(armature, span, values)
                written = written and (undone or self._rewrite(armature, result, changed, span))
            self._recipe, solved = recipe, sum(span.stop - span.start for span in spans)
            if undone:
                self._adopt(armature, result)
                written = self._rewrite(armature, result, self._channels.changed().values, slice(0, len(self._frames)))
            if not (written or may_replace):
                self._written = 0, None
                return len(new.plan), solved, None
            if not written:
                beneath = {channel: self._beneath(channel) for channel in self._values}
                result = Performance(armature, recipe.beats, recipe.options).write(self._channels, beneath, self._steps)
                self._adopt(armature, result)
        self._written = _version(result)
        return len(new.plan), solved, result

    def _replanned(self, rig: Rig, recipe: Recipe) -> Replanned:
        director, before = partial(self._direct, rig, recipe.options), self._recipe
        edited = [*recipe.beats_missing_from(before), *before.beats_missing_from(recipe)]
        if recipe.manner != before.manner:
            return self._replanner.whole(recipe.beats, director)
        style, rim = load_style(recipe.options.style), 2 * self._reach + _HANDLES
        return self._replanner.after_edit(recipe.beats, before.beats, edited or recipe.beats[-1:], style, director, rim)

    def _direct(self, rig: Rig, options: PerformOptions, beats: Sequence[Beat], span: slice) -> Direction:
        to_world = self._under.to_world[span]
        to_world = to_world @ self._under.root_path[span] if options.on_the_spot else to_world
        direction = direct(rig.armature, beats, options, self._frames[span], to_world)
        return replace(direction, parts=parts_there(rig, direction.parts))

    def _new_values(
        self, rig: Rig, recipe: Recipe, new: Replanned, spans: list[slice]
    ) -> Iterator[tuple[slice, dict[Channel, Array]]]:
        spot, joints = recipe.options.on_the_spot, joints_to_key(rig, new.plan)
        for span in spans:
            pose = solve(self._figure, new.plan, slice(span.start - new.first, span.stop - new.first))
            under = self._under.during(span)
            placed = pose.moved(under.root_path) if spot else pose
            driven = drive(rig, placed, under, joints, reset=float(spot), quick=self._trusts_rig).values
            if self._eyes:
                self._eyes.follow(span, pose)
            left = self._values.keys() - driven.keys() - self._beneath_eyes.keys()
            yield span, driven | {channel: self._beneath(channel)[span] for channel in left}
        if self._eyes:
            whole = partial(self._direct, rig, recipe.options, recipe.beats, slice(None))
            yield self._eyes.values(new, self._values, whole)

    def _beneath(self, channel: Channel) -> Array:
        if channel in self._beneath_eyes:
            return self._beneath_eyes[channel]
        row = self._under.control_map.rigging.layout.rows[channel]
        return self._under.evaluation.values[row, :, COLUMNS[channel[1]]]

    def _keep(self, armature: bpy.types.Object, span: slice, new: dict[Channel, Array]) -> list[Channel]:
        """Lay a span's values into those of all frames, and return the channels that it changes."""
        if missing := new.keys() - self._values.keys():
            self._tabulate(self._values | {channel: self._beneath(channel) for channel in sorted(missing)})
        if not new:
            return []
        table = self._table
        rows, values = table.beside(armature, new, span)
        differing = rows[~(abs(values - table.values[rows, span]).max(1) <= _SAME)]
        changed = list(dict.fromkeys(table.owners[row] for row in differing.tolist()))
        table.values[rows, span] = values
        for channel in table.jumps(rows, values[:, -1], span.stop) if span.stop < len(self._frames) else ():
            kept, mode = table[channel], armature.pose.bones[channel[0]].rotation_mode
            kept[span.stop :] = continued(kept[span.stop :], mode, kept[span.stop - 1])
        self._channels = replace(self._channels, unchanged=self._channels.unchanged.difference(changed))
        return changed

    def _rewrite(
        self, armature: bpy.types.Object, result: bpy.types.Action, changed: Iterable[Channel], span: slice
    ) -> bool:
        values = {channel: self._values[channel][span] for channel in changed}
        beneath = {channel: self._beneath(channel)[span] for channel in values if self._recipe.options.as_layer}
        return self._rewriter.rewrite(armature, result, Channels(values), span, beneath)


def _may_block(under: Sample) -> bool:
    """Whether a new pose may fail where the others played as worked out. If not, playing it would only cost time."""
    control_map, setups = under.control_map, under.control_map.rigging.setups
    posed = {*control_map.rigging.joints.values(), *(control.bone for control in control_map.controls)}
    return any(
        each.outside or (bone in posed and each.kind in _BLOCKING)
        for bone, setup in enumerate(setups)
        for each in setup.constraints
    )


def _version(result: bpy.types.Action) -> tuple[int, object]:
    return result.session_uid, record_of(result)["digest"]


def _spans(changed: Array, spread: int, count: int) -> list[slice]:
    runs = np.split(changed, np.flatnonzero(np.diff(changed) > _NEAR) + 1) if len(changed) else []
    return [slice(max(int(run[0]) - spread, 0), min(int(run[-1]) + 1 + spread, count)) for run in runs]
