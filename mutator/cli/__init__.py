"""The `mutator` command. A subcommand imports its module when it runs, to keep `--help` quick."""

import gc
import signal

from mutator.cli.commands import commands
from mutator.cli.exit_status import exit_on_error

_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # syntax trees and matrices are large, and stay


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    with exit_on_error():
        commands(prog_name="mutator")
