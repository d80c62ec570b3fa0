"""Compares each cell of a mutant with what plain pytest does on the patched project."""

from collections.abc import Iterator
from itertools import takewhile

from mutator.matrix import CATCHES, Cell, Matrix, Mutant

from .findings import DISAGREEMENTS, Finding, Kind
from .original import Original
from .plain import Ending, Job, run_plain
from .project import Project

_MOST_HANGS = 5  # for each mutant, as each one costs the whole limit
_MOST_RETRIED = 10
_IN_ORDER_ONLY = "Only after the tests before it"
# A `skipped` cell with one of these in its failure does not claim that pytest skips the test.
_NO_CLAIM = ("was not waited for", "Mutator kept it from changing", "did not get to its end")


def audit_cells(project: Project, original: Original, mutant: Mutant) -> Iterator[Finding]:
    if mutant.status == "broke_import":
        return
    cells = _claims(project.matrix, original, mutant)
    caught = bool(mutant.caught_by) or any(c and c.outcome in CATCHES for c in cells.values())
    if caught != (mutant.status in ("killed", "timeout")):
        yield Finding("differs", mutant.id, "", f"its cells do not make it {mutant.status}")
    obstacles = _obstacles(cells) | original.obstacles
    jobs = {}
    for test, cell in cells.items():
        if test in obstacles:
            yield Finding("not checked", mutant.id, test, obstacles[test])
        else:
            counterexample = cell.counterexample if cell else {}
            jobs[test] = original.jobs[test]._replace(counterexample=counterexample)
    ran = run_plain(project, mutant, jobs)
    retries = _MOST_RETRIED
    for test, job in jobs.items():
        kind, detail = _compare(original, test, cells[test], ran.ending(test))
        if kind in DISAGREEMENTS and retries:
            retries -= 1
            kind, detail = _retry(project, original, mutant, test, cells[test], job)
        elif kind in DISAGREEMENTS:
            kind, detail = "not checked", f"past its first {_MOST_RETRIED} retries; {detail}"
        yield Finding(kind, mutant.id, test, detail)


def misfired(cell: Cell, ending: Ending) -> bool:
    """A counterexample that was written or evaluated wrongly would raise too, so it is no proof."""
    return cell.outcome == "killed" and ending.how != "failed"


def _claims(matrix: Matrix, original: Original, mutant: Mutant) -> dict[str, Cell | None]:
    """None claims a pass, whether or not the property reached the mutant."""
    cells = {cell.property: cell for cell in matrix.cells if cell.mutant == mutant.id}
    if matrix.first_kill and mutant.status in ("killed", "timeout"):
        tried = {*cells, *(matrix.properties[index].id for index in mutant.passed)}
        return {test: cells.get(test) for test in original.kinds if test in tried}
    return {test: cells.get(test) for test in original.kinds}


def _obstacles(cells: dict[str, Cell | None]) -> dict[str, str]:
    hangs = [test for test, cell in cells.items() if cell and cell.outcome == "timeout"]
    obstacles = dict.fromkeys(hangs[_MOST_HANGS:], f"past its first {_MOST_HANGS} timeouts")
    for test, cell in cells.items():
        if cell and cell.outcome == "skipped" and any(text in cell.failure for text in _NO_CLAIM):
            obstacles[test] = cell.failure
    return obstacles


def _retry(
    project: Project, original: Original, mutant: Mutant, test: str, cell: Cell | None, job: Job
) -> tuple[Kind, str]:
    """A cell is about its test running alone, unless that test needs the ones before it."""
    if not (cell and cell.failure.startswith(_IN_ORDER_ONLY)) and original.passes_alone(test):
        return _compare(original, test, cell, run_plain(project, mutant, {test: job}).ending(test))
    earlier = dict(takewhile(lambda entry: entry[0] != test, original.jobs.items()))
    ran = run_plain(project, mutant, earlier | {test: job})
    kind, detail = _compare(original, test, cell, ran.ending(test))
    if kind == "false survivor" and set(ran.failures) - {test, *original.ran.failures}:
        return "not checked", f"it needs earlier tests, of which some fail; {detail}"
    return kind, detail


def _compare(original: Original, test: str, cell: Cell | None, ending: Ending) -> tuple[Kind, str]:
    claim, how = cell.outcome if cell else "passed", ending.how
    story = f"matrix: {claim}; pytest: {how}, by {ending.basis}"
    if claim == "skipped" and how in ("skipped", "xfail", "missing"):
        return "agrees", "skip"
    if claim in ("flaky", "starved") or how in ("missing", "discarded", "xfail"):
        return "not checked", story
    if not cell or claim not in CATCHES:
        if how in ("passed", "skipped"):
            return ("agrees", ending.basis) if how == claim else ("differs", story)
        return "false survivor", story
    is_generated = original.kinds[test] != "example"
    if how in ("passed", "skipped"):
        # The counterexample could not be passed, and it need not be among the recorded examples.
        may_be_fresh = cell.counterexample and ending.basis == "recorded examples"
        return "not checked" if may_be_fresh else "false kill", story
    if (is_generated and misfired(cell, ending)) or (how == "hung" and claim != "timeout"):
        return "not checked", story
    return "agrees", "hang" if how == "hung" else ending.basis
