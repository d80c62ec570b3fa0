"""All the generators. Those that Hypothesis also has go by the same names."""

from mutator.check.generator import Gen

from .combinators import (
    Draw,
    composite,
    frequency,
    just,
    none,
    one_of,
    permutations,
    sampled_from,
    tuples,
)
from .containers import binary, dictionaries, frozensets, lists, sets, text
from .from_types import builds, from_type
from .interactive import Data, data, functions
from .recursion import deferred, recursive, sized
from .scalars import below, booleans, characters, floats, integers

__all__ = [
    "Data",
    "Draw",
    "Gen",
    "below",
    "binary",
    "booleans",
    "builds",
    "characters",
    "composite",
    "data",
    "deferred",
    "dictionaries",
    "floats",
    "frequency",
    "from_type",
    "frozensets",
    "functions",
    "integers",
    "just",
    "lists",
    "none",
    "one_of",
    "permutations",
    "recursive",
    "sampled_from",
    "sets",
    "sized",
    "text",
    "tuples",
]
