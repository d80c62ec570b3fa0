"""Checks the shortcuts against plain pytest, on what users act on: the mutants that were missed.

Each round writes one survivor of every function into a copy at once, and runs the whole suite on
the plain path. One more round makes every function that seemed unreached raise. If pytest stays
green, all is well. If not, the round is split until the functions at fault are found.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from functools import partial
from typing import NamedTuple

from mutator.compiling import parse_quietly
from mutator.mutation import Edit, Mutation, Position
from mutator.wire.probes import first_line, has_docstring, top_level_functions

from .programs import Programs, SuiteRun
from .properties import UnmutatedRun
from .started import StartedTrial

_FEWEST_ROUNDS = 2
_SECONDS_FOR_MORE_ROUNDS = 1.2
_SECONDS_WORTH_FEWER_TESTS = 1
_SECONDS_TO_START_PYTEST = 0.2
_SECONDS_FOR_A_TEST = 0.0005  # to collect it and to report it
_RAISE = 'raise SystemExit("Mutator took this function to be unreached.")'

Function = tuple[str, str]  # a file, and a top-level function or "" for the rest of it
Round = list[tuple[Function, Mutation]]


class Misjudged(NamedTuple):
    by_shortcuts: set[Function]
    # Only tests that draw from `random` failed, and those had run on the mutant with another seed.
    by_chance: set[Function]


class _Check(NamedTuple):
    round: Round
    is_plain: bool = True  # else it takes pytest's protocol only if it fails without
    failures: frozenset[str] = frozenset()  # the ids of the tests that a larger round failed
    runs_only_those: bool = False


def misjudged(
    trial: StartedTrial, missed: Sequence[Mutation], required: Set[Mutation]
) -> Misjudged:
    """The functions in which plain pytest notices what the shortcuts did not.

    There are a few rounds, or more if they are quick, and always enough for the `required` mutants.
    """
    unmutated, found = trial.unmutated, Misjudged(set(), set())
    count = max(_FEWEST_ROUNDS, int(_SECONDS_FOR_MORE_ROUNDS / _suite_seconds(unmutated)))
    reached = unmutated.collected.hits
    for prop in unmutated.runnable:
        reached |= prop.influences

    def rank(mutation: Mutation) -> tuple[bool, ...]:
        """A replaced body comes late, since it hides the survivors in all that it would call."""
        has_run = bool(trial.sites.site(mutation).reach & reached)
        drops_a_statement = mutation.edits[0].text == "pass"
        return (
            mutation not in required,
            not has_run,
            mutation.operator == "body",
            not drops_a_statement,
        )

    unreached = {m for m in missed if _is_in_unreached_function(trial, m, reached)}
    raising = _raising(trial, {function_of(trial, mutation) for mutation in unreached})
    rounds = [raising] if raising else []
    survivors = sorted((m for m in missed if m not in unreached), key=rank)
    plain = len(rounds) + count
    for number, each in enumerate(_rounds(trial, survivors)):
        if number >= count and required.isdisjoint(mutation for _, mutation in each):
            break
        rounds.append(each)

    checks = [_Check(each, is_plain=number < plain) for number, each in enumerate(rounds)]
    phase, parts = "Checking survivors with plain pytest", list[_Check]()

    def run(programs: Programs, check: _Check) -> None:
        if failed := _failed(programs, check):
            if len(check.round) == 1:
                function, mutation = check.round[0]
                contenders = unmutated.contenders(trial.sites.site(mutation))
                chancy = {
                    p.item.id for p in contenders if p.recorded.uses_random and not p.has_examples
                }
                is_chance = failed.failures and failed.failures <= chancy
                (found.by_chance if is_chance else found.by_shortcuts).add(function)
            else:
                parts.extend(_split(programs, failed))
        trial.progress.advance()

    while checks:
        trial.progress.begin(phase, len(checks))
        trial.workers.share(run, checks)
        phase, checks, parts = "Narrowing down what plain pytest caught", parts, []
    return found


def _suite_seconds(unmutated: UnmutatedRun) -> float:
    tests = sum(prop.seconds + _SECONDS_FOR_A_TEST for prop in unmutated.usable)
    return _SECONDS_TO_START_PYTEST + unmutated.fixture_seconds + tests


def function_of(trial: StartedTrial, mutation: Mutation) -> Function:
    span = trial.sites.site(mutation).functions[0]
    return mutation.edits[0].file, span.name if span else ""


def _is_in_unreached_function(trial: StartedTrial, mutation: Mutation, reached: int) -> bool:
    file, name = function_of(trial, mutation)
    bodies = [span.probe for span in trial.sites.files[file].functions if span.name == name]
    return len(mutation.edits) == 1 and bool(bodies) and not any(reached >> p & 1 for p in bodies)


def _rounds(trial: StartedTrial, waiting: Sequence[Mutation]) -> Iterator[Round]:
    """Deal the survivors out in order, with at most one of each function in a round.

    Outside functions, each line counts as one, so that a table does not take a round for each row.
    """
    while waiting:
        taken: dict[tuple[Function, int], Mutation] = {}
        spans: dict[str, list[Edit]] = defaultdict(list)
        later = []
        for mutation in waiting:
            function = function_of(trial, mutation)
            place = function, 0 if function[1] else mutation.edits[0].site.line
            if place in taken or any(
                edit.start <= other.end and other.start <= edit.end
                for edit in mutation.edits
                for other in spans[edit.file]
            ):
                later.append(mutation)
            else:
                taken[place] = mutation
                for edit in mutation.edits:
                    spans[edit.file].append(edit)
        waiting = later
        yield [(function, mutation) for (function, _), mutation in taken.items()]


def _raising(trial: StartedTrial, functions: set[Function]) -> Round:
    """For each function, an edit that makes it raise as soon as it runs."""
    edits: dict[Function, list[Edit]] = defaultdict(list)
    for file in sorted({file for file, _ in functions}):
        source = trial.plan.sources[file]
        for function in top_level_functions(parse_quietly(source.text)):
            body = function.node.body[has_docstring(function.node) :]
            if (file, function.name) in functions and body:
                line = first_line(body[0])
                start = source.line_starts[line - 1]
                text = trial.sites.files[file].lines[line - 1]
                before = text.encode()[: body[0].col_offset].decode()
                added = f"{_RAISE}; " if before.strip() else f"{_RAISE}\n{before}"
                at, site = start + len(before), Position(line, len(before))
                edits[file, function.name].append(Edit(file, at, at, added, site, site))
    return [(each, Mutation("", "", "", each[1], tuple(edits[each]))) for each in edits]


def _together(each: Round) -> Mutation:
    return Mutation("", "", "", "", tuple(edit for _, mutation in each for edit in mutation.edits))


def _passes_directly(programs: Programs, each: Round) -> bool:
    """On the plain path, but for calling those tests directly that need no protocol."""
    if any(prop.handling.plain for prop in programs.unmutated.runnable):
        return False
    ran = programs.plainly(_together(each), partial(programs.run_suite, direct=True))
    return ran == SuiteRun(frozenset(), 0)


def _failed(programs: Programs, check: _Check) -> _Check | None:
    """The check with what it failed, or None if it passes."""

    def run(tests: Set[str]) -> SuiteRun:
        return programs.plainly(_together(check.round), partial(programs.run_suite, only=tests))

    if not check.is_plain and _passes_directly(programs, check.round):
        return None
    mutant = run(check.failures if check.runs_only_those else frozenset())
    failures = mutant.failures
    if not failures and (check.runs_only_those or mutant.exit_status == 0):
        return None
    if check.runs_only_those:
        return check
    # Two survivors often fail a test together, and most tests can show that alone.
    fail_alone = bool(
        failures
        and not check.failures
        and _suite_seconds(programs.unmutated) > _SECONDS_WORTH_FEWER_TESTS
        and run(failures).failures == failures
        and not programs.run_suite(programs.plain_original(), failures).failures
    )
    if not fail_alone and _is_like_original(programs.plain_suite, mutant):
        return None
    return _Check(check.round, True, failures, fail_alone)


def _split(programs: Programs, check: _Check) -> list[_Check]:
    """Leave the survivors that no failed test reaches apart, and halve the others."""
    reached, each = 0, check.round
    for prop in programs.unmutated.runnable:
        reached |= prop.influences if prop.item.id in check.failures else 0
    near = [entry for entry in each if programs.sites.site(entry[1]).reach & reached] or each
    parts = near[: len(near) // 2], near[len(near) // 2 :], [e for e in each if e not in near]
    return [check._replace(round=part) for part in parts if part]


def _is_like_original(original: SuiteRun, mutant: SuiteRun) -> bool:
    is_same = bool(mutant.failures) or mutant.exit_status == original.exit_status
    return is_same and mutant.failures <= original.failures
