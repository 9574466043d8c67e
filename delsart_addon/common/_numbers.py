"""Checking a user's numbers."""

from ._errors import DelsartError


def checked_number(name: str, value: object, low: float, high: float) -> float:
    try:
        number = float(value)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        number = float("nan")
    if not low <= number <= high:
        raise DelsartError(f"{name} must be a number from {low:.10g} to {high:.10g}, not {value!r}.")
    return number


def checked_whole(name: str, value: object, low: int, high: int) -> int:
    number = checked_number(name, value, low, high)
    if not number.is_integer():
        raise DelsartError(f"{name} must be a whole number, not {value!r}.")
    return int(number)
