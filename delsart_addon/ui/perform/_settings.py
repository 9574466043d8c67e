"""The beats and options that a character keeps. Saved files hold these names and the enums' numbers."""

import secrets
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ... import api
from ..shared import OwnStyle, PartToggles
from ._beat_settings import KEPT, REDRAWN, SHARE, BeatSettings
from ._contact_settings import ContactSettings, show_found

PROPERTY = "delsart_performance"
_SOURCE = KEPT | {"update": lambda self, context: show_found(self, [])}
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


class PerformanceSettings(OwnStyle, PartToggles, bpy.types.PropertyGroup):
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
        life: float
        eyes: bool
        full_arms: bool
        tolerance: float
        repeat: bool
        output: str
        clip: str
        keyed: str
        pace: float
        stride: float
    else:
        beats: CollectionProperty(type=BeatSettings, override={"LIBRARY_OVERRIDABLE", "USE_INSERTION"})
        active: IntProperty(name="Beat", **REDRAWN)
        contacts: CollectionProperty(type=ContactSettings, override={"LIBRARY_OVERRIDABLE", "USE_INSERTION"})
        active_contact: IntProperty(name="Contact", **KEPT)
        mode: EnumProperty(name="Motion", items=_MODES, **_SOURCE)
        source: PointerProperty(name="Source", description="It is never edited", type=bpy.types.Action, **_SOURCE)
        use_frames: BoolProperty(name="Own Range", description="Otherwise the source's, or the scene's", **KEPT)
        first: IntProperty(name="First", default=1, **KEPT)
        last: IntProperty(name="Last", default=250, **KEPT)
        seed: IntProperty(name="Seed", description="Another choice of gestures, glances and fidgets", min=0, **KEPT)
        loop: BoolProperty(name="Loop", description="Make the last frame repeat the first", **KEPT)
        life: FloatProperty(
            name="Life",
            description="How much a held pose glances, shifts and fidgets. 0 is a still hold",
            default=1,
            **SHARE | {"max": 2},
        )
        eyes: BoolProperty(
            name="Eyes", description="Key the eye bones too. They lead the head, and stay on what it looks at", **KEPT
        )
        full_arms: BoolProperty(
            name="Pose the Arms", description="The arms leave their motion for the emotion's gestures", **KEPT
        )
        repeat: BoolProperty(
            name="Repeat", description="Play the source over and over, past the last beat or through the range", **KEPT
        )
        pace: FloatProperty(
            name="Pace",
            description="Retime the whole action. 0 keeps the source's timing, and 1 takes the emotion's",
            **SHARE,
        )
        stride: FloatProperty(
            name="Stride",
            description="Change step length and travel. 0 keeps the source's, and 1 takes the emotion's",
            **SHARE,
        )
        output: EnumProperty(name="Output", items=_OUTPUTS, **KEPT)
        clip: StringProperty(
            name="Name",
            description="Performing replaces the result of this name, and keeps the others. Empty goes by the source",
            maxlen=63,
            **KEPT,
        )
        keyed: EnumProperty(name="Keys", items=_KEYS, **KEPT)
        tolerance: FloatProperty(
            name="Reduce Keys", description="Degrees of error allowed. 0 keys every frame", min=0, max=45, **KEPT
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
        item.fill(beat)
        self.active = len(self.beats) - 1

    def remove(self, index: int) -> None:
        try:
            self.beats.remove(index)
        except TypeError as error:
            raise api.DelsartError("That beat comes from the linked file. Remove it there, or edit it here.") from error
        self.active = min(self.active, len(self.beats) - 1)


def performance_settings(armature: bpy.types.Object) -> PerformanceSettings:
    settings: PerformanceSettings = getattr(armature, PROPERTY)
    return settings
