"""Runs plain pytest on a copy of the project, with a diff applied."""

import json
import pickle
import signal
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from ..measuring import environment
from .project import Project, log_of

# "failed" is a failed check, and "raised" any other exception.
How = Literal["passed", "failed", "raised", "hung", "died", "skipped", "discarded", "missing"]


class Job(NamedTuple):
    seconds: float  # of CPU time
    counterexample: dict[str, str]
    examples: list[bytes]


class Ending(NamedTuple):
    how: How
    basis: str = "outcome"  # or what a property ran on
    seconds: float = 0.0


class Ran(NamedTuple):
    endings: dict[str, Ending]
    collection_failed: bool
    output: str


class DoesNotApply(Exception):
    """git refused the diff."""


def run_plain(project: Project, diff: str | None, jobs: Mapping[str, Job]) -> Ran:
    with project.copy() as copy:
        if diff is not None:
            _apply(diff, copy)
        first = latest = _run_once(project, copy, jobs)
        endings = dict(first.endings)
        # A test that hangs or dies takes the process with it, so the rest need another.
        while any(ending.how in ("hung", "died") for ending in latest.endings.values()):
            if not (left := {test: job for test, job in jobs.items() if test not in endings}):
                break
            latest = _run_once(project, copy, left)
            endings |= latest.endings
    return first._replace(endings={test: endings.get(test, Ending("missing")) for test in jobs})


def _apply(diff: str, copy: Path) -> None:
    applied = subprocess.run(["git", "apply"], input=diff.encode(), cwd=copy, capture_output=True)
    if applied.returncode:
        raise DoesNotApply(" ".join(applied.stderr.decode(errors="replace").split()))


def _run_once(project: Project, copy: Path, jobs: Mapping[str, Job]) -> Ran:
    jobs_file, log = copy.parent / "audit.jobs", log_of(copy)
    jobs_file.write_bytes(pickle.dumps({test: tuple(job) for test, job in jobs.items()}))
    log.write_text("")
    options = [
        *("-p", "audit_replay", "-p", "no:randomly", "--rootdir=.", "--assert=plain"),
        *("--quiet", "--tb=line", "--maxfail=0", "--continue-on-collection-errors"),
        f"--basetemp={copy.parent / 'audit-temp'}",
    ]
    variables = project.variables(copy) | {"AUDIT_JOBS": str(jobs_file), "PYTHONHASHSEED": "0"}
    process = subprocess.run(
        [project.python, "-P", "-m", "pytest", *options, *project.matrix.request.pytest_args],
        cwd=copy,
        env=environment(variables),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    cut_short = Ending(
        "hung" if -process.returncode in (signal.SIGPROF, signal.SIGALRM) else "died"
    )
    endings: dict[str, Ending] = {}
    events = list(map(json.loads, log.read_text().splitlines()))
    for event in events:
        if event["event"] == "started":
            endings[event["test"]] = cut_short
        elif event["event"] == "ended":
            endings[event["test"]] = Ending(event["ending"], event["basis"], event["seconds"])
    seen = {event["event"] for event in events}
    collection_failed = "collection error" in seen or "collected" not in seen
    return Ran(endings, collection_failed, process.stdout.decode(errors="replace")[-4000:])
