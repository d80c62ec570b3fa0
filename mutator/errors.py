"""The errors that end a command with a message instead of a traceback."""

import difflib
from collections.abc import Iterable


class MutatorError(Exception):
    """Its message names the file, the cause and the fix."""

    exit_status: int


class UsageError(MutatorError):
    """Wrong usage, config or input."""

    exit_status = 2


class UntrustedError(MutatorError):
    """No result that could be trusted is to be had."""

    exit_status = 3


def suggestion(word: str, known: Iterable[str]) -> str:
    """A question such as " Did you mean `source`?", or "" if no known word is close."""
    close = difflib.get_close_matches(word, list(known), n=1)
    return f" Did you mean `{close[0]}`?" if close else ""
