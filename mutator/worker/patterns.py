"""Compiles once, for all forks, the regular expressions that the unmutated run compiled."""

import re
import warnings
from collections.abc import Iterable
from typing import Any

Pattern = tuple[str | bytes, int]

_MOST = 400  # `re` keeps 512
_cache: dict[Any, Any] = getattr(re, "_cache", {})
_known: set[Any] = set()


def new_patterns() -> frozenset[Pattern]:
    """Since the last call."""
    new = _cache.keys() - _known
    _known.update(new)
    return frozenset(key[1:] for key in new if key[0] in (str, bytes))


def compile_patterns(patterns: Iterable[Pattern]) -> None:
    for pattern, flags in sorted(patterns, key=repr)[:_MOST]:
        try:
            with warnings.catch_warnings(action="error"):  # its warning must come when it is used
                re.compile(pattern, flags)
        except Warning:
            continue
