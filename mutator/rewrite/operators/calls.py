"""Operators on calls, their arguments, and the bounds of ranges and slices."""

import builtins
import re
from collections.abc import Iterator
from itertools import pairwise, takewhile

import libcst as cst

from mutator.rewrite.cst.precedence import Binding, binding, operand
from mutator.rewrite.cst.queries import excerpt, is_literal, is_name, last_name
from mutator.rewrite.cst.tree import Place
from mutator.rewrite.operators.base import (
    Change,
    became,
    drop_item,
    dropped,
    operator,
    replace,
    replace_token,
    replace_within,
)
from mutator.rewrite.operators.expressions import shifted_integer


def _both_ways(*pairs: str) -> dict[str, str]:
    one_way = dict(pair.split("/") for pair in pairs)
    return one_way | {right: left for left, right in one_way.items()}


# A bare name is swapped only for a builtin, since any other may not have been imported.
_FUNCTION_PAIRS = _both_ways("min/max", "any/all")
_METHOD_PAIRS = (
    _FUNCTION_PAIRS
    | _both_ways("lower/upper", "islower/isupper", "lstrip/rstrip", "ljust/rjust", "find/rfind")
    | _both_ways("startswith/endswith", "removeprefix/removesuffix", "partition/rpartition")
    | _both_ways("split/rsplit", "keys/values", "union/intersection", "issubset/issuperset")
    | _both_ways("floor/ceil", "sin/cos", "argmin/argmax", "minimum/maximum")
    | _both_ways("bisect_left/bisect_right", "nsmallest/nlargest", "takewhile/dropwhile")
    | {"rindex": "index", "popleft": "pop", "appendleft": "append", "deepcopy": "copy"}
    | {"fullmatch": "match"}
)
# These calls return the same kind of value as they get, so the code still runs without them.
_ADJUSTING_FUNCTIONS = {"abs", "copy", "deepcopy", "reversed", "round", "sorted"}
_ADJUSTING_METHODS = {"capitalize", "casefold", "copy", "replace", "strip", "title"}
# Swapping their arguments changes nothing, or only raises a TypeError.
_NOT_WORTH_SWAPPING = {"min", "max", "gcd", "lcm", "hypot", "cast", "super", "map", "filter"} | {
    *("isinstance", "issubclass", "getattr", "hasattr", "setattr", "delattr", "enumerate"),
}
# How many positional arguments these need. Dropping a needed one only raises a TypeError.
_NEEDED_ARGUMENTS = {
    **dict.fromkeys(["pop", "strip", "lstrip", "rstrip", "split", "rsplit"], 0),
    **dict.fromkeys(["get", "next", "round", "enumerate", "sum", "int", "range"], 1),
    **dict.fromkeys(["find", "rfind", "index", "startswith", "endswith", "setdefault"], 1),
    **dict.fromkeys(["getattr", "replace", "min", "max", "pow", "reduce"], 2),
}


def _positional(call: cst.Call, place: Place) -> list[Place]:
    """The arguments before the first keyword or star."""
    plain = takewhile(lambda arg: not arg.keyword and not arg.star, call.args)
    return [place[arg.value] for arg in plain]


def _argument_spans(call: cst.Call, place: Place) -> list[tuple[int, int]]:
    return [(place[arg].start, place[arg.value].end) for arg in call.args]


def _drop_argument(place: Place, spans: list[tuple[int, int]], index: int) -> Change:
    if len(spans) > 1:
        return drop_item(place, spans, index)
    (start, end), (_, call_end) = spans[0], place.bare_span
    last = place.tree.previous_token_end[call_end - 1]  # past a trailing comma
    return Change(start, last, "", dropped(place.tree.source.text[start:end]), place)


@operator(
    "pair",
    cst.Call,
    examples={
        "min(a)": ["max(a)"],
        "all(a)": ["any(a)"],
        "a.startswith(b)": ["a.endswith(b)"],
        "a.split(b, c)": ["a.rsplit(b, c)"],
        "a.split(b)": [],
    },
)
def pair(node: cst.Call, place: Place) -> Iterator[Change]:
    callee, name = node.func, last_name(node.func)
    limited = len(node.args) > 1 or any(arg.keyword for arg in node.args)
    if name in ("split", "rsplit") and not limited:
        return  # without a limit, both directions give the same parts
    if isinstance(callee, cst.Attribute) and name in _METHOD_PAIRS:
        yield replace_token(place, callee.attr, _METHOD_PAIRS[name])
    elif name in _FUNCTION_PAIRS:
        yield replace_token(place, callee, _FUNCTION_PAIRS[name])


