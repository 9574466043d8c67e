"""How the add-on refuses, and how it reports what it did differently from what was asked."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class DelsartError(Exception):
    """A refusal. Its text names the cause and the remedy."""


class DelsartWarning(UserWarning):
    """The work was done, with a repair or a compromise that the user should know of."""


_collected: ContextVar[list[str] | None] = ContextVar("delsart_warnings", default=None)


def warn(text: str) -> None:
    collected = _collected.get()
    if collected is None:
        warnings.warn(text, DelsartWarning, stacklevel=2)
    elif text not in collected:
        collected.append(text)


@contextmanager
def collect_warnings() -> Iterator[list[str]]:
    """Gather the warnings of a block as a list of texts, instead of raising `DelsartWarning`s."""
    collected: list[str] = []
    token = _collected.set(collected)
    try:
        yield collected
    finally:
        _collected.reset(token)
