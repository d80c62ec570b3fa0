"""Sends the unmutated program down the mutants' own path. Nothing may fail there."""

from collections.abc import Sequence

from mutator.wire.messages import Job, Replay, Result, Run

from .processes.bench import Bench
from .processes.pool import Pool
from .processes.stage import LONG
from .properties import Baseline, Subject

_SECONDS_FOR_ROUNDS = 0.5
_MOST_ROUNDS = 8
_ROUNDS_FOR_A_SUSPECT = 10


def control(pool: Pool[Bench], baseline: Baseline) -> None:
    """Every property runs once more. Plain tests, which have run only once, get more rounds."""
    usable = baseline.usable
    plain = [subject for subject in usable if subject.recorded.kind == "example"]
    cost = sum(subject.recorded.wall for subject in plain)
    rounds = max(2, min(_MOST_ROUNDS, int(_SECONDS_FOR_ROUNDS / (cost + 0.001))))
    chancy = [s for s in usable if s.recorded.uses_random and s.recorded.kind == "example"]
    searches = [[subject] for subject in usable if subject.recorded.kind != "example"]
    batches = [*searches, *[plain] * rounds, *[chancy] * _MOST_ROUNDS]
    with baseline.keeping_litter():
        pool.share(lambda bench, job: _control(bench, job[1], job[0]), enumerate(batches))
    recheck(pool, baseline)


def recheck(pool: Pool[Bench], baseline: Baseline) -> None:
    """Run each suspect alone, again and again. Either it flakes, or it needs to be alone."""

    def examine(bench: Bench, subject: Subject) -> None:
        subject.suspect, subject.isolated = False, True
        for shuffle in range(_ROUNDS_FOR_A_SUSPECT):
            if not subject.unusable:
                _control(bench, [subject], shuffle)

    with baseline.keeping_litter():
        pool.share(examine, [subject for subject in baseline.usable if subject.suspect])


def _control(bench: Bench, subjects: Sequence[Subject], shuffle: int) -> None:
    jobs: list[tuple[Subject, Job]] = [
        (subject, Replay(None if bench.plan.reference else subject.hits, shrink=False))
        for subject in subjects
        if not subject.unusable
    ]
    # A property's examples were recorded under one seed of `random`, and need that one.
    settings = Run(LONG, direct=not bench.plan.reference)
    if not any(subject.has_examples for subject in subjects):
        settings = settings._replace(shuffle=shuffle)
    for subject, result, alone in bench.original.run(jobs, lambda: settings):
        if result.ending == "passed":
            continue
        if alone or subject.recorded.uses_random:
            subject.unusable, subject.output = "flaky", _complaint(result)
        else:
            subject.suspect = True


def _complaint(result: Result) -> str:
    place = " at {}:{}".format(*result.location) if result.location else ""
    return (
        f"Without any mutant it passed once, and then gave '{result.ending}'{place}.\n"
        f"{result.failure}"
    )
