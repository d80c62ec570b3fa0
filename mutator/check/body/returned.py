"""Refuses a body that returns something other than nothing or a boolean.

Such a value is nearly always a check that would never fail, as in `return x > 0, "message"`.
"""

import ast
import inspect
import re
import reprlib
from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from types import FunctionType

from mutator.check.constants.literals import dotted
from mutator.check.constants.outlines import outline_of

_SEARCHES = {"match", "fullmatch", "search"}
_FOR_A_MATCH = "A failed match is None, which would pass. Write `... is not None`, or assert it."


class NotABoolean(TypeError):
    """The property is written wrongly. That is no counterexample, so it is not shrunk."""

    def __init__(self, returned: str, advice: str) -> None:
        super().__init__(returned, advice)

    def __str__(self) -> str:
        returned, advice = self.args
        return f"The property returned {returned}, but must return a boolean or nothing. {advice}"


def as_boolean(result: object) -> bool:
    kind = type(result)
    if kind is bool or (kind.__module__ == "numpy" and kind.__name__ in ("bool", "bool_")):
        return bool(result)
    if isinstance(result, tuple) and result:
        advice = "For a message, write `assert condition, message`. For several checks, use `and`."
    elif isinstance(result, re.Match):
        advice = _FOR_A_MATCH
    elif hasattr(kind, "all") and hasattr(result, "shape"):
        advice = "Write `return (...).all()`."
    elif isinstance(result, Iterator) or (isinstance(result, list) and result):
        advice = "To check every item, write `return all(...)`."
    else:
        advice = "Compare it with what it should be, or write `return bool(...)`."
    shown = "a generator" if inspect.isgenerator(result) else reprlib.repr(result)
    raise NotABoolean(shown, advice)


def refuse_returned_match(body: object) -> None:
    """Look for `return re.match(...)` in the source, since one that never matches looks passed."""
    if isinstance(getattr(body, "__self__", None), re.Pattern):
        raise NotABoolean("the result of a regular expression", _FOR_A_MATCH)
    if not isinstance(body, FunctionType) or _SEARCHES.isdisjoint(body.__code__.co_names):
        return
    outline = outline_of(body.__code__.co_filename, body.__code__)
    for function in outline.functions(body.__code__) if outline else ():
        for returned in _returned(function):
            if isinstance(returned, ast.Call) and _is_search(returned.func, body):
                raise NotABoolean(f"`{ast.unparse(returned)}`", _FOR_A_MATCH)


def _returned(function: ast.AST) -> Iterator[ast.expr | None]:
    if isinstance(function, ast.Lambda):
        yield function.body
        return
    for part in ast.iter_child_nodes(function):
        if isinstance(part, ast.Return):
            yield part.value
        elif not isinstance(part, ast.FunctionDef | ast.AsyncFunctionDef | ast.expr):
            yield from _returned(part)


def _is_search(called: ast.expr, body: FunctionType) -> bool:
    def value_of(node: ast.expr) -> object:
        with suppress(LookupError, AttributeError, ValueError):
            first, *rest = dotted(node)
            variables = body.__globals__ | dict(inspect.getclosurevars(body).nonlocals)
            return reduce(inspect.getattr_static, rest, variables[first])
        return None

    match called:
        case ast.Attribute(ast.Call(inner), name) if name in _SEARCHES:
            return value_of(inner) is re.compile
        case ast.Attribute(owner, name) if isinstance(value_of(owner), re.Pattern):
            return name in _SEARCHES
    return any(value_of(called) is getattr(re, name) for name in _SEARCHES)
