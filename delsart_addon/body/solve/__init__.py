"""The passes that turn a plan into a pose, frame by frame."""

from ._passes import solve

__all__ = ["solve"]
