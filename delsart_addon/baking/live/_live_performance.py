"""One character's result, kept up with its recipe."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

import bpy
import numpy as np

from ...body.beats import Beat
from ...body.contacts import Contact
from ...body.figure import COLLISION_REACH
from ...body.plan import Direction
from ...body.replan import Replanned, Replanner
from ...body.solve import solve
from ...body.style import load_style
from ...geometry import Array, continued
from ...scene.actions import EditedError, Layer, Rewriter, current_result, record_of, result_is_shown
from ...scene.curves import Channel, Channels
from ...scene.drive import drive
from ...scene.playback import check_editable, check_pose_position, posable
from ...scene.rig import COLUMNS, Rig, parts_there, read_rig
from ...scene.watch import is_untouched, own_changes
from .. import Performance, PerformOptions, Working, direct
from ._recipe import Recipe

_SPREAD = COLLISION_REACH + 2  # A frame's plan bears on its neighbours' poses, and those on the next keys' handles.
_NEAR = 100  # Frames. Changes that are closer are solved together.
_SAME = 1e-6


def shown_result(armature: bpy.types.Object) -> bpy.types.Action | None:
    result = current_result(armature) if result_is_shown(armature) else None
    return result.action if isinstance(result, Layer) else result


class LivePerformance:
    """It uses no reference to Blender's data from one update to the next, so it lasts through an undo."""

    def __init__(self) -> None:
        self._kept: _Kept | None = None
        self.planned = self.solved = 0
        """How many frames the last update worked on."""
        self.baked_whole = False
        self.found_contacts: list[Contact] = []

    def update(self, armature: bpy.types.Object, recipe: Recipe, *, may_replace: bool = True) -> bool:
        """Leave playing what `perform` would make. Unless it `may_replace` the action, it may have to return False."""
        check_editable(armature)
        with own_changes():
            if (result := shown_result(armature)) and not is_untouched(armature, result):
                raise EditedError(result)
            kept, self._kept = self._kept, None  # After a failure it may be out of step.
            self.baked_whole = not (kept and result and kept.serves(armature, result, recipe))
            if kept and result and not self.baked_whole:
                self.planned, self.solved, result = kept.update(armature, result, recipe, may_replace)
            elif may_replace:
                result, kept = self._bake(armature, recipe)
            else:
                result = None
            if result:
                recipe = Recipe(armature, recipe.beats, recipe.options) if self.baked_whole else recipe
                recipe.note_on(result)
                is_untouched(armature, result, just_made=True)
            self._kept = kept
        return result is not None

    def _bake(self, armature: bpy.types.Object, recipe: Recipe) -> tuple[bpy.types.Action, "_Kept | None"]:
        performance = Performance(armature, recipe.beats, recipe.options, keep=_allows_stretches(recipe.options))
        result = performance.bake()
        self.planned = self.solved = len(performance.frames)
        self.found_contacts = performance.found_contacts
        if (working := performance.working) is None or working.eyes:
            return result, None
        return result, _Kept(armature, result, Recipe(armature, recipe.beats, recipe.options), working)


def _allows_stretches(options: PerformOptions) -> bool:
    """Pace and stride move all later frames, and sparse keys are chosen over the whole range."""
    return not (options.pace or options.stride or options.tolerance or options.keys == "poses")


