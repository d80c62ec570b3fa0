"""Spares Hypothesis from building again the parts of an example that no mutant can change.

In `lists(integers()).map(build_tree)`, only `build_tree` may be mutated. The list costs far more
to draw, so it is kept with the example and handed back as long as its strategy is the same.
"""

import dis
import pickle
from contextlib import suppress
from random import Random
from types import CodeType, FunctionType
from typing import Any, NamedTuple
from zlib import crc32

from hypothesis.internal.conjecture.data import ConjectureData
from hypothesis.internal.intervalsets import IntervalSet
from hypothesis.strategies import SearchStrategy
from hypothesis.strategies._internal.lazy import unwrap_strategies

# The strategies whose fields are all that decides what they draw, with those fields.
_FIELDS = {
    "BooleansStrategy": (),
    "BytesStrategy": ("min_size", "max_size"),
    "FilteredStrategy": ("filtered_strategy", "flat_conditions"),
    "FloatStrategy": ("min_value", "max_value", "allow_nan", "smallest_nonzero_magnitude"),
    "IntegersStrategy": ("start", "end"),
    "JustStrategy": ("elements", "_transformations"),
    "ListStrategy": ("element_strategy", "min_size", "max_size"),
    "MappedStrategy": ("mapped_strategy", "pack"),
    "NanStrategy": (),
    "OneCharStringStrategy": ("intervals",),
    "OneOfStrategy": ("original_strategies",),
    "SampledFromStrategy": ("elements", "_transformations"),
    "TextStrategy": ("element_strategy", "min_size", "max_size"),
    "TupleStrategy": ("element_strategies",),
    "UniqueListStrategy": ("element_strategy", "min_size", "max_size", "keys", "tuple_suffixes"),
    "UniqueSampledListStrategy": (
        "element_strategy",
        "min_size",
        "max_size",
        "keys",
        "tuple_suffixes",
    ),
}
_SCALARS = (type(None), bool, int, float, str, bytes, range)
_PURE_BUILTINS = {
    each.__name__: each
    for each in (
        *(abs, all, any, bool, bytes, chr, dict, float, frozenset, int, isinstance, len, list),
        *(max, min, ord, range, round, set, sorted, str, sum, tuple),
    )
}
_REACHES_OUT = ("IMPORT_", "STORE_ATTR", "STORE_GLOBAL", "DELETE_", "LOAD_NAME")
_MOST_REMEMBERED = 10_000

_recipes: dict[int, tuple[object, int | None]] = {}  # by id, with the strategy to keep that id


class Part(NamedTuple):
    recipe: int
    choices: int
    length: int
    shape: int
    pickled: bytes


class Parts(NamedTuple):
    choices: Any
    by_place: dict[tuple[int, int], Part]  # by its first choice and its depth


class _Replaying(ConjectureData):
    """Choices that have run out are followed by seeded ones."""

    def __init__(self, parts: Parts) -> None:
        super().__init__(random=Random(0), prefix=parts.choices)
        self.by_place = parts.by_place


class Noting(_Replaying):
    _is_inside = False

    def draw(self, strategy: Any, *args: Any, **kwargs: Any) -> Any:
        if self._is_inside or (recipe := _recipe(strategy)) is None:
            return super().draw(strategy, *args, **kwargs)
        place, length, count = (self.index, self.depth), self.length, len(self.nodes)
        self._is_inside = True
        try:
            value = super().draw(strategy, *args, **kwargs)
        finally:
            self._is_inside = False
        if self.index > place[0]:
            choices, length = self.index - place[0], self.length - length
            shape = shape_of(self.nodes[count:])
            with suppress(Exception):  # a `map` may give what cannot be pickled
                self.by_place[place] = Part(recipe, choices, length, shape, pickle.dumps(value))
        return value


class Reusing(_Replaying):
    reused_shape = 0

    def draw(self, strategy: Any, *args: Any, **kwargs: Any) -> Any:
        part = self.by_place.get((self.index, self.depth))
        if part is None or part.recipe != _recipe(strategy):
            return super().draw(strategy, *args, **kwargs)
        self.index += part.choices
        self.length += part.length
        self.reused_shape += part.shape
        return pickle.loads(part.pickled)


def shape_of(nodes: Any) -> int:
    """A digest of the bounds of these choices. Those of two runs of choices add up."""
    return sum(crc32(repr(node.constraints).encode(errors="replace")) for node in nodes)


def recipe_of_all(strategies: dict[str, object]) -> int | None:
    """Equal for two sets of arguments that are drawn alike. None if there is no telling."""
    recipes = {name: _recipe(strategy) for name, strategy in strategies.items()}
    return None if None in recipes.values() else hash(repr(recipes))


def _recipe(strategy: object) -> int | None:
    """Equal for two strategies that make the same values of the same choices."""
    if id(strategy) not in _recipes:
        if len(_recipes) > _MOST_REMEMBERED:
            _recipes.clear()
        try:
            _recipes[id(strategy)] = strategy, hash(repr(_spelled_out(strategy)))
        except (KeyError, AttributeError, RecursionError):
            _recipes[id(strategy)] = strategy, None
    return _recipes[id(strategy)][1]


def _spelled_out(part: Any) -> object:
    """It raises KeyError at anything that is not plain data."""
    if type(part) in _SCALARS:
        return part
    if type(part) in (list, tuple):
        return type(part)(map(_spelled_out, part))
    if type(part) is IntervalSet:
        return part.intervals
    if any(part is each for each in _PURE_BUILTINS.values()):
        return part
    if type(part) is FunctionType and not (part.__closure__ or part.__kwdefaults__):
        if any(type(default) not in _SCALARS for default in part.__defaults__ or ()):
            raise KeyError(part)
        return part.__defaults__, _self_contained(part.__code__, part.__globals__)
    if not isinstance(part, SearchStrategy) or type(part).__name__ == "DeferredStrategy":
        raise KeyError(part)
    plain = unwrap_strategies(part)  # type: ignore[no-untyped-call]
    name = type(plain).__name__
    return {name: [_spelled_out(getattr(plain, field)) for field in _FIELDS[name]]}


def _self_contained(code: CodeType, namespace: dict[str, object]) -> object:
    """It raises KeyError if the code uses more than its arguments. A source's has used a probe."""
    for step in dis.get_instructions(code):
        name = step.argval
        is_global = step.opname == "LOAD_GLOBAL" and (
            name in namespace or name not in _PURE_BUILTINS
        )
        if is_global or step.opname.startswith(_REACHES_OUT):
            raise KeyError(name)
    constants = [
        _self_contained(c, namespace) if type(c) is CodeType else c for c in code.co_consts
    ]
    return code.co_code, code.co_names, constants
