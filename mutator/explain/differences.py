"""Compares the calls that the original and a mutant made, leaving out noise. Runs nothing."""

import ast
import functools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from mutator.wire.scripts import RESULT
from mutator.wire.text import BUILD, OPAQUE
from mutator.wire.watching import Call

Calls = Mapping[int, Sequence[Call]]  # by property

_INDEX = re.compile(r"\[\d+\]")


class Difference(NamedTuple):
    original: Call
    mutant: Call
    paths: tuple[str, ...]  # expressions whose values differ; none if the calls ended differently


class Comparison(NamedTuple):
    calls: int
    differences: list[Difference]


def compare(original: Calls, mutant: Calls, again: Calls) -> Comparison:
    """Whatever differs between two runs of the original is noise: a time, an id, a random value."""
    noise: set[str] = set()
    for first, second in _pairs(original, again):
        if first != second:
            differing = _differing(_given(first), _given(second)) + _differing_after(first, second)
            noise.update(map(_general, differing))
            if first.ending != second.ending:
                noise.add(RESULT)

    def signal(paths: Iterable[str]) -> tuple[str, ...]:
        return tuple(path for path in paths if _general(path) not in noise)

    calls, differences = 0, []
    for ours, theirs in _pairs(original, mutant):
        if ours == theirs:
            calls += 1
        elif _same_shape(ours, theirs) and not signal(_differing(_given(ours), _given(theirs))):
            calls += 1
            if ours.ending != theirs.ending:
                differences += [] if RESULT in noise else [Difference(ours, theirs, ())]
            elif paths := signal(_differing_after(ours, theirs)):
                differences.append(Difference(ours, theirs, paths))
    return Comparison(calls, differences)


@functools.lru_cache(maxsize=4096)
def leaves(name: str, value: str) -> dict[str, str]:
    """The smallest parts of a written value, each under the expression that leads to it."""
    try:
        return dict(_leaves(name, ast.parse(value, mode="eval").body))
    except (SyntaxError, ValueError):
        return {name: value}


def after(call: Call) -> dict[str, str]:
    return {**dict(call.left), RESULT: call.value}


def _leaves(path: str, node: ast.expr) -> Iterator[tuple[str, str]]:
    if isinstance(node, ast.List | ast.Tuple):
        yield f"type({path})", type(node).__name__.lower()
        yield f"len({path})", str(len(node.elts))
        for index, part in enumerate(node.elts):
            yield from _leaves(f"{path}[{index}]", part)
    elif isinstance(node, ast.Dict):
        keys = [ast.unparse(key) for key in node.keys if key]
        yield f"list({path})", f"[{', '.join(keys)}]"
        for key, part in zip(keys, node.values, strict=True):
            yield from _leaves(f"{path}[{key}]", part)
    elif isinstance(node, ast.Call) and (node.keywords or ast.unparse(node.func) == BUILD):
        is_built = ast.unparse(node.func) == BUILD
        yield f"type({path})", ast.unparse(node.args[0] if is_built else node.func)
        yield from ((f"{path}.args", ast.unparse(part)) for part in node.args[is_built:])
        for keyword in node.keywords:
            yield from _leaves(f"{path}.{keyword.arg}", keyword.value)
    elif isinstance(node, ast.Call) and _wraps_a_container(node):
        yield from _leaves(path, node.args[0])
        yield f"type({path})", ast.unparse(node.func)
    else:
        yield path, ast.unparse(node)


def _wraps_a_container(node: ast.Call) -> bool:
    holds = bool(node.args) and isinstance(node.args[0], ast.List | ast.Tuple | ast.Dict)
    return holds and ast.unparse(node.func) != OPAQUE


def _pairs(first: Calls, second: Calls) -> Iterator[tuple[Call, Call]]:
    """The nth call of one example with the nth of the same example."""
    for prop, calls in first.items():
        theirs = dict(_numbered(second.get(prop, ())))
        yield from ((call, theirs[key]) for key, call in _numbered(calls) if key in theirs)


def _numbered(calls: Sequence[Call]) -> Iterator[tuple[object, Call]]:
    seen: Counter[object] = Counter()
    for call in calls:
        seen[call.example, call.callee] += 1
        yield (call.example, call.callee, seen[call.example, call.callee]), call


def _given(call: Call) -> dict[str, str]:
    return {name.strip("*="): value for name, value in call.arguments}


def _same_shape(first: Call, second: Call) -> bool:
    return _given(first).keys() == _given(second).keys()


def _differing_after(first: Call, second: Call) -> list[str]:
    return _differing(after(first), after(second))


def _differing(first: dict[str, str], second: dict[str, str]) -> list[str]:
    paths: list[str] = []
    for name in sorted(first.keys() & second.keys(), key=lambda name: (name != RESULT, name)):
        if first[name] != second[name]:
            ours, theirs = leaves(name, first[name]), leaves(name, second[name])
            paths += [path for path in ours if ours[path] != theirs.get(path)] or [name]
    return paths


def _general(path: str) -> str:
    """Noise in one element of a list is noise in all of them."""
    return _INDEX.sub("[]", path)
