"""Runs a command as a user would, and takes its time and memory from outside."""

import os
import shlex
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil
from tabulate import tabulate

Command = Sequence[str | Path]

MEMORY_METHOD = (
    "Peak memory is the largest sum of proportional set sizes over the process tree, so pages "
    "that forks share count once. It is sampled every 20 ms at first and every 250 ms after 5 s."
)
# Each of these would make a run differ from the one that a user gets on a laptop.
_UNSET = ("CI", "PYTHONDONTWRITEBYTECODE", "PYTHONPATH", "PYTEST_ADDOPTS")


class Measured(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def environment(variables: Mapping[str, str] | None = None) -> dict[str, str]:
    return {k: v for k, v in os.environ.items() if k not in _UNSET} | dict(variables or {})


def measure(
    command: Command,
    folder: Path | None = None,
    *,
    variables: Mapping[str, str] | None = None,
    accept: Collection[int] = (0,),
    memory: bool = True,
) -> Measured:
    """An exit status that is not accepted ends the script: a failed run is no measurement."""
    samples, done = [0], threading.Event()
    with tempfile.TemporaryFile() as log:
        began = time.perf_counter()
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=environment(variables),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )

        def sample() -> None:
            while not done.wait(min(max((time.perf_counter() - began) / 20, 0.02), 0.25)):
                samples.append(_tree_bytes(process.pid))

        if memory:
            threading.Thread(target=sample, daemon=True).start()
        status = process.wait()
        seconds = time.perf_counter() - began
        done.set()
        log.seek(0)
        output = log.read().decode(errors="replace")
    if status not in accept:
        line = shlex.join(map(str, command))
        sys.exit(f"{output[-4000:]}\n`{line[:500]}` exited with {status} in {folder or '.'}")
    return Measured(seconds, max(samples) / 1e6, output)


def run(command: Command, folder: Path | None = None) -> str:
    return measure(command, folder, memory=False).output


def _tree_bytes(pid: int) -> int:
    total = 0
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.Error):
                usage = process.memory_full_info()
                total += getattr(usage, "pss", usage.rss)  # only Linux has the former
    return total


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(tabulate(rows, headers, "github", disable_numparse=True), end="\n\n", flush=True)


def say(progress: str) -> None:
    print(progress, file=sys.stderr, flush=True)
