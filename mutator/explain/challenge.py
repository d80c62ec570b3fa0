"""Looks on purpose for a bug that makes a property's own check fail.

Each function that the property runs gets its mutants, and then sabotages of the values that it
produces, until one breaks the property.
"""

import functools
import itertools
import linecache
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence, Sized
from contextlib import closing, suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from mutator.groups import grouped
from mutator.matrix import Break, Cell, Challenge, Matrix
from mutator.mutation import Mutation
from mutator.rewrite.cst.tree import Tree
from mutator.rewrite.diff import unified_diff
from mutator.rewrite.named.as_toml import as_toml
from mutator.trial import StartedTrial
from mutator.trial.attempt import Attempt
from mutator.trial.cells import cell_of
from mutator.trial.processes.batches import BrokeImport
from mutator.trial.programs import Programs
from mutator.trial.properties import RecordedProperty
from mutator.wire.messages import Result
from mutator.wire.watching import Observed

from .more_examples import MoreExamples
from .sabotages import Function, Proposed, Sabotages

_SABOTAGES_AT_ONCE = 40
_EXAMPLES_FOR_A_SABOTAGE = 8  # at first
_BUGS_FOR_EACH_EFFORT = 15  # of each kind, in one function
_SURE_CATCHES = 8  # then another run of as many examples misses it once in 3,000 times
_MOST_UNSURE = 3  # breaks of one function, before the search leaves it
_RAISES = re.compile(r"(^|:)\s*raise\b")


class _Found(NamedTuple):
    mutation: Mutation
    cell: Cell
    is_sure: bool  # plain pytest, with other examples, will see the same check fail


@dataclass
class _Findings:
    observed: Observed = field(default_factory=lambda: Observed({}, "", ()))
    found: dict[Function, list[_Found]] = field(default_factory=lambda: defaultdict(list))
    passed: set[Function] = field(default_factory=set)  # those with a bug that it passed on
    mutants: set[str] = field(default_factory=set)  # that were tried
    sabotages: set[Proposed] = field(default_factory=set)
    more_examples: int = 0

    def best(self) -> list[_Found]:
        """For each function that has any."""
        return [
            max(each, key=lambda f: f.is_sure)
            for _, each in sorted(self.found.copy().items())
            if each
        ]

    def is_settled(self, function: Function) -> bool:
        found = self.found.get(function, [])
        return len(found) >= _MOST_UNSURE or any(each.is_sure for each in found)


