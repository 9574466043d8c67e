"""Changing when an action plays and how far it travels: the scene's side of pace and stride."""

from ._retimed_play import retime_followers, retimed
from ._travel import Travel, placement_of, share_travel

__all__ = ["retime_followers", "retimed", "Travel", "placement_of", "share_travel"]
