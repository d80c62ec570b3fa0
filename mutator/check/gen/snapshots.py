"""Copies a value, so that a property which changes it does not change what is reported."""

from copy import deepcopy
from typing import TypeVar

T = TypeVar("T")

_UNCHANGING = (int, float, str, bytes, bool, type(None))


def snapshot(value: T) -> T:
    """A deep copy, or the value itself if a copy would not equal it, as with a sentinel."""
    if type(value) in _UNCHANGING:
        return value
    try:
        copy = deepcopy(value)
        return copy if copy == value else value
    except Exception:
        return value
