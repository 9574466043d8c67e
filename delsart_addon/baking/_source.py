"""What a performance is made over: its source, its frames and its name."""

import math
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext

import bpy
import numpy as np

from ..body.beats import Beat
from ..common import LAST_FRAME, MAX_FRAMES, DelsartError, checked_number, shown, warn
from ..geometry import Array, length, transform
from ..motion import Clock, Motion
from ..scene.actions import (
    USUAL_ENDING,
    Cycle,
    Origin,
    check_layerable,
    has_origin,
    is_polished,
    layer_of,
    lift_layer,
    repeated,
    results_of,
    silence,
    source_of,
    track_under_polish,
    tracks_above,
)
from ..scene.curves import (
    active_action,
    curves_of,
    is_mixed,
    playing_strips,
    plays,
    slot_handle,
    whole_frames_between,
)
from ..scene.playback import (
    ALONE,
    check_exists,
    clip_named,
    frame_rate,
    mixing_of,
    play,
    playing_ends,
    scene_range,
    set_mixing,
)
from ..scene.rig import COLUMNS, read_rig, read_rigging
from ..scene.sampling import Sample, sample
from ._locomotion import Pacing, pacing_of
from ._options import WHAT_PLAYS, PerformOptions

_SECONDS_HELD = 3
_TRAVEL = 0.25  # Leg lengths. Hips that end nearer than this to where they began have stayed on the spot.