@operator(
    "unwrap",
    cst.Call,
    examples={
        "abs(a - b) * c": ["(a - b) * c"],
        "a = sorted(b, key=c)": ["a = b"],
        "a = b.strip()": ["a = b"],
        "a = dataclasses.replace(b, c=d)": ["a = b"],
        "shutil.copy(a, b)": [],
    },
)
def unwrap(node: cst.Call, place: Place) -> Iterator[Change]:
    name, arguments = last_name(node.func), _positional(node, place)
    if isinstance(place.parent.node, cst.Expr):
        return  # its value is not used, so this would only drop the statement
    copies_record = name == "replace" and len(arguments) == 1  # as `dataclasses.replace` does
    if (name in _ADJUSTING_FUNCTIONS and arguments) or copies_record:
        inner = arguments[0]
        # Line breaks that the call's parentheses allowed need new ones.
        has = Binding.NONE if "\n" in inner.text else binding(inner)
        yield replace_within(place, inner.text, has)
    elif name in _ADJUSTING_METHODS and isinstance(node.func, cst.Attribute):
        start, end = place[node.func.value].end, place.bare_span[1]
        if not node.func.lpar:
            yield Change(start, end, "", dropped(place.tree.source.text[start:end]), place)


@operator(
    "keyword",
    cst.Call,
    examples={"f(a, b=c, d=e)": ["f(a, d=e)", "f(a, b=c)"], "f(a=b,)": ["f()"], "f(**a)": ["f()"]},
)
def keyword(node: cst.Call, place: Place) -> Iterator[Change]:
    spans = _argument_spans(node, place)
    for index, arg in enumerate(node.args):
        if arg.keyword or arg.star == "**":
            yield _drop_argument(place, spans, index)


@operator(
    "swap",
    cst.Call,
    examples={"f(a, b, c)": ["f(b, a, c)"], "f(a, a, b)": ["f(a, b, a)"], "max(a, b)": []},
)
def swap(node: cst.Call, place: Place) -> Iterator[Change]:
    if last_name(node.func) in _NOT_WORTH_SWAPPING:
        return
    arguments = _positional(node, place)
    for left, right in pairwise(arguments):
        if left.bare_text != right.bare_text:
            text = right.text + place.tree.source.text[left.end : right.start] + left.text
            about = f"`{excerpt(left.text)}` and `{excerpt(right.text)}` were swapped"
            yield Change(left.start, right.end, text, about, place)
            return


@operator(
    "argument",
    cst.Call,
    examples={
        "a.get(b, c)": ["a.get(b)"],
        "a.append(b)": ["a.append(None)"],
        "len(a)": [],
        "f(a, b)": [],
    },
)
def argument(node: cst.Call, place: Place) -> Iterator[Change]:
    name, arguments = last_name(node.func), _positional(node, place)
    if len(arguments) > _NEEDED_ARGUMENTS.get(name, len(arguments)):
        yield _drop_argument(place, _argument_spans(node, place), len(arguments) - 1)
    elif len(arguments) == 1 and isinstance(arguments[0].node, cst.Name | cst.Attribute):
        # Other arguments have mutants of their own, and a builtin would only raise.
        builtin = isinstance(node.func, cst.Name) and hasattr(builtins, name)
        if not builtin and not is_literal(arguments[0].node):
            yield replace(arguments[0], "None")


@operator(
    "bound",
    cst.Call,
    cst.Slice,
    examples={
        "range(a)": ["range(1, a)", "range(a - 1)", "range(a + 1)"],
        "range(a, b)": ["range(a + 1, b)", "range(a, b - 1)", "range(a, b + 1)"],
        "a[b:]": ["a[b + 1:]", "a[b:-1]"],
        "a[:b or c]": ["a[1:b or c]", "a[:(b or c) - 1]", "a[:(b or c) + 1]"],
        "a[2:]": ["a[3:]", "a[2:-1]"],
        "a[:-1]": ["a[1:-1]", "a[:-2]", "a[:0]"],
    },
)
def bound(node: cst.Call | cst.Slice, place: Place) -> Iterator[Change]:
    if isinstance(node, cst.Slice):
        yield from _slice_bounds(node, place)
    elif is_name(node.func, "range") and (arguments := _positional(node, place)):
        if len(arguments) > 1:
            yield from _shifted(arguments[0], +1)
            yield from _shifted(arguments[1], -1, +1)
        elif len(node.args) == 1:
            start = arguments[0].start
            yield Change(start, start, "1, ", "the range starts at 1", place)
            yield from _shifted(arguments[0], -1, +1)


def _slice_bounds(node: cst.Slice, place: Place) -> Iterator[Change]:
    colon = place[node.first_colon]
    site = place.parent.parent  # a slice is no expression of its own
    if node.lower:
        yield from _shifted(place[node.lower], +1)
    else:
        yield Change(colon.start, colon.start, "1", "the slice starts at 1", site)
    if node.upper:
        yield from _shifted(place[node.upper], -1, +1)
    elif not node.step:
        yield Change(colon.end, colon.end, "-1", "the slice stops at -1", site)


def _shifted(place: Place, *steps: int) -> Iterator[Change]:
    for step in steps:
        if isinstance(place.node, cst.Integer):
            yield shifted_integer(place.node, place, step)
        elif re.fullmatch("-[0-9]+", place.text):
            yield replace(place, str(int(place.text) + step))
        elif not is_name(place.node, "None"):
            text = f"{operand(place, Binding.SUM)} {'+' if step > 0 else '-'} 1"
            yield Change(place.start, place.end, text, became(place.text, text), place)


OPERATORS = (bound, pair, unwrap, keyword, swap, argument)
