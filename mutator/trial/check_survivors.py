"""Checks the shortcuts against plain pytest, on what users act on: the mutants that were missed.

Each round writes one survivor of every function into a copy at once, and runs the whole suite on
the plain path. One more round makes every function that seemed unreached raise. If pytest stays
green, all is well. If not, the round is split until the functions at fault are found.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from functools import partial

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


def misjudged(
    trial: StartedTrial, missed: Sequence[Mutation], required: Set[Mutation]
) -> set[Function]:
    """The functions in which plain pytest notices what the shortcuts did not.

    There are a few rounds, or more if they are quick, and always enough for the `required` mutants.
    """
    unmutated, found = trial.unmutated, set[Function]()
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
    for number, each in enumerate(_rounds(trial, survivors)):
        if number >= count and required.isdisjoint(mutation for _, mutation in each):
            break
        rounds.append(each)

    def check(programs: Programs, each: Round) -> None:
        found.update(_at_fault(programs, each))
        trial.progress.advance()

    if rounds:
        trial.progress.begin("Checking survivors with plain pytest", len(rounds))
        trial.workers.share(check, rounds)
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


def _at_fault(programs: Programs, each: Round, only: Set[str] = frozenset()) -> list[Function]:
    """With `only`, it runs just the tests with these ids, which pass on the original."""
    edits = tuple(edit for _, mutation in each for edit in mutation.edits)

    def run(tests: Set[str]) -> SuiteRun:
        together = Mutation("", "", "", "", edits)
        return programs.plainly(together, partial(programs.run_suite, only=tests))

    mutant = run(only)
    if not mutant.failures and (only or mutant.exit_status == 0):
        return []
    if not only:
        # Two survivors often fail a test together, and most tests can show that alone.
        failures = mutant.failures
        if (
            failures
            and _suite_seconds(programs.unmutated) > _SECONDS_WORTH_FEWER_TESTS
            and run(failures).failures == failures
            and not programs.run_suite(programs.plain_original(), failures).failures
        ):
            only = failures
        elif _is_like_original(programs.plain_suite, mutant):
            return []
    if len(each) == 1:
        return [each[0][0]]
    middle = len(each) // 2
    return _at_fault(programs, each[:middle], only) + _at_fault(programs, each[middle:], only)


def _is_like_original(original: SuiteRun, mutant: SuiteRun) -> bool:
    is_same = bool(mutant.failures) or mutant.exit_status == original.exit_status
    return is_same and mutant.failures <= original.failures
