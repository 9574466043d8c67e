"""Busy hands: finding what they hold or rest on in a motion, and how firmly each frame keeps them there."""

from ._contact import HANDS, KINDS, Contact, checked_contacts, listed, overridden, parse_contacts
from ._finding import find_kinds
from ._fists import unclenched
from ._held_hands import ARM_MAKES_UP, HeldHands, hold_hands, reached_places

__all__ = [
    "ARM_MAKES_UP",
    "reached_places",
    "unclenched",
    "HANDS",
    "KINDS",
    "Contact",
    "HeldHands",
    "checked_contacts",
    "find_kinds",
    "hold_hands",
    "listed",
    "overridden",
    "parse_contacts",
]
