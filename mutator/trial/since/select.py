"""Picks the mutants on changed lines, and those that a changed test reaches or used to reach."""

import dataclasses
from collections.abc import Callable, Sequence, Set
from contextlib import AbstractContextManager, suppress

from mutator.errors import MutatorError, UsageError
from mutator.mutation import Mutation
from mutator.rewrite.source import source_of
from mutator.trial.plan import Plan
from mutator.trial.properties import RecordedProperty
from mutator.trial.started import StartedTrial

from .changed_tests import changed_tests, only_adds
from .changes import Changes

Function = tuple[str, str]  # a file, and a top-level function


def affected(mutations: Sequence[Mutation], changes: Changes, trial: StartedTrial) -> set[Mutation]:
    sites, tests = trial.sites, changed_tests(changes, trial)
    named_changed = not changes.files.keys().isdisjoint(changes.named)
    changed_lines = {name: c.lines() for name, c in changes.files.items() if name in sites.files}

    def is_affected(mutation: Mutation) -> bool:
        for edit in mutation.edits:
            if lines := changed_lines.get(edit.file):
                text = sites.files[edit.file].text[edit.start : edit.end]
                last = max(edit.site_end.line, edit.site.line + text.rstrip().count("\n"))
                if not lines.isdisjoint(range(edit.site.line, last + 1)):
                    return True
        site = sites.site(mutation)
        return (mutation.named and named_changed) or any(
            trial.unmutated.reaches(prop, site) for prop in tests
        )

    return set(filter(is_affected, mutations))


def reached_before(
    mutations: Sequence[Mutation],
    changes: Changes,
    trial: StartedTrial,
    start: Callable[[Plan], AbstractContextManager[StartedTrial]],
) -> set[Mutation]:
    """Those that the changed tests reached as they were; all, if that cannot be found out.

    `start` records a project, and is given the one from before the changes.
    """
    plan, now = trial.plan, changed_tests(changes, trial)
    edited = {n: c for n, c in changes.files.items() if c.before is not None}
    is_python_edited = any(
        name.endswith(".py") and name not in plan.sources and not only_adds(change)
        for name, change in edited.items()
    )
    may_lose = is_python_edited or any(change.now is None for change in edited.values())
    if not (may_lose or any(not _only_gained(prop.item.file, changes) for prop in now)):
        return set()
    trial.progress.say("Recording the tests as they were, to see what the changed ones reached.")
    with suppress(MutatorError), start(_as_it_was(plan, changes)) as earlier:
        tests = changed_tests(changes, earlier, then=True)
        if all(prop.unusable in (None, "skipped") for prop in tests):
            return _in_functions(mutations, _functions(earlier, tests), trial) if tests else set()
    return set(mutations)


def _only_gained(file: str, changes: Changes) -> bool:
    change = changes.files.get(file)
    return change is not None and file.endswith(".py") and only_adds(change)


def _as_it_was(plan: Plan, changes: Changes) -> Plan:
    sources = dict(plan.sources)
    for name, change in changes.files.items():
        if name in sources and change.before is not None:
            with suppress(UsageError):
                sources[name] = source_of(name, change.before)
    others = {name: change.before for name, change in changes.files.items() if name not in sources}
    return dataclasses.replace(plan, sources=sources, other_files=others, jobs=1)


def _functions(trial: StartedTrial, tests: Sequence[RecordedProperty]) -> set[Function]:
    hits = trial.unmutated.collected.hits
    for prop in tests:
        hits |= prop.hits
    files = trial.sites.files.items()
    return {(name, s.name) for name, file in files for s in file.functions if hits >> s.probe & 1}


def _in_functions(
    mutations: Sequence[Mutation], functions: Set[Function], trial: StartedTrial
) -> set[Mutation]:
    """With them come the mutants outside any function, which every test reaches."""
    return {
        mutation
        for mutation in mutations
        for edit, span in zip(mutation.edits, trial.sites.site(mutation).functions, strict=True)
        if span is None or (edit.file, span.name) in functions
    }
