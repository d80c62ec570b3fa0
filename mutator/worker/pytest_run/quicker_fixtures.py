"""Spares pytest two searches whose answers are known, and which can take longer than the tests."""

import unittest
from typing import Any

from _pytest import fixtures

_OF_TEST_CASE = frozenset(dir(unittest.TestCase))


def spare_searches() -> None:
    module: Any = fixtures
    names_of = module.getfuncargnames

    def argument_names(function: Any, *, name: str = "", **more: Any) -> Any:
        """pytest reads the signature of a new lambda of its own for each `request`."""
        is_request = name == "request" and function.__module__ == fixtures.__name__
        return () if is_request else names_of(function, name=name, **more)

    module.getfuncargnames, module.dir = argument_names, _possible_fixtures


def _possible_fixtures(holder: object) -> list[str]:
    """Its attributes, less the hundred that only `unittest.TestCase` itself defines."""
    kind = holder if isinstance(holder, type) else type(holder)
    if not issubclass(kind, unittest.TestCase):
        return dir(holder)
    others = (vars(each) for each in kind.__mro__ if each not in unittest.TestCase.__mro__)
    inherited = _OF_TEST_CASE.difference(vars(holder), *others)
    return [name for name in dir(holder) if name not in inherited]
