"""Watches the mutated function in the original and in the mutant, each in its own process."""

import itertools
import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from mutator.matrix import Explanation, Witness
from mutator.mutation import Mutation
from mutator.trial.processes.batches import Jobs, Program, WriteStopped
from mutator.trial.processes.replies import LONG
from mutator.trial.programs import Programs
from mutator.trial.properties import RecordedProperty
from mutator.wire.messages import (
    Call,
    CallByName,
    Inspect,
    Patience,
    Replay,
    Run,
    Trace,
    Traced,
    TryTest,
)

from .differences import Calls, Comparison, compare
from .witness import Imports, call_source, call_text, candidate_tests, describe, size

_TRACED = Run(Patience(seconds=30, factor=300, blocked_seconds=30))
_MOST_DIFFERENCES_TRIED = 4
_MOST_CALLS_BY_NAME = 20


def compare_calls(
    programs: Programs,
    mutation: Mutation,
    properties: list[RecordedProperty],
    job_for: Callable[[RecordedProperty], Replay],
) -> Explanation:
    """Look for a call of the mutated function, or a value, that differs from the original's."""
    site = programs.sites.site(mutation)
    imports: set[tuple[str, str]] = set()
    seen: list[Call] = []

    def trace(program: Program, jobs: Jobs) -> Calls:
        calls = {}
        for answer in program.run(jobs, lambda: _TRACED):
            traced = answer.reply.details if isinstance(answer.reply.details, Traced) else Traced()
            calls[answer.prop.index or 0] = traced.calls
            imports.update(traced.imports)
        return dict(sorted(calls.items()))

    def views() -> Iterator[Jobs]:
        for function in _functions(programs, mutation):
            yield [(p, Trace(job_for(p)._replace(shrink=False), *function)) for p in properties]
        if programs.unmutated.runs_at_import(site):
            if again := _smallest_calls(seen, imports):  # the edit may be to a decorator
                yield [(properties[0], CallByName(again))]
            yield from ([(properties[0], Inspect(file))] for file in mutation.files)

    def on_mutant(mutant: Program) -> Explanation:
        count = 0
        original = programs.plain_original() if mutant.is_plain else programs.original
        for jobs in views():
            # The mutant runs between two originals, so a clock that moved shows in those as well.
            before, mutated = trace(original, jobs), trace(mutant, jobs)
            apart = original if mutant.is_plain else programs.original_apart
            found = compare(before, mutated, before if before == mutated else trace(apart, jobs))
            seen.extend(itertools.chain(*before.values()))
            count = count or found.calls
            if found.differences:
                witness = _witness(programs, original, mutant, properties[0], found, imports)
                differing = len(found.differences)
                return Explanation(witness=witness, calls=found.calls, differing_calls=differing)
        return Explanation(calls=count)

    if not (programs.original.is_plain or any(prop.handling.plain for prop in properties)):
        with suppress(WriteStopped):
            return programs.with_shortcuts(mutation, site, on_mutant)
    return programs.plainly(mutation, on_mutant)


def _functions(programs: Programs, mutation: Mutation) -> list[tuple[str, str, tuple[str, ...]]]:
    """The file and the name of the function around each edit, and the names that it mentions."""
    functions = []
    for edit, span in zip(mutation.edits, programs.sites.site(mutation).functions, strict=True):
        lines = programs.sites.files[edit.file].lines
        text = " ".join(lines[span.first_line - 1 : span.end[0]]) if span else ""
        name = span.name if span and edit is not mutation.edits[0] else mutation.function
        functions.append((edit.file, name, tuple(sorted(set(re.findall(r"\w+", text))))))
    return list(dict.fromkeys(functions))


def _smallest_calls(calls: list[Call], imports: Imports) -> tuple[tuple[Call, str], ...]:
    by_text = {call_text(call): call._replace(example=(0, 0)) for call in calls}
    smallest = (by_text[text] for text in sorted(by_text, key=lambda text: (len(text), text)))
    sourced = ((call, source) for call in smallest if (source := call_source(call, imports)))
    return tuple(itertools.islice(sourced, _MOST_CALLS_BY_NAME))


def _witness(
    programs: Programs,
    original: Program,
    mutant: Program,
    prop: RecordedProperty,
    found: Comparison,
    imports: Imports,
) -> Witness:
    """The smallest difference, with a test that is known to tell the two programs apart."""

    def passes(program: Program, test: str, shuffle: int = 0) -> bool:
        answer = program.run_one(prop, TryTest(test), Run(LONG, shuffle=shuffle))
        return answer.result.outcome == "passed"

    by_size = {size(difference): difference for difference in reversed(found.differences)}
    smallest = [by_size[key] for key in sorted(by_size)]
    writable = (each for each in smallest if any(candidate_tests(each, imports)))
    for difference in itertools.islice(writable, _MOST_DIFFERENCES_TRIED):
        for test in candidate_tests(difference, imports):
            kills = passes(original, test) and not passes(mutant, test)
            if kills and passes(programs.original_rehashed, test, shuffle=1):
                return describe(difference, test)
    return describe(smallest[0], "")
