"""Learning a style from an actor: measure what each emotion did to a neutral take, and match the layer to that."""

from ._learning import EmotionFit, learn
from ._take import BodyTake

__all__ = ["BodyTake", "EmotionFit", "learn"]