class Source:
    """Making one changes nothing in the scene."""

    def __init__(self, armature: bpy.types.Object, beats: Sequence[Beat], options: PerformOptions) -> None:
        self.armature, self.options, self.asked = armature, options, _asked(armature, options.source)
        if options.as_layer:
            check_layerable(armature)
        _check_goals(armature, options)
        self.takes_layers_place = self._takes_layers_place()
        self.cycle: Cycle | None = None
        with ExitStack() as undo:
            in_its_strip = self._uncover(undo)
            origin = _origin(armature, self.asked, options)
            self.origin = origin._replace(source=None, slot=None) if in_its_strip else origin
            under = self.origin.source
            ends = None if options.on_the_spot else _ends(armature, under, self.asked == WHAT_PLAYS or in_its_strip)
            self.frames = frames_to_bake(options.frames, ends)
            if ends and ends[1] - ends[0] >= 1:
                self._outlast(ends, beats, undo)
        self.pacing = Pacing(self.frames)
        if options.pace:
            with self.playing():
                self.pacing = pacing_of(armature, beats, options, self.frames)
        if late := [beat.frame for beat in beats[1:] if beat.frame >= self.frames[-1]]:
            remedy = "Set a longer range" + ("." if options.on_the_spot or options.repeat else ", or repeat the clip.")
            warn(f"It ends at frame {self.frames[-1]:.6g}, so beats from {late[0]:g} on are not acted. {remedy}")

    def play(self, undo: ExitStack) -> None:
        """Until `undo` closes, the character plays the source, without the result that is to be replaced."""
        self._uncover(undo)
        self._play_under(undo)

    @contextmanager
    def as_performed(self) -> Iterator[None]:
        """For a while the source, now playing, lasts through all the frames and goes at the emotions' pace."""
        armature = self.armature
        with (
            repeated(armature, self.cycle, self.frames) if self.cycle else nullcontext(),
            self.pacing.playing(armature),
        ):
            yield

    @contextmanager
    def playing(self) -> Iterator[None]:
        with ExitStack() as undo:
            self.play(undo)
            with self.as_performed():
                yield

    def _play_under(self, undo: ExitStack) -> None:
        armature, under = self.armature, None if self.options.on_the_spot else self.origin.source
        active = active_action(armature)
        play(armature, under, undo)
        # The blending was set for another action. On Combine, this one would be added to what the strips play.
        if under and under not in (active, source_of(active)) and is_mixed(armature):
            set_mixing(armature, (*ALONE[:3], mixing_of(armature)[3]))

    def _uncover(self, undo: ExitStack) -> bool:
        """Silence the layer and all above it. Returns whether the source plays in a strip of the user's."""
        armature = self.armature
        if not (self.options.as_layer or self.takes_layers_place):
            return False
        if layer := layer_of(armature):
            lift_layer(armature, layer, undo)
        if track := self.options.as_layer and track_under_polish(armature, self.asked):
            silence(armature, tracks_above(armature, track), {}, undo)
        return bool(track)

    def _takes_layers_place(self) -> bool:
        """A whole action replaces a layer that was made from the same source."""
        armature, layer = self.armature, layer_of(self.armature)
        if self.options.as_layer or not layer or not armature.animation_data.use_nla:
            return False
        with ExitStack() as undo:
            lift_layer(armature, layer, undo)
            same = has_origin(layer.action, _origin(armature, self.asked, self.options))
        if same and (is_polished(armature, layer) or any(curve.keyframe_points for curve in layer.strip.fcurves)):
            raise DelsartError(
                f"'{armature.name}' has your own keys on or above its emotion layer, which a whole action would leave "
                "out. Perform as a layer and then Flatten, or remove the layer first."
            )
        return same

    def _outlast(self, ends: tuple[float, float], beats: Sequence[Beat], undo: ExitStack) -> None:
        """Repeat a clip that is shorter than the frames, or say that it stands still."""
        armature, options, (first, last) = self.armature, self.options, ends
        reach = acting_frames(beats)[1] if options.repeat and options.frames is None and len(beats) > 1 else last
        if max(reach, self.frames[-1]) < last + 1 and self.frames[0] > first - 1:
            return
        self._play_under(undo)
        if options.repeat:
            self.cycle = cycle = _cycle(armature, first, last)
            if reach > last:
                self.frames = frames_to_bake(
                    None, (first, last + math.ceil((reach - last) / cycle.period) * cycle.period)
                )
            if max(last, self.frames[-1]) - min(first, self.frames[0]) >= MAX_FRAMES:
                raise DelsartError(f"The clip would repeat for more than the limit of {MAX_FRAMES:,} frames.")
            return
        first, last = playing_ends(armature) or ends
        cyclic = any(
            m.type == "CYCLES" and not m.mute for c in curves_of(armature).values() if plays(c) for m in c.modifiers
        )
        if not cyclic and (self.frames[0] <= first - 1 or self.frames[-1] >= last + 1):
            warn(
                f"The source moves only from frame {first:.6g} to {last:.6g}, and stands still on the other frames. "
                "Repeat the clip, or set a shorter range."
            )


def _check_goals(armature: bpy.types.Object, options: PerformOptions) -> None:
    """IK goals that are objects have actions of their own, which the armature's NLA and clock do not reach."""
    if not (options.as_layer or options.repeat or options.pace or options.stride):
        return
    for name in read_rigging(read_rig(armature)).layout.objects.values():
        what = f"'{armature.name}' has the object '{name}' as an IK goal"
        if options.as_layer:
            raise DelsartError(f"{what}, which a layer cannot hold. Perform as a whole action.")
        if options.stride or curves_of(bpy.data.objects[name]):
            raise DelsartError(f"{what}, whose keys would not keep step. Switch Repeat, Pace and Stride off.")


def _asked(armature: bpy.types.Object, source: object) -> bpy.types.Action | str | None:
    if isinstance(source, str) and source != WHAT_PLAYS:
        source = clip_named(armature, source)
    if not isinstance(source, bpy.types.Action | str | None):
        raise DelsartError(f'The source must be an action, its name, "{WHAT_PLAYS}" or None, not {shown(source)}.')
    if isinstance(source, bpy.types.Action):
        check_exists(source, "The source")
    return WHAT_PLAYS if (layer := layer_of(armature)) and source == layer.action else source


