"""The errors that end a command with a message instead of a traceback."""


class MutatorError(Exception):
    """Its message names the file, the cause and the fix."""

    exit_status: int


class UsageError(MutatorError):
    """Wrong usage, config or input."""

    exit_status = 2


class UntrustedError(MutatorError):
    """No result that could be trusted is to be had."""

    exit_status = 3
