"""Property-based testing: say what must hold for all inputs, and get the smallest that fails.

To read the engine, follow `draws`, `generator`, `runs`, `checking` and `shrink`. The generators are
in `gen`, and `under_pytest` runs a `for_all` test in a plain pytest run.
"""

from . import gen
from .checking import check
from .for_all import for_all
from .generator import Gen
from .labels import assume, classify, collect, label
from .results import Exhausted, Failed, Flaky, Passed, Result
from .settings import settings
from .teaching import minimize, removals

__all__ = [
    "Exhausted",
    "Failed",
    "Flaky",
    "Gen",
    "Passed",
    "Result",
    "assume",
    "check",
    "classify",
    "collect",
    "for_all",
    "gen",
    "label",
    "minimize",
    "removals",
    "settings",
]
