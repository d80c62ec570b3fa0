"""Finds the programs that tests have started, also those that have left their process group."""

import os
from collections.abc import Callable
from contextlib import suppress

import psutil

from mutator.wire.messages import PROCESS_VARIABLE


def marked(matches: Callable[[str], bool]) -> list[psutil.Process]:
    """The live processes that have inherited a value of our variable that matches."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.pid != os.getpid() and matches(process.environ().get(PROCESS_VARIABLE, "")):
                found.append(process)
    return found


def end_all(processes: list[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.kill()


def end_marked(prefix: str, grace: float) -> None:
    """End all the processes of a run, after some seconds in which they may end by themselves."""
    if grace:
        psutil.wait_procs(marked(lambda value: value.startswith(prefix)), grace)
    end_all(marked(lambda value: value.startswith(prefix)))
