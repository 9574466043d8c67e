"""How beats are to be performed. The API, the panel, the commands and job files all fill in this one object."""

from collections.abc import Iterable
from dataclasses import dataclass

import bpy

from ..body.contacts import Contact, checked_contacts
from ..common import MAX_SEED, DelsartError, FilePath, checked_number, checked_whole, shown
from ..hands import HandModel
from ..skeleton import checked_parts

WHAT_PLAYS = "NLA"
OUTPUTS, KEYS = ("action", "layer"), ("all", "poses")
MOST_LIFE = 2.0


@dataclass(frozen=True, kw_only=True)
class PerformOptions:
    """See `api.perform`. Values that need no scene are checked here."""

    source: bpy.types.Action | str | None = None
    frames: tuple[float, float] | None = None
    parts: Iterable[str] | None = None
    style: FilePath = "delsarte"
    seed: int = 0
    loop: bool = False
    full_arms: bool = False
    hands: HandModel | None = None
    tolerance: float | None = None
    name: str | None = None
    repeat: bool = False
    output: str = "action"
    keys: str = "all"
    life: float = 1.0
    eyes: bool = False
    pace: float = 0.0
    stride: float = 0.0
    contacts: Iterable[Contact | str] | str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.hands, HandModel | None):
            raise DelsartError(f"The hands must be a hand model, as from fit_hands or load_hands, not {self.hands!r}.")
        for name, choices in (("output", OUTPUTS), ("keys", KEYS)):
            if (value := getattr(self, name)) not in choices:
                raise DelsartError(f"The {name} must be {' or '.join(map(repr, choices))}, not {shown(value)}.")
        if self.repeat and self.on_the_spot:
            raise DelsartError("There is no clip to repeat on the spot. Choose a source, or loop the performance.")
        checked = {
            "contacts": checked_contacts(self.contacts),
            "parts": checked_parts(self.parts),
            "life": checked_number("Life", self.life, 0, MOST_LIFE),
            "pace": checked_number("Pace", self.pace, 0, 1),
            "stride": checked_number("Stride", self.stride, 0, 1),
            "seed": checked_whole("The seed", self.seed, 0, MAX_SEED),
            "tolerance": checked_number("The tolerance", self.tolerance, 0, 45) if self.tolerance else None,
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)
        if (self.pace or self.stride) and self.on_the_spot:
            raise DelsartError("Pace and stride change a source's motion. Choose a source, or set both to 0.")
        if (self.pace or self.stride) and self.as_layer:
            raise DelsartError("A layer cannot change pace or stride. Perform as a whole action, or set both to 0.")
        if self.stride and "legs" not in checked_parts(self.parts):
            raise DelsartError("Stride moves the legs. Include them in the parts, or set it to 0.")
        if self.contacts and self.on_the_spot:
            raise DelsartError("There are no contacts to keep on the spot. Choose a source, or leave them out.")

    @property
    def on_the_spot(self) -> bool:
        return self.source is None

    @property
    def as_layer(self) -> bool:
        return self.output == "layer"
