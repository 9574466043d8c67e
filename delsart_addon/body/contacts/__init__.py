"""Busy hands: finding what they hold or rest on in a motion, and how firmly each frame keeps them there."""

from ._contact import HANDS, KINDS, Contact, checked_contacts, listed, overridden, parse_contacts
from ._finding import find_kinds
from ._fists import unclenched
from ._held_hands import HeldHands, hold_hands

__all__ = [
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
