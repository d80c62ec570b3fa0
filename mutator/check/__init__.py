"""Property-based testing: say what must hold for all inputs, and get the smallest that breaks it.

To read the engine, follow `source`, `generator`, `runs`, `checking` and `shrink`.
"""

from . import gen
from .checking import check
from .decorator import for_all
from .generator import Gen
from .notes import assume, classify, collect, label
from .options import settings
from .results import Exhausted, Failed, Flaky, Passed, Result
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
