"""Keeping a result up with its beats, by solving again only the frames that an edit reaches."""

from ._live_performance import LivePerformance, shown_result
from ._recipe import Recipe

__all__ = ["LivePerformance", "Recipe", "shown_result"]
