"""Compares a mutant's status with what plain pytest says of the whole suite, run in order."""

from mutator.matrix import CATCHES, Cell, Mutant

from .cells import misfired
from .findings import Finding, Kind
from .original import Original
from .plain import FAILURES, Ran, Suite, run_plain
from .project import Project

_RED = ("killed", "timeout", "broke_import")
_GREEN = ("survived", "not_reached", "accepted")
_MOST_TRIED_ALONE = 10


def writes_outside(mutant: Mutant) -> bool:
    """Such a mutant must not run here, since plain pytest would let it change the user's files."""
    return "Mutator kept it from changing" in mutant.note


def audit_status(
    project: Project, original: Original, mutant: Mutant, *, stop_at_failure: bool
) -> Finding:
    if mutant.status not in (*_RED, *_GREEN):
        return Finding("not checked", mutant.id, "", f"its status is {mutant.status}")
    cells = [cell for cell in project.matrix.cells if cell.mutant == mutant.id]
    ignored = _taking_no_part(project, original)
    # These may fail or pass by luck.
    doubtful = {*original.obstacles, *(cell.property for cell in cells if cell.outcome == "flaky")}
    suite = Suite(original.longest, ignored | doubtful, stop_at_failure)
    ran = run_plain(project, mutant, original.jobs, suite)
    failures = [name for name in ran.failures if name not in ignored]
    if project.matrix.request.property_globs:  # a test that the mutant adds was not selected
        failures = [name for name in failures if name in original.ran.endings or "::" not in name]
    if evidence := _why_red(ran, original, [name for name in failures if name not in doubtful]):
        name, how = evidence
        if mutant.status in _RED:
            return Finding("agrees", mutant.id, name, how)
        return Finding("false survivor", mutant.id, name, f"{mutant.status}, but {how}")
    if mutant.status in _RED:
        kind, test, detail = _find_catch_alone(project, original, mutant, cells)
        return Finding(kind, mutant.id, test, detail)
    if unsure := failures or [test for test, end in ran.endings.items() if end.how == "discarded"]:
        return Finding("not checked", mutant.id, unsure[0], "it fails, perhaps by luck")
    return Finding("agrees", mutant.id, "", "pytest stays green")


def _taking_no_part(project: Project, original: Original) -> set[str]:
    """What fails unmutated, is `xfail`, or was not in the run. A skipped test does take part."""
    matrix, endings = project.matrix, original.ran.endings
    ignored = {*original.ran.failures, *(t for t, end in endings.items() if end.how == "xfail")}
    ignored |= {prop.id for prop in matrix.properties if prop.unusable not in (None, "skipped")}
    if matrix.request.property_globs:
        ignored |= endings.keys() - {prop.id for prop in matrix.properties}
    return ignored


def _why_red(ran: Ran, original: Original, failures: list[str]) -> tuple[str, str] | None:
    """The first test or collector to fail, and how it did."""
    if failures:
        name = failures[0]
        if name in ran.uncollected:
            return name, "collection fails"
        return name, "a test hangs" if ran.endings[name].how == "hung" else "a test fails"
    # Status 1 is for failed tests, which here can only be those that settle nothing.
    excused = ran.failures or (
        ran.exit_status == 1 and any(e.how in ("xfail", "discarded") for e in ran.endings.values())
    )
    if ran.exit_status != original.ran.exit_status == 0 and not excused:
        return "", f"pytest exits with {ran.exit_status}"
    return None


def _find_catch_alone(
    project: Project, original: Original, mutant: Mutant, cells: list[Cell]
) -> tuple[Kind, str, str]:
    """The suite is green, but a test may fail alone, or on an example that was not recorded."""
    catches = {cell.property: cell for cell in cells if cell.outcome in CATCHES}
    catchers = [*catches, *mutant.caught_by]
    doubt = None
    for test in catchers[:_MOST_TRIED_ALONE]:
        if test in original.obstacles:
            doubt = test, original.obstacles[test]
        elif test in original.jobs and original.passes_alone(test):
            job = original.jobs[test]
            if run_plain(project, mutant, {test: job}).ending(test).how in FAILURES:
                return "agrees", test, "a test fails alone"
            if job.examples and test in catches and catches[test].counterexample:
                job = job._replace(counterexample=catches[test].counterexample)
                ending = run_plain(project, mutant, {test: job}).ending(test)
                if ending.how in FAILURES and not misfired(catches[test], ending):
                    return "agrees", test, "a counterexample fails"
                if ending.how != "passed" or ending.basis != "counterexample":
                    doubt = test, "its counterexample may be fresh, and cannot be passed to it"
    if doubt:
        return "not checked", *doubt
    return "false kill", "".join(catchers[:1]), f"{mutant.status}, but pytest stays green"
