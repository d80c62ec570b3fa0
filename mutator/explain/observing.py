"""Watches the mutated function in the original and in the mutant, each in its own process."""

import itertools
import re
from collections.abc import Callable, Sequence

from mutator.matrix import Explanation, Witness
from mutator.mutation import Mutation
from mutator.trial.bench import Bench
from mutator.trial.judge import replay_for, runs_at_import
from mutator.trial.layout import Site
from mutator.trial.messages import Inspect, Job, Observe, Patience, Run, TryTest
from mutator.trial.stage import LONG, Stage
from mutator.trial.subjects import Subject

from .differences import Comparison, Traces, compare
from .witness import candidate_tests, describe, size

_TRACED = Run(Patience(seconds=30, factor=300, blocked_seconds=30))
_MOST_DIFFERENCES_TRIED = 4


def observe(bench: Bench, mutation: Mutation, site: Site, subjects: list[Subject]) -> Explanation:
    imports: set[tuple[str, str]] = set()

    def on_mutant(stage: Stage) -> Explanation:
        calls = 0
        for jobs in _views(bench, mutation, site, subjects):
            comparison = _compare(bench, stage, lambda on, jobs=jobs: _trace(on, jobs, imports))  # type: ignore[misc]
            calls = max(calls, comparison.calls)
            if comparison.differences:
                return Explanation(
                    witness=_witness(bench, stage, subjects[0], comparison, imports),
                    calls=comparison.calls,
                    differing_calls=len(comparison.differences),
                )
        return Explanation(calls=calls)

    return bench.with_mutant(mutation, site, on_mutant)


def _views(
    bench: Bench, mutation: Mutation, site: Site, subjects: list[Subject]
) -> list[list[tuple[Subject, Job]]]:
    """The calls of the function and then, for code that runs at import, the module's values."""
    file, unit = mutation.edits[0].file, site.units[0]
    lines = bench.layout.files[file].lines[unit.first_line - 1 : unit.end[0]] if unit else []
    words = tuple(sorted(set(re.findall(r"\w+", " ".join(lines)))))
    job = replay_for(bench, site)._replace(
        shrink=False, observe=Observe(file, mutation.function, words)
    )
    views: list[list[tuple[Subject, Job]]] = []
    if unit or any(other.name == mutation.function for other in bench.layout.files[file].units):
        views.append([(subject, job) for subject in subjects])
    if runs_at_import(site, bench.baseline):
        views.append([(subjects[0], Inspect(file))])
    return views


def _trace(
    stage: Stage, jobs: Sequence[tuple[Subject, Job]], imports: set[tuple[str, str]]
) -> Traces:
    traces = {}
    for subject, result, _ in stage.run(jobs, lambda: _TRACED):
        traces[subject.index] = result.calls
        imports |= result.imports
    return traces


def _compare(bench: Bench, mutant: Stage, trace: Callable[[Stage], Traces]) -> Comparison:
    """The mutant runs between two originals, so a clock that moved shows in those as well."""
    before, mutated = trace(bench.original), trace(mutant)
    return compare(before, mutated, before if before == mutated else trace(bench.original_apart))


def _witness(
    bench: Bench, mutant: Stage, subject: Subject, found: Comparison, imports: set[tuple[str, str]]
) -> Witness:
    def passes(stage: Stage, test: str) -> bool:
        return stage.run_one(subject, TryTest(test), Run(LONG)).ending == "passed"

    by_size = {size(difference): difference for difference in reversed(found.differences)}
    smallest = [by_size[key] for key in sorted(by_size)]
    writable = (each for each in smallest if any(candidate_tests(each, imports)))
    for difference in itertools.islice(writable, _MOST_DIFFERENCES_TRIED):
        for test in candidate_tests(difference, imports):
            if passes(bench.original, test) and not passes(mutant, test):
                return describe(difference, test)
    return describe(smallest[0], "")
