"""All that a performance is made from, in a form that can be compared and noted on its result.

Beats and options are taken whole, so one that is added to them counts without a word here.
"""

from collections.abc import Iterable, Mapping
from hashlib import sha256
from typing import Any

import bpy

from ...body.beats import Beat, checked_beats
from ...body.style import load_style, style_path
from ...scene.actions import amend_record, record_of
from ...scene.playback import frame_rate, scene_range
from ...scene.rig import stored_text
from ...scene.watch import animation_under, content_of, motion_of
from .. import PerformOptions, acting_frames, stored_digest

_PLANNED = ("style", "seed", "life", "full_arms", "hands")
"""The options that need no new reading of the source."""
_SIMPLE = (str, float, int)


class Recipe:
    """Its parts depend on what plays, so only those taken while the result is shown can be compared."""

    def __init__(self, armature: bpy.types.Object, beats: Iterable[Beat], options: PerformOptions) -> None:
        self.beats, self.options, self._motions = checked_beats(beats), options, dict[int, str]()
        self._keys = [self._plain(vars(beat), armature) for beat in self.beats]
        chosen = {name: value for name, value in vars(options).items() if name not in _PLANNED}
        lasts = acting_frames(self.beats) if options.repeat else scene_range() * options.on_the_spot
        self.watches = any(beat.target or beat.look for beat in self.beats)
        self.placement = _hash(motion_of(armature, armature))
        """Of the character, which matters only if it `watches` something."""
        load_style(options.style)  # It says what is wrong with a file.
        planned, output = [getattr(options, name) for name in _PLANNED[1:]], self._plain(chosen, armature)
        clock = frame_rate(), None if options.frames else lasts
        self.ground = _hash(output, clock, animation_under(armature), stored_text(armature))
        """Of the source and the output. If it changes, all is done anew."""
        self.manner = _hash(style_path(options.style).read_bytes(), planned, stored_digest(bpy.context.scene))
        """Of what bears on every frame's plan."""
        self.asked = _hash(output, self.manner, [key for key, _ in self._keys])
        """Of the beats and options alone, which are the same whatever is shown."""
        self.stamp = [
            _hash(self.asked, self.ground),
            _hash([motions for _, motions in self._keys], self.watches and self.placement),
        ]
        """Of everything: without the motion of the targets, and that motion."""

    def made(self, result: bpy.types.Action) -> bool | None:
        """None if the result does not say what it was made from."""
        stamp = record_of(result).get("recipe")
        return stamp and bool(stamp == self.stamp)

    def note_on(self, result: bpy.types.Action) -> None:
        amend_record(result, recipe=self.stamp)

    def beats_missing_from(self, other: "Recipe") -> list[Beat]:
        others = set(other._keys)
        return [beat for beat, key in zip(self.beats, self._keys, strict=True) if key not in others]

    def _plain(self, values: Mapping[str, Any], armature: bpy.types.Object) -> tuple[str, str]:
        """The values, and the motion of the objects among them."""
        plain, motions = {name: value for name, value in values.items() if value is not None}, ""
        for name, value in plain.items():
            if isinstance(value, _SIMPLE):
                continue
            if isinstance(value, set | frozenset):
                plain[name] = sorted(value)
            elif isinstance(value, bpy.types.Action):
                plain[name] = content_of(armature, value)
            elif isinstance(value, bpy.types.Object):
                if value.session_uid not in self._motions:
                    self._motions[value.session_uid] = _hash(motion_of(value, armature), bool(value.users_scene))
                plain[name], motions = value.type, motions + self._motions[value.session_uid]
        return repr(plain), motions


def _hash(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()[:16]