class _Kept:
    """The source as it was read, and the plan and values that the result has now."""

    def __init__(self, armature: bpy.types.Object, result: bpy.types.Action, recipe: Recipe, working: Working) -> None:
        self._recipe, self._frames, self._under, self._figure = recipe, working.frames, working.under, working.figure
        self._skeleton, self._steps = read_rig(armature).skeleton, working.steps
        gait = working.steps.gait if working.steps else None
        self._replanner = Replanner(working.figure, working.motion, working.plan, gait, working.contacts)
        self._values = {channel: each.astype(np.float32) for channel, each in working.channels.values.items()}
        self._channels = replace(working.channels, values=self._values)
        self._adopt(armature, result)

    def _adopt(self, armature: bpy.types.Object, result: bpy.types.Action) -> None:
        self._rewriter = Rewriter(armature, result, self._frames)
        self._written: tuple[int, object] = _version(result)

    def serves(self, armature: bpy.types.Object, result: bpy.types.Action, recipe: Recipe) -> bool:
        """A bake is also what warns of beats past the end."""
        late = [sum(beat.frame >= self._frames[-1] for beat in each.beats[1:]) for each in (recipe, self._recipe)]
        same_rig = read_rig(armature).skeleton is self._skeleton
        return recipe.ground == self._recipe.ground and same_rig and late[0] == late[1]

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
            spans = _spans(new.changed, len(self._frames))
            for span in spans:
                changed = self._keep(armature, span, self._solved(rig, recipe.options, new, span))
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
        style, rim = load_style(recipe.options.style), _SPREAD + COLLISION_REACH
        return self._replanner.after_edit(recipe.beats, before.beats, edited or recipe.beats[-1:], style, director, rim)

    def _direct(self, rig: Rig, options: PerformOptions, beats: Sequence[Beat], span: slice) -> Direction:
        to_world = self._under.to_world[span]
        to_world = to_world @ self._under.root_path[span] if options.on_the_spot else to_world
        direction = direct(rig.armature, beats, options, self._frames[span], to_world)
        return replace(direction, parts=parts_there(rig, direction.parts))

    def _solved(self, rig: Rig, options: PerformOptions, new: Replanned, span: slice) -> Channels:
        pose = solve(self._figure, new.plan, slice(span.start - new.first, span.stop - new.first))
        under, joints = self._under.during(span), rig.skeleton.joints_of(new.direction.parts)
        pose = pose.moved(under.root_path) if options.on_the_spot else pose
        return drive(rig, pose, under, joints, reset=float(options.on_the_spot))

    def _beneath(self, channel: Channel) -> Array:
        row = self._under.control_map.rigging.layout.rows[channel]
        return self._under.evaluation.values[row, :, COLUMNS[channel[1]]]

    def _keep(self, armature: bpy.types.Object, span: slice, solved: Channels) -> list[Channel]:
        """Lay a span's values into those of all frames, and return the channels that it changes."""
        for channel in solved.values.keys() - self._values.keys():
            self._values[channel] = self._beneath(channel).astype(np.float32)
        changed = []
        for channel, kept in self._values.items():
            values = solved.values[channel] if channel in solved.values else self._beneath(channel)[span]
            turns = channel[1].startswith("rotation")
            mode = armature.pose.bones[channel[0]].rotation_mode
            values = continued(values, mode, kept[span.start]) if turns else values
            if abs(values - kept[span]).max() > _SAME:
                kept[span] = values
                changed.append(channel)
                if turns and len(later := kept[span.stop :]) and abs(later[0] - values[-1]).max() > 1:
                    later[:] = continued(later, mode, values[-1])
        self._channels = replace(self._channels, unchanged=self._channels.unchanged.difference(changed))
        return changed

    def _rewrite(
        self, armature: bpy.types.Object, result: bpy.types.Action, changed: Iterable[Channel], span: slice
    ) -> bool:
        values = {channel: self._values[channel][span].astype(float) for channel in changed}
        beneath = {channel: self._beneath(channel)[span] for channel in values}
        return self._rewriter.rewrite(armature, result, Channels(values), span, beneath)


def _version(result: bpy.types.Action) -> tuple[int, object]:
    return result.session_uid, record_of(result)["digest"]


def _spans(changed: Array, count: int) -> list[slice]:
    runs = np.split(changed, np.flatnonzero(np.diff(changed) > _NEAR) + 1) if len(changed) else []
    return [slice(max(int(run[0]) - _SPREAD, 0), min(int(run[-1]) + 1 + _SPREAD, count)) for run in runs]
