"""Decides whether a pickled copy can stand in for arguments built from their draws."""

import enum
import io
import pickle
from types import BuiltinFunctionType, FunctionType
from typing import Any, NamedTuple

from mutator.worker.adapters.base import Arguments

# Sharing one of these between two examples says nothing about its identity mattering.
_VALUES = (str, bytes, tuple, frozenset, enum.Enum, type, FunctionType, BuiltinFunctionType)
_LARGEST = 1 << 20


class Copy(NamedTuple):
    pickled: bytes
    parts: dict[int, Any]  # the objects inside it that might be sentinels, kept alive, by id


def copy_of(arguments: Arguments) -> Copy | None:
    stream = io.BytesIO()
    pickler = pickle.Pickler(stream, pickle.HIGHEST_PROTOCOL)
    try:
        pickler.dump(arguments)
    except Exception:
        return None
    if stream.tell() > _LARGEST:
        return None
    memo = pickler.memo.copy().items()
    parts = {key: part for key, (_, part) in memo if not isinstance(part, _VALUES)}
    return Copy(stream.getvalue(), parts)


def stands_in(copy: Copy, rebuilt: Arguments) -> bool:
    """It equals a second build, and the two builds share no object that a test could tell apart."""
    if copy.parts.keys() & (again.parts.keys() if (again := copy_of(rebuilt)) else copy.parts):
        return False
    try:
        return bool(pickle.loads(copy.pickled) == rebuilt)
    except Exception:
        return False