class Challenger:
    def __init__(
        self, trial: StartedTrial, matrix: Matrix, mutations: Sequence[Mutation], effort: int
    ) -> None:
        """`mutations` are all the project's, also those that the matrix has left out."""
        self._trial, self._effort = trial, effort
        self._mutations = [
            m for m in mutations if len(m.edits) == 1 and m.edits[0].file in trial.plan.sources
        ]
        self._outcomes = {(cell.mutant, cell.property): cell.outcome for cell in matrix.cells}
        self._passed = {
            (mutant.id, matrix.properties[n].id) for mutant in matrix.mutants for n in mutant.passed
        }
        self._tree = functools.cache(lambda file: Tree(trial.plan.sources[file]))
        self._site = trial.sites.site
        self._findings: dict[RecordedProperty, _Findings] = {}

    def challenge(self, properties: Sequence[RecordedProperty]) -> dict[str, Challenge]:
        trial = self._trial
        self._findings = findings = {prop: _Findings() for prop in properties}
        at_import = [m for m in self._mutations if trial.unmutated.runs_at_import(self._site(m))]
        mutants = [m for m in self._mutations if not trial.unmutated.runs_at_import(self._site(m))]
        self._try_mutants("Trying mutants", mutants, {prop: prop for prop in properties})
        with closing(Sabotages(trial, self._tree, properties)) as sabotages:
            for prop, observed in sabotages.observed.items():
                findings[prop].observed = observed
            self._try_sabotages(sabotages, properties, _EXAMPLES_FOR_A_SABOTAGE)
            self._try_sabotages(sabotages, [p for p in self._unsettled() if p.has_examples], 0)
        self._try_mutants("Trying mutants at import", at_import, {p: p for p in self._unsettled()})
        unbroken = {prop.position: prop for prop in self._unsettled() if not findings[prop].found}
        more = MoreExamples(trial, self._effort).of(list(unbroken.values()))
        wider = {unbroken[each.position]: each for each in more}
        for prop, each in wider.items():
            findings[prop].more_examples = each.recorded.examples
        self._try_mutants("Trying more examples", mutants, wider)
        return {prop.item.id: self._answer(prop) for prop in properties}

    def _unsettled(self) -> list[RecordedProperty]:
        return [
            prop
            for prop, each in self._findings.items()
            if not (each.observed.cannot_fail or any(f.is_sure for f in each.best()))
        ]

    def _share(
        self, phase: str, work: Callable[[Programs, Function], None], bugs: Mapping[Function, Sized]
    ) -> None:
        def work_and_advance(programs: Programs, function: Function) -> None:
            work(programs, function)
            self._trial.progress.advance()

        if bugs:
            self._trial.progress.begin(phase, len(bugs))
            self._trial.workers.share(work_and_advance, sorted(bugs, key=lambda f: -len(bugs[f])))

    def _try_mutants(
        self,
        phase: str,
        mutations: Iterable[Mutation],
        properties: dict[RecordedProperty, RecordedProperty],
    ) -> None:
        """`properties` gives, for each, the one to run, which may have other examples."""
        killers = {mutant for (mutant, _), outcome in self._outcomes.items() if outcome == "killed"}
        reaches = self._trial.unmutated.reaches
        reached = (
            m for m in mutations if any(reaches(p, self._site(m)) for p in properties.values())
        )
        ordered = sorted(reached, key=lambda mutation: mutation.id not in killers)
        by_function = grouped(((m.edits[0].file, m.function), m) for m in ordered)

        def try_function(programs: Programs, function: Function) -> None:
            left = _BUGS_FOR_EACH_EFFORT * self._effort
            for mutation in by_function[function]:
                with suppress(BrokeImport):
                    left -= left and self._try_mutant(programs, function, mutation, properties)

        self._share(phase, try_function, by_function)

    def _try_mutant(
        self,
        programs: Programs,
        function: Function,
        mutation: Mutation,
        properties: dict[RecordedProperty, RecordedProperty],
    ) -> bool:
        """Says whether it had to run, since the matrix does not have all the cells."""
        site, unknown = self._site(mutation), {}
        for prop, runs in properties.items():
            findings, key = self._findings[prop], (mutation.id, prop.item.id)
            if findings.is_settled(function) or not self._trial.unmutated.reaches(runs, site):
                continue
            findings.mutants.add(mutation.id)
            if runs is not prop or (key not in self._passed and key not in self._outcomes):
                unknown[runs] = findings
            elif key in self._passed:
                findings.passed.add(function)
            elif self._outcomes[key] == "killed":
                self._verify(programs, mutation, prop, findings)
        attempt = Attempt(programs, self._trial.evidence, mutation)
        for prop, result in attempt.glance(list(unknown)).items() if unknown else ():
            if result.outcome == "passed":
                unknown[prop].passed.add(function)
            elif self._is_own_check(result):
                self._verify(programs, mutation, prop, unknown[prop])
        return bool(unknown)

    def _try_sabotages(
        self, sabotages: Sabotages, properties: Sequence[RecordedProperty], examples: int
    ) -> None:
        def try_function(programs: Programs, function: Function) -> None:
            proposed = sabotages.by_function[function][: _BUGS_FOR_EACH_EFFORT * self._effort]
            for start in range(0, len(proposed), _SABOTAGES_AT_ONCE):
                some = proposed[start : start + _SABOTAGES_AT_ONCE]
                wanted = [p for p in properties if not self._findings[p].is_settled(function)]
                for prop, each, result in sabotages.results(programs, some, wanted, examples):
                    findings = self._findings[prop]
                    findings.sabotages.add(each)
                    if result.outcome == "passed":
                        findings.passed.add(function)
                    elif self._is_own_check(result) and not findings.is_settled(function):
                        self._verify(programs, sabotages.mutation(each), prop, findings)

        self._share("Sabotaging", try_function, sabotages.by_function if properties else {})

    def _verify(
        self, programs: Programs, mutation: Mutation, prop: RecordedProperty, findings: _Findings
    ) -> None:
        """Judge it as any mutant is judged, and count the examples that catch it."""
        attempt = Attempt(programs, self._trial.evidence, mutation)
        with suppress(BrokeImport):
            tried = attempt.measure([prop], shrink=True, enough=_SURE_CATCHES)
            if self._is_own_check(result := tried.results.get(prop, Result("skipped"))):
                count, caught = tried.odds.get(prop, (1, 1))
                is_sure = caught >= min(count, _SURE_CATCHES) and prop in self._findings
                is_sure &= not (result.counterexample and result.counterexample.crashes)
                found = _Found(mutation, cell_of(prop, "", tried, {}), is_sure)
                findings.found[mutation.edits[0].file, mutation.function].append(found)

    def _is_own_check(self, result: Result) -> bool:
        """A failed assertion outside the sources, or a `raise` there."""
        file, line = result.location or ("", 0)
        if file in self._trial.plan.sources:
            return False
        text = linecache.getline(str(self._trial.plan.root / file), line) if file else ""
        return result.outcome == "killed" or (
            result.outcome == "crashed" and bool(_RAISES.search(text))
        )

    def _answer(self, prop: RecordedProperty) -> Challenge:
        findings, sites = self._findings[prop], self._trial.sites
        best = findings.best()
        run = {
            (name, span.name)
            for name, file in sites.files.items()
            for span in file.functions
            if prop.hits >> span.probe & 1
        }
        indifferent = tuple(
            name
            for file, name in sorted(findings.passed - findings.found.keys())
            if any(
                (file, outer) in run
                for outer in itertools.accumulate(name.split("."), "{}.{}".format)
            )
        )
        if best:
            sure = [each for each in best if each.is_sure]
            names = ", ".join(dict.fromkeys(each.mutation.function for each in sure or best))
            rare = "" if sure else " Few of its examples show that, so a run may miss it."
            reason = f"Its check fails on a bug in {names}.{rare}"
            breaks = tuple(map(self._break, sure or best))
            return Challenge(
                answer="can_fail", reason=reason, breaks=breaks, indifferent=indifferent
            )
        if reason := findings.observed.cannot_fail:
            return Challenge(answer="cannot_fail", reason=reason, indifferent=indifferent)
        mutants, sabotages = len(findings.mutants), len(findings.sabotages)
        tried = f"Mutants tried: {mutants:,}. Sabotaged values: {sabotages:,}."
        tried += f" More examples: {findings.more_examples:,}." * bool(findings.more_examples)
        reason = " ".join(
            [tried if mutants + sabotages else "It runs no mutated code.", *findings.observed.signs]
        )
        return Challenge(answer="not_found", reason=reason, indifferent=indifferent)

    def _break(self, found: _Found) -> Break:
        mutation, cell = found.mutation, found.cell
        name = re.sub(r"\W+", "-", f"{mutation.function} breaks {cell.property.partition('::')[2]}")
        tree = self._tree(mutation.edits[0].file)
        return Break(
            function=mutation.function,
            diff=unified_diff(self._trial.plan.sources, mutation),
            counterexample=cell.counterexample,
            failure=cell.failure,
            location=cell.location,
            toml="" if mutation.named else as_toml(tree, mutation, name.strip("-")),
        )
