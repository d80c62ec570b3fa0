"""The `mutator` command. Each subcommand imports its own work, so that `--help` is quick."""

import signal
import sqlite3
import sys

from mutator.cli.commands import commands
from mutator.errors import MutatorError, UntrustedError


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        commands(prog_name="mutator")
    except MutatorError as error:
        _fail(error)
    except (OSError, sqlite3.OperationalError) as error:  # a full disk, most likely
        _fail(UntrustedError(f"Stopped, since a file could not be used: {error}"))


def _fail(error: MutatorError) -> None:
    from mutator.cli.terminal import say

    say(str(error))
    sys.exit(error.exit_status)
