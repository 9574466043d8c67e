"""The gestures of a style."""

from ..body.style import load_style
from ..common import FilePath, checked_emotion

__all__ = ["gestures", "strokes"]


def gestures(emotion: str | None = None, *, style: FilePath = "delsarte") -> list[str]:
    """The names of the held gestures that suit an emotion, or of all of them. Any may be named with any emotion."""
    loaded = load_style(style)
    if emotion is None:
        return [name for name, gesture in loaded.gestures.items() if not gesture.timing]
    return list(loaded.emotions[checked_emotion(emotion)].gestures)


def strokes(*, style: FilePath = "delsarte") -> list[str]:
    """The names of the gestures that are made and let go, such as a nod."""
    return [name for name, gesture in load_style(style).gestures.items() if gesture.timing]
