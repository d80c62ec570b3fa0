"""What a property's body says about its run: `assume`, `classify`, `collect` and `label`."""

from __future__ import annotations

from types import TracebackType
from typing import Literal

from mutator.check.draws import Discarded

_classes: list[str] = []
_labels: list[label] = []
# The error that last left a `with label` block, and the labels that were open then. They are saved
# because the blocks have closed by the time the failure is reported.
_left: list[tuple[BaseException | None, tuple[str, ...]]] = []


def assume(condition: object) -> Literal[True]:
    """Discard this run unless the condition holds."""
    if not condition:
        raise Discarded("assume: the condition does not hold.")
    return True


def classify(condition: object, name: str) -> None:
    """Count this run under `name` if the condition holds."""
    if not isinstance(name, str):
        raise TypeError(f"classify: name={name!r} must be a string; the condition comes first.")
    if condition:
        _classes.append(name)


def collect(value: object) -> None:
    """Count this run under the value."""
    _classes.append(str(value))


def take_classes() -> list[str]:
    """The names given to `classify` and `collect` since the last call, each once."""
    if not _classes:
        return []
    taken = list(dict.fromkeys(_classes))
    _classes.clear()
    return taken


class label:
    """Name a part of a property's body, so that a failure says which part it was in.

    As a `with` block it names that block. As a plain call it names all up to the next call.
    """

    def __init__(self, name: str) -> None:
        self.name = str(name)
        self.is_block = False
        self.replaced = _labels.pop() if _labels and not _labels[-1].is_block else None
        _labels.append(self)
        _left.clear()

    def __enter__(self) -> None:
        self.is_block = True
        if self.replaced is not None:
            _labels.insert(-1, self.replaced)

    def __exit__(
        self, kind: object, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        if not _left or _left[0][0] is not error:
            _left[:] = [(error, _open_labels())]
        if self in _labels:
            del _labels[_labels.index(self) :]


def _open_labels() -> tuple[str, ...]:
    return tuple(part.name for part in _labels)


def labels_of(error: BaseException | None) -> tuple[str, ...]:
    """The labels that were open where `error` was raised. Pass None for a returned False."""
    return _left[0][1] if _left and _left[0][0] is error else _open_labels()


def forget_labels() -> None:
    if _labels or _left:
        _labels.clear()
        _left.clear()


class separate_labels:
    """Keeps a nested `check`'s labels and classes apart from those of the calling property."""

    def __enter__(self) -> None:
        self.outer = take_classes(), _labels.copy()

    def __exit__(self, *exception: object) -> None:
        forget_labels()
        _classes[:], _labels[:] = self.outer
