"""The nine emotions and the scale of strength, shared by body and hands."""

from collections.abc import Sequence

from ._errors import DelsartError
from ._numbers import checked_number

# Saved files hold an emotion as its place in this tuple: never reorder it.
EMOTIONS = ("neutral", "happiness", "pride", "sadness", "fear", "anger", "contempt", "shame", "guilt")
FULL_STRENGTH = 5.0

_SYNONYMS = {
    "neutral": "normal",
    "happiness": "happy joy joyful",
    "pride": "proud",
    "sadness": "sad",
    "fear": "scared scary afraid fearful",
    "anger": "angry",
    "contempt": "contemptuous",
    "shame": "ashamed",
    "guilt": "guilty",
}
_BY_WORD = {word: emotion for emotion, words in _SYNONYMS.items() for word in (emotion, *words.split())}


def emotion_named(word: str) -> str | None:
    """The emotion that a word means, in any letter case, or None."""
    return _BY_WORD.get(word.strip().lower())


def checked_emotion(word: object) -> str:
    emotion = emotion_named(word) if isinstance(word, str) else None
    if emotion is None:
        raise DelsartError(f"Unknown emotion {word!r}. Choose one of: {', '.join(EMOTIONS)}.")
    return emotion


def checked_strength(strength: object) -> float:
    return checked_number("Strength", strength, 0, FULL_STRENGTH)


def checked_blend(blend: object) -> tuple[str, float]:
    if isinstance(blend, str) or not isinstance(blend, Sequence) or len(blend) != 2:
        raise DelsartError(f"A blend is an emotion and its share, such as ('fear', 0.3), not {blend!r}.")
    return checked_emotion(blend[0]), checked_number("A blend's share", blend[1], 0, 1)
