"""The `mutator` command. A subcommand imports its module when it runs, to keep `--help` quick."""

import signal

from mutator.cli.commands import commands
from mutator.cli.exit_status import exit_on_error


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with exit_on_error():
        commands(prog_name="mutator")
