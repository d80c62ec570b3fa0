"""What a worker can be asked to watch while it replays a test, and what it then reports."""

from typing import Literal, NamedTuple

PRODUCED = "__mutator_produced__"  # a builtin that takes a point's number and its value
VALUE = "\0"  # stands for the value in a `Sabotage`


class Trace(NamedTuple):
    """Write down each call of a function. Gives `Traced`."""

    file: str
    function: str
    names: tuple[str, ...]  # the globals that it might change


class Call(NamedTuple):
    """Each value is written as an expression."""

    example: tuple[int, int]
    callee: str  # "module:qualified.name"
    arguments: tuple[tuple[str, str], ...]  # pairs of "x", "*x", "x=" or "**x" and a value
    ending: Literal["returned", "raised", "yielded"]
    value: str
    left: tuple[tuple[str, str], ...]  # the arguments and globals as they were after it


class Traced(NamedTuple):
    calls: tuple[Call, ...] = ()


class Observe(NamedTuple):
    """See the values that pass through `PRODUCED`, and read the test's checks. Gives `Observed`."""


class Sabotage(NamedTuple):
    """Code that makes a slightly wrong value of the same type."""

    code: str
    is_statement: bool = False  # it changes the value in place


class Observed(NamedTuple):
    sabotages: dict[int, list[Sabotage]]  # by point, the plainest first
    cannot_fail: str  # a certain reason, or nothing
    signs: tuple[str, ...]  # that its checks are idle


class Sabotaging(NamedTuple):
    """Change each value that passes through `PRODUCED` at one point. Gives `Sabotaged`."""

    point: int
    sabotage: Sabotage


class Sabotaged(NamedTuple):
    values: int
