"""The errors that end a command with a message instead of a traceback."""

import difflib
from collections.abc import Iterable


class MutatorError(Exception):
    """An error that the user can act on. Its message names the file, the cause and the fix."""

    exit_status: int


class UsageError(MutatorError):
    """The command line, the config or an input file is wrong."""

    exit_status = 2


class UntrustedError(MutatorError):
    """The command cannot give a result that can be trusted."""

    exit_status = 3


def suggestion(word: str, known: Iterable[str]) -> str:
    """A question such as " Did you mean `source`?", or "" if no known word is close."""
    close = difflib.get_close_matches(word, list(known), n=1)
    return f" Did you mean `{close[0]}`?" if close else ""
