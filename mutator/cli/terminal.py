"""Results go to standard output; progress and messages go to standard error."""

import os
import shutil
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO, TypedDict

from mutator.progress import Progress, Silent, duration
from mutator.reports.escaping import log_safe, printable_lines

_PIPED_WIDTH = 100
_SECONDS_BETWEEN_LINES = 5


class Look(TypedDict):
    width: int
    color: bool


def look() -> Look:
    is_terminal = sys.stdout.isatty()
    return {
        "width": shutil.get_terminal_size().columns if is_terminal else _PIPED_WIDTH,
        "color": is_terminal
        and not os.environ.get("NO_COLOR")
        and os.environ.get("TERM") != "dumb",
    }


def emit(text: str) -> None:
    """Write a result to standard output.

    A pipe or a file gets UTF-8, with the text's own line endings.
    """
    encoding = sys.stdout.encoding if sys.stdout.isatty() else "utf-8"
    with _until_the_reader_leaves(sys.stdout):
        sys.stdout.buffer.write(text.encode(encoding, errors="backslashreplace"))
        sys.stdout.flush()


def say(message: str) -> None:
    with _until_the_reader_leaves(sys.stderr):
        print(log_safe("\n".join(printable_lines(message))), file=sys.stderr, flush=True)


@contextmanager
def _until_the_reader_leaves(stream: TextIO) -> Iterator[None]:
    """Discard further output once the pipe is closed, as `| head` closes it.

    The command then still finishes, and its exit status still says whether the gates were met.
    """
    try:
        yield
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


class _Lines:
    """Shows progress as a plain line every few seconds, which suits a log."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._phase, self._done, self._total = "Starting", 0, 0
        self._began = self._said = time.monotonic()

    def begin(self, phase: str, total: int) -> None:
        with self._lock:
            self._phase, self._done, self._total = phase, 0, total
            self._began = time.monotonic()
            self._report()

    def advance(self) -> None:
        with self._lock:
            self._done += 1
            if self._done == self._total:
                self._report()

    def say(self, message: str) -> None:
        say(message)

    def repeat_until(self, ended: threading.Event) -> None:
        """Report now and then, also while one step takes long."""
        while not ended.wait(_SECONDS_BETWEEN_LINES / 5):
            with self._lock:
                if time.monotonic() - self._said > _SECONDS_BETWEEN_LINES:
                    self._report()

    def _report(self) -> None:
        self._said = time.monotonic()
        done, total, seconds = self._done, self._total, self._said - self._began
        if 0 < done < total:
            left = f", about {duration(seconds / done * (total - done))} left"
        else:
            left = f", after {duration(seconds)}" if seconds > _SECONDS_BETWEEN_LINES else ""
        say(f"{self._phase}{f': {done:,} of {total:,}' if total else ''}{left}")


class _Bar:
    def __init__(self, bar: Any) -> None:
        self._bar = bar
        self._task = bar.add_task("Starting", total=None)

    def begin(self, phase: str, total: int) -> None:
        self._bar.reset(self._task, total=total, description=phase)

    def advance(self) -> None:
        self._bar.advance(self._task)

    def say(self, message: str) -> None:
        say(message)  # Rich redirects standard error to above the bar


@contextmanager
def progress(*, quiet: bool = False) -> Iterator[Progress]:
    if quiet:
        yield Silent()
        return
    if not sys.stderr.isatty():
        lines, ended = _Lines(), threading.Event()
        threading.Thread(target=lines.repeat_until, args=[ended], daemon=True).start()
        try:
            yield lines
        finally:
            ended.set()
        return
    from rich import progress as bars
    from rich.console import Console

    columns = ("{task.description}", bars.BarColumn(), bars.MofNCompleteColumn())
    with bars.Progress(
        *columns,
        bars.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=5,
    ) as bar:
        yield _Bar(bar)
