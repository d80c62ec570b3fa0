"""Turns whatever ends a command early into a message and an exit status.

Python and click both exit with 1 on an error, and for Mutator 1 means that a gate failed.
"""

import sqlite3
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

import click

from mutator.errors import MutatorError, UntrustedError

INTERRUPTED = 130

_OUR_FAULT = "This is a fault in Mutator. Please report it, with the traceback above."


@contextmanager
def exit_on_error() -> Iterator[None]:
    try:
        yield
    except (SystemExit, click.ClickException, click.exceptions.Exit):
        raise
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except MutatorError as error:
        _exit(error.exit_status, str(error))
    except (OSError, sqlite3.OperationalError) as error:  # a full disk, most likely
        _exit(UntrustedError.exit_status, f"Stopped, since a file could not be used: {error}")
    except BaseException:  # a panic in a Rust extension is not an `Exception`
        _exit(UntrustedError.exit_status, traceback.format_exc() + _OUR_FAULT)


def _exit(status: int, message: str) -> NoReturn:
    """Print the message and exit. The status holds even if the message cannot be printed."""
    try:
        from mutator.cli.terminal import say

        say(message)
    finally:
        sys.exit(status)
