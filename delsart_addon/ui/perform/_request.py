"""What a character's settings ask to have performed. Whatever the panel hides is left out."""

from typing import Any

import bpy

from ... import api
from ...baking import WHAT_PLAYS, PerformOptions
from ..shared import style_of
from ._contact_settings import own_contacts
from ._settings import performance_settings


def requested(scene: Any, armature: bpy.types.Object) -> tuple[list[api.Beat], PerformOptions]:
    settings = performance_settings(armature)
    if settings.mode == "action" and settings.source is None:
        raise api.DelsartError("No source action is chosen. Pick one, or switch to On the Spot.")
    options = PerformOptions(
        source={"spot": None, "action": settings.source, "nla": WHAT_PLAYS}[settings.mode],
        frames=(settings.first, settings.last) if settings.use_frames else None,
        parts=settings.parts(),
        style=style_of(scene, armature),
        seed=settings.seed,
        loop=settings.loop,
        life=settings.life,
        eyes=settings.eyes,
        full_arms=settings.full_arms,
        contacts=None if settings.mode == "spot" else own_contacts(settings.contacts),
        tolerance=settings.tolerance if settings.keyed == "all" else None,
        repeat=settings.repeat and settings.mode != "spot",
        output=settings.output,
        name=settings.clip.strip() or None if settings.output == "action" else None,
        keys=settings.keyed,
        pace=settings.pace * settings.can_retime(),
        stride=settings.stride * settings.can_retime(),
    )
    return [item.beat() for item in settings.beats], options
