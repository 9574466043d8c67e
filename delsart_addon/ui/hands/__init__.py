"""The Hands panel: bake and preview, takes, and the model."""

from ._preview import stop
from ._registration import register_hands, unregister_hands
from ._settings import settings_of

__all__ = ["register_hands", "settings_of", "stop", "unregister_hands"]