def _origin(armature: bpy.types.Object, asked: bpy.types.Action | str | None, options: PerformOptions) -> Origin:
    def over(under: bpy.types.Action | None) -> Origin:
        named_after = armature if options.on_the_spot or under is None else under
        name = options.name or named_after.name[:48] + USUAL_ENDING
        return Origin(name, under, slot_handle(armature, under), not options.on_the_spot, bool(options.name))

    if not isinstance(asked, bpy.types.Action):
        return over(source_of(active_action(armature)))
    # Given its own result, it starts again from the source rather than doubling the emotion.
    if asked in results_of(armature) and (original := source_of(asked)) and has_origin(asked, over(original)):
        return over(original)
    return over(asked)


def _ends(armature: bpy.types.Object, under: bpy.types.Action | None, with_nla: bool) -> tuple[float, float]:
    ends = [end for strip in playing_strips(armature) for end in (strip.frame_start, strip.frame_end)] * with_nla
    if under is not None:
        ends += playing_ends(armature, under) or ()
    if not ends:
        what = f"Nothing plays on '{armature.name}'" if with_nla or not under else f"'{under.name}' has no keys"
        raise DelsartError(f"{what}, so there is no motion to layer over. Choose another source, or act on the spot.")
    return min(ends), max(ends)


def _cycle(armature: bpy.types.Object, first: float, last: float) -> Cycle:
    """Of what plays."""
    frames = frames_to_bake(None, (first, last))
    seen = sample(read_rig(armature), frames)
    period = Motion.observed(seen.pose, Clock(frames / frame_rate(), frame_rate())).period
    if not period:
        warn("The source does not end as it began, so it jumps at each repeat.")
    start, end = transform(seen.to_world[[0, -1]], seen.pose.positions["hips"][[0, -1]])
    travels = length((end - start)[:2]) > _TRAVEL * length(seen.to_world[0, :3, 0])
    return Cycle(first, last, last - first + (period != len(frames) - 1), bool(travels))


def check_size(under: Sample, frames: Array, bones: bool) -> None:
    """Refuse frames on which the character, or with `bones` a bone that carries a limb, is scaled to nothing."""
    rigging, evaluation = under.control_map.rigging, under.evaluation
    sizes = {"The character": np.linalg.det(evaluation.world[:, :3, :3])}
    ends = [bone for joint, bone in rigging.joints.items() if joint.endswith(("head", "Hand", "Foot"))] * bones
    for bone in sorted({above for end in ends for above in rigging.above(end)}):
        sizes[f"The bone '{rigging.tree.names[bone]}'"] = evaluation.values[bone, :, COLUMNS["scale"]].prod(1)
    for what, size in sizes.items():
        if (gone := abs(size) < 1e-18).any():
            raise DelsartError(
                f"{what} has no size at frame {frames[gone.argmax()]:g}, so it cannot be posed there. "
                "Key its scale from a little above 0, or choose other frames."
            )


def frames_to_bake(asked: object, of_source: tuple[float, float] | None) -> Array:
    """Every whole frame, and the ends themselves: a clip from another frame rate loops between two frames."""
    ends = asked if asked is not None else of_source or scene_range()
    if not isinstance(ends, tuple | list) or len(ends) != 2:
        raise DelsartError(f"The frames must be a first and a last one, such as (1, 100), not {shown(asked)}.")
    first, last = (checked_number("A frame", end, -LAST_FRAME, LAST_FRAME) for end in ends)
    if last < first:
        raise DelsartError(f"The last frame, {last:g}, comes before the first, {first:g}. Swap them.")
    if last - first >= MAX_FRAMES:
        raise DelsartError(f"That is more than the limit of {MAX_FRAMES:,} frames. Perform a shorter range.")
    return whole_frames_between(first, last)


def acting_frames(beats: Sequence[Beat]) -> tuple[float, float]:
    """A range for acting beats on the spot, in which the last is held for a while."""
    hold = _SECONDS_HELD * frame_rate()
    return min(beats[0].frame, 1), math.ceil(beats[-1].frame + (beats[-1].transition or 0) + hold)
