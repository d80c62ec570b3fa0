"""Watches the mutated function in the original and in the mutant, each in its own process."""

import itertools
import re
from collections.abc import Iterator, Sequence

from mutator.matrix import Explanation, Witness
from mutator.mutation import Mutation
from mutator.trial.judge import replay_for, runs_at_import
from mutator.trial.processes.bench import Bench
from mutator.trial.processes.stage import LONG, Stage
from mutator.trial.properties import Subject
from mutator.trial.sites import Site
from mutator.wire.messages import Call, CallByName, Inspect, Job, Observe, Patience, Run, TryTest

from .differences import Calls, Comparison, compare
from .witness import Imports, call_source, call_text, candidate_tests, describe, size

_TRACED = Run(Patience(seconds=30, factor=300, blocked_seconds=30))
_MOST_DIFFERENCES_TRIED = 4
_MOST_CALLS_BY_NAME = 20


Jobs = Sequence[tuple[Subject, Job]]


def observe(bench: Bench, mutation: Mutation, site: Site, subjects: list[Subject]) -> Explanation:
    imports: set[tuple[str, str]] = set()
    seen: list[Call] = []

    def trace(stage: Stage, jobs: Jobs) -> Calls:
        calls = {}
        for subject, result, _ in stage.run(jobs, lambda: _TRACED):
            calls[subject.index] = result.calls
            imports.update(result.imports)
        return calls

    def views() -> Iterator[Jobs]:
        job = replay_for(bench, site)._replace(shrink=False)
        for function in _functions(bench, mutation, site):
            yield [(subject, job._replace(observe=function)) for subject in subjects]
        if runs_at_import(site, bench.baseline):
            if again := _smallest_calls(seen, imports):  # the edit may be to a decorator
                yield [(subjects[0], CallByName(again))]
            yield from ([(subjects[0], Inspect(file))] for file in mutation.files)

    def on_mutant(stage: Stage) -> Explanation:
        count = 0
        for jobs in views():
            # The mutant runs between two originals, so a clock that moved shows in those as well.
            before, mutated = trace(bench.original, jobs), trace(stage, jobs)
            after = before if before == mutated else trace(bench.original_apart, jobs)
            found = compare(before, mutated, after)
            seen.extend(itertools.chain(*before.values()))
            count = count or found.calls
            if found.differences:
                return Explanation(
                    witness=_witness(bench, stage, subjects[0], found, imports),
                    calls=found.calls,
                    differing_calls=len(found.differences),
                )
        return Explanation(calls=count)

    return bench.with_mutant(mutation, site, on_mutant)


def _functions(bench: Bench, mutation: Mutation, site: Site) -> list[Observe]:
    """The one around each edit."""
    functions = []
    for edit, unit in zip(mutation.edits, site.units, strict=True):
        lines = bench.layout.files[edit.file].lines
        text = " ".join(lines[unit.first_line - 1 : unit.end[0]]) if unit else ""
        name = unit.name if unit and edit is not mutation.edits[0] else mutation.function
        functions.append(Observe(edit.file, name, tuple(sorted(set(re.findall(r"\w+", text))))))
    return list(dict.fromkeys(functions))


def _smallest_calls(calls: list[Call], imports: Imports) -> tuple[tuple[Call, str], ...]:
    by_text = {call_text(call): call._replace(example=(0, 0)) for call in calls}
    smallest = (by_text[text] for text in sorted(by_text, key=lambda text: (len(text), text)))
    sourced = ((call, source) for call in smallest if (source := call_source(call, imports)))
    return tuple(itertools.islice(sourced, _MOST_CALLS_BY_NAME))


def _witness(
    bench: Bench, mutant: Stage, subject: Subject, found: Comparison, imports: set[tuple[str, str]]
) -> Witness:
    def passes(stage: Stage, test: str, shuffle: int = 0) -> bool:
        return stage.run_one(subject, TryTest(test), Run(LONG, shuffle=shuffle)).ending == "passed"

    by_size = {size(difference): difference for difference in reversed(found.differences)}
    smallest = [by_size[key] for key in sorted(by_size)]
    writable = (each for each in smallest if any(candidate_tests(each, imports)))
    for difference in itertools.islice(writable, _MOST_DIFFERENCES_TRIED):
        for test in candidate_tests(difference, imports):
            kills = passes(bench.original, test) and not passes(mutant, test)
            if kills and passes(bench.original_rehashed, test, shuffle=1):
                return describe(difference, test)
    return describe(smallest[0], "")
