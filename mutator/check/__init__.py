"""Property-based testing: say what must hold for all inputs, and get the smallest that fails.

To read the engine, follow `draws`, `generator`, `runs` and `checking`. They call on the folders:
`gen` has the generators, `search` picks the examples, `constants` reads the code under test, `body`
runs a property once, `shrink` simplifies a failure, and `under_pytest` makes a property a test.
"""

from . import gen
from .body.labels import assume, classify, collect, label
from .checking import check
from .generator import Gen
from .results import Exhausted, Failed, Flaky, Passed, Result
from .search.written import example
from .settings import settings
from .shrink.teaching import minimize, removals
from .under_pytest.for_all import for_all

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
    "example",
    "for_all",
    "gen",
    "label",
    "minimize",
    "removals",
    "settings",
]
