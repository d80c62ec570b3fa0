"""Runs plain pytest on a copy of the project, with a diff applied."""

import json
import pickle
import signal
import subprocess
import tokenize
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from mutator.matrix import Mutant

from ..measuring import environment
from .project import Project, log_of

# "failed" is a failed check, and "raised" any other exception.
How = Literal[
    "passed", "failed", "raised", "hung", "died", "skipped", "xfail", "discarded", "missing"
]
FAILURES: tuple[How, ...] = ("failed", "raised", "hung", "died")


class Job(NamedTuple):
    seconds: float  # of CPU time
    counterexample: dict[str, str]
    examples: list[bytes]


class Ending(NamedTuple):
    how: How
    basis: str = "outcome"  # or what a property ran on
    seconds: float = 0.0


class Ran(NamedTuple):
    endings: dict[str, Ending]  # in the order in which the tests ran
    uncollected: frozenset[str]  # the collectors that failed, or "." if pytest did not get so far
    exit_status: int
    output: str

    def ending(self, test: str) -> Ending:
        if test in self.endings:
            return self.endings[test]
        if any(c == "." or test.startswith((f"{c}::", f"{c}/")) for c in self.uncollected):
            return Ending("raised", "collection error")
        return Ending("missing")

    @property
    def failures(self) -> list[str]:
        """The collectors that failed, and then the tests."""
        tests = (test for test, ending in self.endings.items() if ending.how in FAILURES)
        return [*sorted(self.uncollected), *tests]


class Suite(NamedTuple):
    """Asks for every test that pytest collects, and not only those that have a job."""

    seconds: float  # for a test that has no job
    ignored: Collection[str] = ()  # the tests and collectors whose failures settle nothing
    stops_at_failure: bool = False


class DoesNotApply(Exception):
    """git refused the diff."""


def run_plain(
    project: Project, mutant: Mutant | None, jobs: Mapping[str, Job], suite: Suite | None = None
) -> Ran:
    with project.copy() as copy:
        if mutant:
            _apply(mutant, copy)
        first = latest = _run_once(project, copy, jobs, suite, done=())
        endings = dict(first.endings)
        # A test that hangs or dies takes the process with it, so the rest need another.
        while fatal := [t for t, end in latest.endings.items() if end.how in ("hung", "died")]:
            is_settled = mutant and suite and fatal[0] not in suite.ignored
            if is_settled or (not suite and endings.keys() == jobs.keys()):
                break
            latest = _run_once(project, copy, jobs, suite, done=list(endings))
            endings |= latest.endings
    return first._replace(endings=endings)


def _apply(mutant: Mutant, copy: Path) -> None:
    with tokenize.open(copy / mutant.file) as source:
        diff = mutant.diff.encode(source.encoding.removesuffix("-sig"))
    applied = subprocess.run(["git", "apply"], input=diff, cwd=copy, capture_output=True)
    if applied.returncode:
        raise DoesNotApply(" ".join(applied.stderr.decode(errors="replace").split()))


def _run_once(
    project: Project,
    copy: Path,
    jobs: Mapping[str, Job],
    suite: Suite | None,
    done: Collection[str],
) -> Ran:
    jobs_file, log = copy.parent / "audit.jobs", log_of(copy)
    plain_jobs = {test: tuple(job) for test, job in jobs.items()}
    jobs_file.write_bytes(pickle.dumps((plain_jobs, suite._asdict() if suite else {}, set(done))))
    log.write_text("")
    options = [
        *("-p", "audit_replay", "-p", "no:randomly", "--rootdir=.", "--assert=plain"),
        *("--quiet", "--tb=line", "--maxfail=0", "--continue-on-collection-errors"),
        f"--basetemp={copy.parent / 'audit-temp'}",
    ]
    if any(prop.kind == "for_all" for prop in project.matrix.properties):
        options += [
            f"--prop-seed={project.matrix.seed}",
            "--prop-no-store",
            "--prop-shrink-limit=0",
        ]
        options += [f"--prop-runs={runs}"] if (runs := project.matrix.request.runs) else []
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
    uncollected = {"."}
    for event in map(json.loads, log.read_text().splitlines()):
        if event["event"] == "collected":
            uncollected = set(event["errors"])
        elif event["event"] == "started":
            endings[event["test"]] = cut_short
        elif event["event"] == "ended":
            endings[event["test"]] = Ending(event["ending"], event["basis"], event["seconds"])
    output = process.stdout.decode(errors="replace")[-4000:]
    return Ran(endings, frozenset(uncollected), process.returncode, output)
