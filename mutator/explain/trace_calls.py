"""Watches the mutated function in the original and in the mutant, each in its own process."""

import re
from collections.abc import Callable
from contextlib import suppress

from mutator.matrix import Explanation
from mutator.mutation import Mutation
from mutator.trial.processes.batches import Jobs, Program, WriteStopped
from mutator.trial.programs import Programs
from mutator.trial.properties import RecordedProperty
from mutator.wire.messages import Patience, Replay, Run, Watch
from mutator.wire.watching import Trace, Traced

from .differences import Calls, compare
from .witness import of_traced_call, size

_TRACED = Run(Patience(seconds=30, factor=300, blocked_seconds=30))


def compare_calls(
    programs: Programs,
    mutation: Mutation,
    properties: list[RecordedProperty],
    job_for: Callable[[RecordedProperty], Replay],
) -> Explanation:
    """Look for a call of the mutated function, by these tests, that differs from the original's."""

    def on_mutant(mutant: Program) -> Explanation:
        count = 0
        original = programs.plain_original() if mutant.is_plain else programs.original
        for function in _functions(programs, mutation):
            jobs = [(p, Watch(job_for(p)._replace(shrink=False), function)) for p in properties]
            # The mutant runs between two originals, so a clock that moved shows in those as well.
            before, mutated = _trace(original, jobs), _trace(mutant, jobs)
            apart = original if mutant.is_plain else programs.original_apart
            found = compare(before, mutated, before if before == mutated else _trace(apart, jobs))
            count = count or found.calls
            if found.differences:
                witness = of_traced_call(min(found.differences, key=size))
                differing = len(found.differences)
                return Explanation(witness=witness, calls=found.calls, differing_calls=differing)
        return Explanation(calls=count)

    if not (programs.original.is_plain or any(prop.handling.plain for prop in properties)):
        with suppress(WriteStopped):
            return programs.with_shortcuts(mutation, programs.sites.site(mutation), on_mutant)
    return programs.plainly(mutation, on_mutant)


def _trace(program: Program, jobs: Jobs) -> Calls:
    calls = {}
    for answer in program.run(jobs, lambda: _TRACED):
        traced = answer.reply.details if isinstance(answer.reply.details, Traced) else Traced()
        calls[answer.prop.index or 0] = traced.calls
    return dict(sorted(calls.items()))


def _functions(programs: Programs, mutation: Mutation) -> list[Trace]:
    """The function around each edit, with the names that it mentions."""
    functions = []
    for edit, span in zip(mutation.edits, programs.sites.site(mutation).functions, strict=True):
        lines = programs.sites.files[edit.file].lines
        text = " ".join(lines[span.first_line - 1 : span.end[0]]) if span else ""
        name = span.name if span and edit is not mutation.edits[0] else mutation.function
        functions.append(Trace(edit.file, name, tuple(sorted(set(re.findall(r"\w+", text))))))
    return list(dict.fromkeys(functions))
