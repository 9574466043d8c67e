"""Planning again only the stretch that an edit can reach, and finding the frames in it that have changed."""

from ._replanner import Replanned, Replanner

__all__ = ["Replanned", "Replanner"]
