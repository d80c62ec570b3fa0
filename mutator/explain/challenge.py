"""Looks on purpose for a bug that makes a property's own check fail.

Each function that the property runs gets its mutants, and then sabotages of the values that it
produces, until one breaks the property.
"""

import functools
import itertools
import linecache
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from mutator.groups import in_turn
from mutator.matrix import Break, Cell, Challenge, Matrix
from mutator.mutation import Mutation
from mutator.rewrite.cst.tree import Tree
from mutator.rewrite.diff import unified_diff
from mutator.rewrite.named.as_toml import as_toml
from mutator.rewrite.sabotage import Point, production_points
from mutator.rewrite.source import SourceError
from mutator.trial import StartedTrial
from mutator.trial.attempt import Attempt
from mutator.trial.cells import cell_of
from mutator.trial.processes.batches import BrokeImport
from mutator.trial.processes.replies import LONG
from mutator.trial.programs import Programs
from mutator.trial.properties import RecordedProperty
from mutator.wire.messages import Patience, Replay, Result, Run, Watch
from mutator.wire.watching import PRODUCED, VALUE, Observe, Observed, Sabotage

from .more_examples import MoreExamples

Function = tuple[str, str]  # a file, and a name in it

_WATCHED = Run(Patience(seconds=30, factor=100, blocked_seconds=LONG.blocked_seconds))
_EXAMPLES_FOR_A_SABOTAGE = 10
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
    tried: dict[Mutation, None] = field(default_factory=dict)
    more_examples: int = 0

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
        trial, findings = self._trial, {prop: _Findings() for prop in properties}
        self._findings = findings
        at_import = [m for m in self._mutations if trial.unmutated.runs_at_import(self._site(m))]
        mutants = [m for m in self._mutations if not trial.unmutated.runs_at_import(self._site(m))]
        sabotages = self._sabotages()
        self._search(
            "Challenging", mutants + sabotages, {prop: prop for prop in properties}, is_quick=True
        )
        unsettled = [
            prop
            for prop, each in findings.items()
            if not (each.observed.cannot_fail or any(map(each.is_settled, each.found)))
        ]
        generated = [prop for prop in unsettled if prop.has_examples]
        self._search("Challenging at import", at_import, {prop: prop for prop in unsettled})
        self._search("Challenging on all examples", sabotages, {prop: prop for prop in generated})
        unbroken = {prop.position: prop for prop in generated if not findings[prop].found}
        more = MoreExamples(trial, self._effort).of(list(unbroken.values()))
        wider = {unbroken[each.position]: each for each in more}
        for prop, each in wider.items():
            findings[prop].more_examples = each.recorded.examples
        self._search("Challenging on more examples", mutants, wider)
        return {prop.item.id: self._answer(prop) for prop in properties}

    def _sabotages(self) -> list[Mutation]:
        """Those of a function take turns among its points."""
        by_function: dict[Function, list[list[Mutation]]] = defaultdict(list)
        for point, proposed in self._observe(self._points()).items():
            made = (point.sabotaged(s.code, VALUE, is_statement=s.is_statement) for s in proposed)
            changing = [m for m in made if m.edits[0].text != point.statement.text]
            by_function[point.statement.tree.source.path, point.statement.function].append(changing)
        return [mutation for points in by_function.values() for mutation in in_turn(points)]

    def _points(self) -> list[Point]:
        reached, points = 0, []
        for prop in self._findings:
            reached |= prop.hits
        for name, file in self._trial.sites.files.items():
            with suppress(SourceError):
                points += production_points(self._tree(name)) if file.probes & reached else []
        return [p for p in points if self._site(_watching([p])).reach & reached]

    def _observe(self, points: list[Point]) -> dict[Point, dict[Sabotage, None]]:
        watching = _watching(points) if points else None

        def observe(programs: Programs, properties: list[RecordedProperty]) -> None:
            jobs = [(prop, Watch(Replay(None, shrink=False), Observe())) for prop in properties]
            with closing(programs.collected_anew(watching)) as program, suppress(BrokeImport):
                program.goes_on_after_stops = True
                for answer in program.run(jobs, lambda: _WATCHED):
                    if isinstance(seen := answer.reply.details, Observed):
                        is_whole = answer.result.outcome == "passed"
                        seen = seen if is_whole else Observed(seen.sabotages, "", ())
                        self._findings[answer.prop].observed = seen

        properties, workers = list(self._findings), len(self._trial.workers.workers)
        parts = (properties[start::workers] for start in range(workers))
        self._trial.workers.share(observe, filter(None, parts))
        proposed: dict[int, dict[Sabotage, None]] = defaultdict(dict)
        for findings in self._findings.values():
            for number, sabotages in findings.observed.sabotages.items():
                proposed[number] |= dict.fromkeys(sabotages)
        return {points[number]: proposed[number] for number in sorted(proposed)}

    def _search(
        self,
        phase: str,
        bugs: Iterable[Mutation],
        properties: dict[RecordedProperty, RecordedProperty],
        *,
        is_quick: bool = False,
    ) -> None:
        """`properties` gives, for each, the one to run, which may have other examples."""
        trial, counts = self._trial, Counter[tuple[Function, bool]]()
        by_function: dict[Function, list[Mutation]] = defaultdict(list)
        killers = {mutant for (mutant, _), outcome in self._outcomes.items() if outcome == "killed"}
        for bug in sorted(bugs, key=lambda bug: bug.id not in killers) if properties else ():
            function = bug.edits[0].file, bug.function
            counts[function, bug.operator == "sabotage"] += bug.id not in killers
            if counts[function, bug.operator == "sabotage"] <= _BUGS_FOR_EACH_EFFORT * self._effort:
                by_function[function].append(bug)

        def search(programs: Programs, function: Function) -> None:
            for bug in by_function[function]:
                examples = _EXAMPLES_FOR_A_SABOTAGE * (is_quick and bug.operator == "sabotage")
                with suppress(BrokeImport):
                    self._try(programs, function, bug, properties, examples)
            trial.progress.advance()

        if by_function:
            trial.progress.begin(phase, len(by_function))
            trial.workers.share(search, sorted(by_function, key=lambda f: -len(by_function[f])))

    def _try(
        self,
        programs: Programs,
        function: Function,
        bug: Mutation,
        properties: dict[RecordedProperty, RecordedProperty],
        examples: int,
    ) -> None:
        site, unknown, suspects = self._site(bug), {}, {}
        for prop, runs in properties.items():
            findings, key = self._findings[prop], (bug.id, prop.item.id)
            if findings.is_settled(function) or not self._trial.unmutated.reaches(runs, site):
                continue
            findings.tried[bug] = None
            if runs is not prop or (key not in self._passed and key not in self._outcomes):
                unknown[runs] = findings
            elif key in self._passed:
                findings.passed.add(function)
            elif self._outcomes[key] == "killed":
                suspects[runs] = findings
        attempt = functools.partial(Attempt, programs, self._trial.evidence, bug)
        for prop, result in attempt().glance(list(unknown), examples).items() if unknown else ():
            if result.outcome == "passed":
                unknown[prop].passed.add(function)
            elif self._is_own_check(result):
                suspects[prop] = unknown[prop]
        for prop, findings in suspects.items():
            tried = attempt().measure([prop], shrink=True, enough=_SURE_CATCHES)
            if self._is_own_check(result := tried.results.get(prop, Result("skipped"))):
                count, caught = tried.odds.get(prop, (1, 1))
                is_sure = caught >= min(count, _SURE_CATCHES) and prop in self._findings
                is_sure &= not (result.counterexample and result.counterexample.crashes)
                findings.found[function].append(_Found(bug, cell_of(prop, "", tried, {}), is_sure))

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
        best = [max(each, key=lambda f: f.is_sure) for _, each in sorted(findings.found.items())]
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
        sabotages = sum(bug.operator == "sabotage" for bug in findings.tried)
        more = f", the mutants on {findings.more_examples:,} more examples too"
        tried = (
            f"No check failed on {len(findings.tried) - sabotages:,} mutants and {sabotages:,} "
            f"sabotaged values{more * bool(findings.more_examples)}."
        )
        reason = " ".join(
            [tried if findings.tried else "It runs no mutated code.", *findings.observed.signs]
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


def _watching(points: list[Point]) -> Mutation:
    edits = (point.through(PRODUCED, number) for number, point in enumerate(points))
    return Mutation("", "", "", "", tuple(edits))
