"""What a property's body says about its run: `assume`, `classify`, `collect` and `label`."""

from __future__ import annotations

from types import TracebackType
from typing import Literal

from .draws import Discarded

_classes: list[str] = []
_labels: list[label] = []
# Where a body is when it fails is known only on the way out of the `with` block.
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
    """Name a part of the body: a `with` block, or all from a plain call to the next one."""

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
    """The labels around the place that raised `error`, or, for None, that returned False."""
    return _left[0][1] if _left and _left[0][0] is error else _open_labels()


def forget_labels() -> None:
    if _labels or _left:
        _labels.clear()
        _left.clear()


class separate_labels:
    """Keeps the notes of a `check` apart from those of a property that calls it."""

    def __enter__(self) -> None:
        self.outer = take_classes(), _labels.copy()

    def __exit__(self, *exception: object) -> None:
        forget_labels()
        _classes[:], _labels[:] = self.outer
