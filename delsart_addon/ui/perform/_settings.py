"""The beats and options that a character keeps. Saved files hold these names and the enums' numbers."""

import secrets
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ... import api
from ...common import FULL_STRENGTH, LAST_FRAME, MAX_FRAMES
from ...scene.sampling import find_target
from ..shared import EMOTION_ITEMS, PartToggles, aim_at_character, chosen_bone, redraw
from ._contact_settings import ContactSettings, show_found

PROPERTY = "delsart_performance"
_KEPT: dict[str, Any] = {"options": set(), "override": {"LIBRARY_OVERRIDABLE"}}
_REDRAWN = _KEPT | {"update": lambda self, context: redraw(context, "DOPESHEET_EDITOR")}
_SOURCE = _KEPT | {"update": lambda self, context: show_found(self, [])}
_SHARE = _KEPT | {"min": 0, "max": 1, "subtype": "FACTOR", "precision": 1}
_MODES = [
    ("spot", "On the Spot", "Stand and act the beats", 0),
    ("action", "Over an Action", "Keep the motion of one action, and change how it is carried", 1),
    ("nla", "Over the NLA", "Keep the motion of all that plays, and change how it is carried", 2),
]
_OUTPUTS = [
    ("action", "Action", "One whole action, which replaces the last", 0),
    ("layer", "Layer", "An NLA strip above the source. Your own keys go on top, and stay when you perform again", 1),
]
_KEYS = [
    ("all", "All Frames", "Key every frame, or as few as Reduce Keys allows", 0),
    ("poses", "Key Poses", "Key only poses and breakdowns. Over blocked animation, its own frames", 1),
]


class BeatSettings(bpy.types.PropertyGroup):
    if TYPE_CHECKING:
        frame: float
        emotion: str
        strength: float
        target: bpy.types.Object | None
        bone: str
        use_position: bool
        position: Any
        use_transition: bool
        transition: float
    else:
        frame: FloatProperty(
            name="Frame",
            description="Where the change starts",
            min=-LAST_FRAME,
            max=LAST_FRAME,
            step=100,
            precision=0,
            **_REDRAWN,
        )
        emotion: EnumProperty(name="Emotion", items=EMOTION_ITEMS, **_REDRAWN)
        strength: FloatProperty(name="Strength", min=0, max=FULL_STRENGTH, default=4, precision=1, **_REDRAWN)
        target: PointerProperty(
            name="Target",
            description="What the emotion is about",
            type=bpy.types.Object,
            update=aim_at_character,
            **_KEPT,
        )
        bone: StringProperty(name="Bone", description="Where to look. Empty means the target's head", **_KEPT)
        use_position: BoolProperty(name="Position", description="Aim at a place instead of an object", **_KEPT)
        position: FloatVectorProperty(name="Target", subtype="TRANSLATION", **_KEPT)
        use_transition: BoolProperty(name="Own Transition", description="Otherwise the emotion sets it", **_REDRAWN)
        transition: FloatProperty(
            name="Transition",
            description="The frames that the change takes",
            min=0,
            max=MAX_FRAMES,
            default=20,
            step=100,
            precision=0,
            **_REDRAWN,
        )

    def beat(self) -> api.Beat:
        target, bone = (tuple(self.position), None) if self.use_position else (self.target, chosen_bone(self))
        transition = self.transition if self.use_transition else None
        return api.Beat(self.frame, self.emotion, self.strength, target, transition, bone)


class PerformanceSettings(PartToggles, bpy.types.PropertyGroup):
    if TYPE_CHECKING:
        beats: Any
        contacts: Any
        active_contact: int
        active: int
        mode: str
        source: bpy.types.Action | None
        use_frames: bool
        first: int
        last: int
        seed: int
        loop: bool
        full_arms: bool
        tolerance: float
        repeat: bool
        output: str
        keyed: str
        pace: float
        stride: float
    else:
        beats: CollectionProperty(type=BeatSettings, override={"LIBRARY_OVERRIDABLE", "USE_INSERTION"})
        active: IntProperty(name="Beat", **_REDRAWN)
        contacts: CollectionProperty(type=ContactSettings, override={"LIBRARY_OVERRIDABLE", "USE_INSERTION"})
        active_contact: IntProperty(name="Contact", **_KEPT)
        mode: EnumProperty(name="Motion", items=_MODES, **_SOURCE)
        source: PointerProperty(name="Source", description="It is never edited", type=bpy.types.Action, **_SOURCE)
        use_frames: BoolProperty(name="Own Range", description="Otherwise the source's, or the scene's", **_KEPT)
        first: IntProperty(name="First", default=1, **_KEPT)
        last: IntProperty(name="Last", default=250, **_KEPT)
        seed: IntProperty(name="Seed", description="Chooses how held poses breathe and shift", min=0, **_KEPT)
        loop: BoolProperty(name="Loop", description="Make the last frame repeat the first", **_KEPT)
        full_arms: BoolProperty(
            name="Pose the Arms", description="The arms take the emotion's attitude, such as crossed", **_KEPT
        )
        repeat: BoolProperty(
            name="Repeat", description="Play the source over and over, past the last beat or through the range", **_KEPT
        )
        pace: FloatProperty(
            name="Pace",
            description="Retime the whole action. 0 keeps the source's timing, and 1 takes the emotion's",
            **_SHARE,
        )
        stride: FloatProperty(
            name="Stride",
            description="Change step length and travel. 0 keeps the source's, and 1 takes the emotion's",
            **_SHARE,
        )
        output: EnumProperty(name="Output", items=_OUTPUTS, **_KEPT)
        keyed: EnumProperty(name="Keys", items=_KEYS, **_KEPT)
        tolerance: FloatProperty(
            name="Reduce Keys", description="Degrees of error allowed. 0 keys every frame", min=0, max=45, **_KEPT
        )

    def can_retime(self) -> bool:
        """Otherwise Pace and Stride are hidden, and so ignored."""
        return self.mode != "spot" and self.output == "action"

    def active_beat(self) -> BeatSettings | None:
        return self.beats[self.active] if 0 <= self.active < len(self.beats) else None

    def add(self, beat: api.Beat) -> None:
        """The beat's target must have been found already, by `found`."""
        item = self.beats.add()
        item.name = secrets.token_hex(4)  # An override finds its own items again by name.
        item.frame, item.emotion, item.strength, item.bone = beat.frame, beat.emotion, beat.strength, beat.bone or ""
        if isinstance(beat.target, tuple):
            item.use_position, item.position = True, beat.target
        else:
            item.target = beat.target
        if beat.transition is not None:
            item.use_transition, item.transition = True, beat.transition
        self.active = len(self.beats) - 1

    def remove(self, index: int) -> None:
        try:
            self.beats.remove(index)
        except TypeError as error:
            raise api.DelsartError("That beat comes from the linked file. Remove it there, or edit it here.") from error
        self.active = min(self.active, len(self.beats) - 1)


def found(beat: api.Beat) -> api.Beat:
    """With its target as an object of this scene, or as three numbers."""
    if beat.target is None:
        return beat
    target: Any = find_target(beat.target, beat.bone)
    target = getattr(target, "id_data", None) or tuple(target)
    return api.Beat(beat.frame, beat.emotion, beat.strength, target, beat.transition, beat.bone)


def performance_settings(armature: bpy.types.Object) -> PerformanceSettings:
    settings: PerformanceSettings = getattr(armature, PROPERTY)
    return settings
