"""Compares each cell of a mutant with what plain pytest does on the patched project."""

import pickle
from collections.abc import Iterator

from mutator.matrix import CATCHES, Cell, Mutant

from ..measuring import say
from .findings import DISAGREEMENTS, Finding, Kind
from .plain import DoesNotApply, Ending, Job, run_plain
from .project import Project, log_of, selecting

_MOST_HANGS = 5  # for each mutant, as each one costs the whole limit
_MOST_RETRIED_ALONE = 10
_UNMUTATED_SECONDS = 300.0


def recorded_examples(project: Project) -> dict[str, list[bytes]]:
    """From one more real run. A test's first entry in the log is from its unmutated run."""
    matrix = project.matrix
    if all(prop.kind == "example" for prop in matrix.properties):
        return {}
    cheapest = min(matrix.mutants, key=lambda mutant: mutant.status != "not_reached")
    examples: dict[str, list[bytes]] = {}
    with project.copy() as copy:
        options = ["--first-kill", *selecting([cheapest])]
        again = project.run_mutator(copy, options, ["-p", "audit_record"])
        with open(log_of(copy), "rb") as log:
            while log.peek(1):
                examples.setdefault(*pickle.load(log))
    # Other counts mean other examples, and those would prove nothing about this matrix.
    counts = {prop.id: (prop.examples, prop.discards) for prop in again.properties}
    same = [p.id for p in matrix.properties if counts.get(p.id) == (p.examples, p.discards)]
    return {test: examples.get(test, []) for test in same}


class Auditor:
    def __init__(self, project: Project) -> None:
        self._project, self._matrix = project, project.matrix
        self._kinds = {prop.id: prop.kind for prop in self._matrix.properties if not prop.unusable}
        say("Recording the examples, and running them unmutated")
        examples = recorded_examples(project)
        jobs = {
            test: Job(_UNMUTATED_SECONDS, {}, examples.get(test, []))
            for test, kind in self._kinds.items()
            if kind == "example" or examples.get(test)
        }
        unmutated = run_plain(project, None, jobs)
        self._always_fails_to_collect = unmutated.collection_failed
        self._jobs = {
            test: jobs[test]._replace(seconds=2 + 20 * ending.seconds)
            for test, ending in unmutated.endings.items()
            if ending.how == "passed"
        }
        if not self._jobs:
            raise SystemExit(f"{unmutated.output}\nNo test passes on the unmutated copy.")
        self._obstacles = {
            test: f"unmutated, it {unmutated.endings[test].how}"
            if test in jobs
            else "its examples could not be recorded"
            for test in self._kinds.keys() - self._jobs.keys()
        }

    def audit(self, mutant: Mutant) -> list[Finding]:
        try:
            if mutant.status == "broke_import":
                return [self._audit_import(mutant)]
            return list(self._audit_cells(mutant))
        except DoesNotApply as error:
            return [Finding("differs", mutant.id, "", f"its diff does not apply: {error}")]

    def _audit_import(self, mutant: Mutant) -> Finding:
        if self._always_fails_to_collect:
            return Finding("not checked", mutant.id, "", "collection fails unmutated too")
        if run_plain(self._project, mutant.diff, {}).collection_failed:
            return Finding("agrees", mutant.id, "", "collection error")
        return Finding("false kill", mutant.id, "", "broke_import, but pytest collects")

    def _audit_cells(self, mutant: Mutant) -> Iterator[Finding]:
        cells = self._claims(mutant)
        caught = any(cell and cell.outcome in CATCHES for cell in cells.values())
        if caught != (mutant.status in ("killed", "timeout")):
            yield Finding("differs", mutant.id, "", f"its cells do not make it {mutant.status}")
        hangs = [test for test, cell in cells.items() if cell and cell.outcome == "timeout"]
        obstacles = dict.fromkeys(hangs[_MOST_HANGS:], f"past its first {_MOST_HANGS} timeouts")
        obstacles |= self._obstacles
        jobs = {}
        for test, cell in cells.items():
            if test in obstacles:
                yield Finding("not checked", mutant.id, test, obstacles[test])
            else:
                counterexample = cell.counterexample if cell else {}
                jobs[test] = self._jobs[test]._replace(counterexample=counterexample)
        ran = run_plain(self._project, mutant.diff, jobs)
        if ran.collection_failed and not self._always_fails_to_collect:
            kind: Kind = "differs" if caught else "false survivor"
            yield Finding(kind, mutant.id, "", f"{mutant.status}, but collection fails")
        retries = _MOST_RETRIED_ALONE
        for test, ending in ran.endings.items():
            kind, detail = self._compare(test, cells[test], ending)
            if kind in DISAGREEMENTS and retries:  # a cell is about its property running alone
                retries -= 1
                alone = run_plain(self._project, mutant.diff, {test: jobs[test]}).endings[test]
                kind, detail = self._compare(test, cells[test], alone)
            yield Finding(kind, mutant.id, test, detail)

    def _claims(self, mutant: Mutant) -> dict[str, Cell | None]:
        """None claims a pass, whether or not the property reached the mutant."""
        cells = {cell.property: cell for cell in self._matrix.cells if cell.mutant == mutant.id}
        if self._matrix.first_kill and mutant.status in ("killed", "timeout"):
            tried = {*cells, *(self._matrix.properties[index].id for index in mutant.passed)}
            return {test: cells.get(test) for test in self._kinds if test in tried}
        return {test: cells.get(test) for test in self._kinds}

    def _compare(self, test: str, cell: Cell | None, ending: Ending) -> tuple[Kind, str]:
        claim, how = cell.outcome if cell else "passed", ending.how
        story = f"matrix: {claim}; pytest: {how}, by {ending.basis}"
        if claim == "skipped" and how in ("skipped", "missing"):
            return "agrees", "skip"
        if claim in ("flaky", "starved") or how in ("missing", "discarded"):
            return "not checked", story
        if claim not in CATCHES:
            if how in ("passed", "skipped"):
                return ("agrees", ending.basis) if how == claim else ("differs", story)
            return "false survivor", story
        if how in ("passed", "skipped"):
            return "false kill", story
        # A counterexample that was written or evaluated wrongly would raise too, so it is no proof.
        misfired = claim == "killed" and self._kinds[test] != "example" and how != "failed"
        if misfired or (how == "hung" and claim != "timeout"):
            return "not checked", story
        return "agrees", "hang" if how == "hung" else ending.basis
