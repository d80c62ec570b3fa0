"""Decides which of a baseline's verdicts still hold, and which must be tried again."""

import ast
import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from mutator.analysis.identity import mutants_of, reshuffled
from mutator.analysis.index import Grid
from mutator.analysis.regressions import earlier_selves
from mutator.analysis.score import CAUGHT, SURVIVING
from mutator.matrix import Cell, Matrix
from mutator.mutation import Mutation
from mutator.rewrite.discovery import is_prose
from mutator.trial.assemble import unjudged
from mutator.trial.cache.fingerprints import Inputs, effects_at_import
from mutator.trial.properties import RecordedProperty
from mutator.trial.started import StartedTrial

from .changed_tests import changed_tests
from .changes import Changes, statements_of
from .names import ANYTHING, Names, changed_definitions

_PINS_PACKAGES = re.compile(r"(requirements|constraints).*\.txt$")


def unsettled(
    mutations: Sequence[Mutation],
    baseline: Matrix,
    changes: Changes,
    trial: StartedTrial,
    inputs: Inputs,
) -> set[Mutation]:
    """The mutants that could fail the gate: all but old survivors, and kills that still hold."""
    grid, judge = Grid(baseline), _Catchers(baseline, changes, trial, inputs)
    today = unjudged(trial.plan, mutations)
    earlier, found = earlier_selves(today, baseline), set()
    twins = reshuffled(mutants_of(today), mutants_of(baseline))
    for mutation in mutations:
        index = earlier.get(mutation.id)
        status = "pending" if index is None else baseline.mutants[index].status
        if index is not None and status in CAUGHT:
            is_settled = judge.is_all_as_it_was or any(
                judge.still_catches(cell, mutation) for cell in grid.catches(index)
            )
        else:
            is_settled = status in SURVIVING or (
                status == "broke_import" and judge.is_all_as_it_was
            )
        if not is_settled or mutation.id in twins:
            found.add(mutation)
    return found


class _Catchers:
    def __init__(
        self, baseline: Matrix, changes: Changes, trial: StartedTrial, inputs: Inputs
    ) -> None:
        self._trial, plan = trial, trial.plan
        before = {prop.id: prop.source for prop in baseline.properties if not prop.unusable}
        touched = set(changed_tests(changes, trial))
        self._tests = {
            prop.item.id: prop
            for prop in trial.unmutated.usable
            if prop.item.id in before and touched.isdisjoint((prop, *prop.handling.needs))
            if _same_code(prop.item.source, before[prop.item.id])
        }
        self._changed, self._has_other_literals = set[str](), False
        test_files = {prop.item.file for prop in trial.unmutated.tests}
        test_files |= {prop.id.partition("::")[0] for prop in baseline.properties}
        test_files -= {*plan.sources, *baseline.sources}
        old = {name: c.before for name, c in changes.files.items() if name.endswith(".py")}
        for name, code in (old | baseline.sources).items():
            now = inputs.python.get(
                name, changes.files[name].now if name in changes.files else None
            )
            self._compare(
                name, statements_of(code), statements_of(now), is_tests=name in test_files
            )
        source_text = " ".join(source.text for source in plan.sources.values())
        is_other_run = (baseline.seed, baseline.request.runs, baseline.request.pytest_args) != (
            plan.seed,
            plan.request.runs,
            plan.request.pytest_args,
        )
        files = inputs.files
        data = (name for name in changes.files if name in files and name not in changes.named)
        deleted = (name for name, change in changes.files.items() if change.now is None)
        is_other_run |= any(map(_PINS_PACKAGES.search, changes.files))
        if is_other_run or any(_may_be_read(name, source_text) for name in (*data, *deleted)):
            self._changed.add(ANYTHING)
        self.is_all_as_it_was = (
            not (self._changed or touched) and before.keys() <= self._tests.keys()
        )
        self._names = Names(map(statements_of, inputs.python.values() if self._changed else ()))
        self._is_safe: dict[RecordedProperty, bool] = {}

    def still_catches(self, cell: Cell, mutation: Mutation) -> bool:
        prop = self._tests.get(cell.property)
        if prop is None or ANYTHING in self._changed or cell.failure.startswith("Only after"):
            return False
        if prop not in self._is_safe:
            self._is_safe[prop] = self._cannot_meet_a_change(prop)
        added = re.findall(r"\w+", " ".join(edit.text for edit in mutation.edits))
        return self._is_safe[prop] and not self._leads_to_a_change(added)

    def _compare(
        self, name: str, before: list[ast.stmt], now: list[ast.stmt], *, is_tests: bool
    ) -> None:
        changed = changed_definitions(before, now)
        self._has_other_literals |= name in self._trial.plan.sources and _literals(
            before
        ) != _literals(now)
        if is_tests and effects_at_import(before) != effects_at_import(now):
            self._changed.add(ANYTHING)  # the tests of other files can feel those
        # `changed_tests` has seen to the rest of a file of tests. A new module has to be imported,
        # which is a change elsewhere.
        self._changed |= changed - {ANYTHING} if is_tests or not (before and now) else changed

    def _cannot_meet_a_change(self, prop: RecordedProperty) -> bool:
        if prop.recorded.kind == "hypothesis" and self._has_other_literals:  # it draws on those
            return False
        entered = prop.influences | self._trial.unmutated.collected.hits
        spans = (span for file in self._trial.sites.files.values() for span in file.functions)
        names = [
            part for span in spans if entered >> span.probe & 1 for part in span.name.split(".")
        ]
        # A doctest has no source here, but the words of its file cover it.
        code = prop.item.source or self._text_of(prop.item.file)
        return not self._leads_to_a_change([*names, *re.findall(r"\w+", f"{prop.item.id} {code}")])

    def _text_of(self, file: str) -> str:
        path = self._trial.plan.root / file
        return path.read_text(errors="replace") if path.is_file() else ANYTHING

    def _leads_to_a_change(self, words: list[str]) -> bool:
        reachable = self._names.reachable(words) if self._changed else set()
        return ANYTHING in reachable or not reachable.isdisjoint(self._changed)


def _same_code(one: str, other: str) -> bool:
    return one == other or [*map(ast.dump, statements_of(one))] == [
        *map(ast.dump, statements_of(other))
    ]


def _literals(statements: list[ast.stmt]) -> set[str]:
    nodes = (node for statement in statements for node in ast.walk(statement))
    return {repr(node.value) for node in nodes if isinstance(node, ast.Constant)}


def _may_be_read(name: str, source_text: str) -> bool:
    """Whether a mutant may read a file, even if the original does not."""
    path = PurePosixPath(name)
    is_code_or_hidden = path.suffix == ".py" or any(part[0] == "." for part in path.parent.parts)
    return not is_code_or_hidden and (not is_prose(name) or path.suffix in source_text)
