"""Runs the unmutated program as the mutants will be run, to find how each property must be handled.

A property that fails there may need earlier tests, or the plain path. Otherwise it is flaky.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from mutator.wire.messages import Job, Replay, Result, Run

from .cache.unmutated import Keeper
from .plan import Plan
from .processes.batches import MOST_RESTARTS, Answer, Program, WriteStopped
from .processes.launcher import Launcher
from .processes.pool import Pool
from .processes.replies import LONG
from .programs import Programs
from .properties import Handling, RecordedProperty, UnmutatedRun
from .record import probed_original
from .sites import Sites

_SECONDS_FOR_ROUNDS = 0.5
_MOST_ROUNDS = 8
_PARTS, _FEWEST_TO_SPLIT = 4, 100  # whatever the number of workers, so that the result is the same
_ROUNDS_TO_CLEAR, _SLOW_ROUNDS_TO_CLEAR = 10, 3
_MOST_NEEDS_DROPPED_SINGLY = 8
_ALL = Replay(None, shrink=False)


def control_in_reverse(
    probed: Program,
    launchers: Pool[Launcher],
    unmutated: UnmutatedRun,
    sites: Sites,
    plan: Plan,
    keeper: Keeper,
) -> None:
    """Run each property without the tests before it, and see what it reaches then."""
    usable = [prop for prop in reversed(unmutated.usable) if not prop.handling.plain]
    # Examples have each run twice already, so they need this only if earlier tests left state.
    usable = [prop for prop in usable if prop.hidden_hits or not prop.has_examples]
    is_cheap = probed.forks and unmutated.fixture_seconds < _SECONDS_FOR_ROUNDS
    settings = Run(LONG, restart="always" if is_cheap else "if_cheap", direct=not plan.reference)
    is_split = is_cheap and len(usable) >= _FEWEST_TO_SPLIT
    size = math.ceil(len(usable) / _PARTS) if is_split else len(usable) or 1
    parts = [usable[start : start + size] for start in range(0, len(usable), size)]
    programs, runs, stops = {probed.launcher: probed}, list[list[Answer]](), list[WriteStopped]()

    def run_part(launcher: Launcher, part: list[RecordedProperty]) -> None:
        program = programs.setdefault(launcher, probed_original(launcher, unmutated))
        try:
            jobs = [(prop, _ALL) for prop in part if prop not in known]
            runs.append([known[prop] for prop in part if prop in known])
            runs.append(list(program.run(jobs, lambda: settings, on_answer=keep)))
        except WriteStopped as stop:
            stops.append(stop)

    is_slow = sum(prop.seconds for prop in usable) > unmutated.collection_seconds / 2
    is_apart = not (unmutated.shares_anything or probed.launcher.outside.shared)
    count = len(parts) if is_slow and is_apart else 1
    with keeper("in reverse", probed.launcher, unmutated) as (known, keep):
        launchers.of(launchers.workers[: count or 1], []).share(run_part, parts)
    for program in programs.values():
        program.close()
    if stops:
        raise stops[0]
    restarts = sum(answer.alone for ran in runs for answer in ran) - len(parts)
    unmutated.tests_leave_state = restarts >= MOST_RESTARTS
    for ran in runs:
        _note_reach(ran, unmutated, sites)


def _note_reach(answers: list[Answer], unmutated: UnmutatedRun, sites: Sites) -> None:
    """A test can depend unseen only on code that left state before it in both orders."""
    left_by_earlier = sites.all_probes
    for answer in answers:
        prop, reply = answer.prop, answer.reply
        prop.exclusive |= bool(answer.shared)
        hits = reply.hits | sites.probes_of(reply.usage.unprobed if reply.usage else ())
        left_by_earlier *= not answer.alone
        if answer.result.outcome != "passed":
            unmutated.doubted[prop] = answer.result
        else:
            prop.examples_tell &= not hits & ~prop.hits
            prop.hits |= hits
            prop.hidden_hits &= left_by_earlier if reply.found_state else 0
        left_by_earlier |= hits if reply.left_state or answer.result.outcome != "passed" else 0


def control(workers: Pool[Programs], unmutated: UnmutatedRun) -> None:
    """Plain tests have run only twice, so they get more rounds while that is cheap."""
    for prop in unmutated.usable:
        if prop.handling.plain and prop.recorded.uses_random:  # it may have passed by luck
            unmutated.doubted.setdefault(prop, Result("flaky", "It depends on `random`."))
    usable = [prop for prop in unmutated.usable if prop not in unmutated.doubted]
    slow = [prop for prop in usable if prop.handling.plain]
    tests = [prop for prop in usable if not prop.has_examples and not prop.handling.plain]
    chancy = [prop for prop in tests if prop.recorded.uses_random]
    cost = sum(prop.recorded.wall for prop in tests) + unmutated.fixture_seconds + 0.001
    forks = all(workers.each(lambda programs: programs.original.forks))
    rounds = min(_MOST_ROUNDS, int(_SECONDS_FOR_ROUNDS / cost)) if forks else 0
    batches = [slow[::-1], *[tests] * rounds]
    for number in range(_MOST_ROUNDS if forks else 2):
        batches.append([prop for prop in chancy if number * prop.seconds < _SECONDS_FOR_ROUNDS])

    def run_round(programs: Programs, job: tuple[int, list[RecordedProperty]]) -> None:
        shuffle, batch = job
        program = programs.plain_original(1) if batch and batch[0].handling.plain else None
        unmutated.doubted.update(_failures(program or programs.original, batch, shuffle))

    workers.share(run_round, enumerate(batches))
    examine_doubted(workers, unmutated)


def examine_doubted(workers: Pool[Programs], unmutated: UnmutatedRun) -> None:
    doubted = [prop for prop in unmutated.usable if prop in unmutated.doubted]
    workers.share(lambda programs, prop: examine(programs, prop, unmutated.doubted[prop]), doubted)
    unmutated.doubted.clear()


def examine(programs: Programs, prop: RecordedProperty, seen: Result) -> None:
    """Find a handling under which the property passes steadily, or else set it aside as flaky."""
    earlier = [test for test in programs.unmutated.tests[: prop.position] if not test.ends_process]
    must_be_plain = prop.handling.plain or programs.original.is_plain
    for plain in [True] if must_be_plain else [False, True]:
        handling = replace(prop.handling, plain=plain and not programs.plan.reference, needs=())
        program = programs.plain_original() if plain else programs.original
        needs = _needs(program, replace(prop, handling=handling), earlier)
        if needs is not None:
            handling = replace(handling, needs=needs)
            if _is_steady(programs, replace(prop, handling=handling), plain=plain):
                prop.handling = handling
                programs.unmutated.known_contenders.clear()
                return
    place = " at {}:{}".format(*seen.location) if seen.location else ""
    prop.output = (
        f"Without any mutant it passed once, and then gave '{seen.outcome}'{place}.\n{seen.failure}"
    )
    prop.unusable = "flaky"
    programs.unmutated.known_contenders.clear()


def _needs(
    program: Program, prop: RecordedProperty, earlier: Sequence[RecordedProperty]
) -> tuple[RecordedProperty, ...] | None:
    """Few of the earlier tests, after which it passes. None if not even all of them do."""

    def suffice(needs: Sequence[RecordedProperty]) -> bool:
        handling = Handling(apart=True, needs=tuple(needs))
        return not any(_failures(program, [replace(prop, handling=handling)], 0))

    needed_by_others = {need for test in earlier for need in test.handling.needs}
    guesses = (
        (),
        tuple(test for test in earlier if test in needed_by_others),
        tuple(test for test in earlier if test.item.file == prop.item.file),
        tuple(earlier),
    )
    needs = next(filter(suffice, dict.fromkeys(guesses)), None)
    while needs and len(needs) > 1:
        middle = len(needs) // 2
        fewer = [needs[middle:], needs[:middle]]
        if 2 < len(needs) <= _MOST_NEEDS_DROPPED_SINGLY:
            fewer += [needs[:n] + needs[n + 1 :] for n in range(len(needs))]
        if not (smaller := next(filter(suffice, fewer), None)):
            break
        needs = smaller
    return needs


def _is_steady(programs: Programs, prop: RecordedProperty, *, plain: bool) -> bool:
    is_cheap = not plain and programs.original.forks and not prop.handling.needs
    rounds = _ROUNDS_TO_CLEAR if is_cheap or prop.recorded.uses_random else _SLOW_ROUNDS_TO_CLEAR
    # A property's examples were recorded under one seed of `random`, and need that one.
    shuffles = [0 if prop.has_examples else n + 1 for n in range(rounds)]
    return not any(
        any(_failures(programs.plain_original(n) if plain else programs.original, [prop], n))
        for n in shuffles
    )


def _failures(
    program: Program, properties: Sequence[RecordedProperty], shuffle: int
) -> Iterator[tuple[RecordedProperty, Result]]:
    jobs: list[tuple[RecordedProperty, Job]] = [(prop, _ALL) for prop in properties]
    settings = Run(LONG, direct=not program.is_plain, shuffle=shuffle)
    for answer in program.run(jobs, lambda: settings):
        if answer.result.outcome != "passed":
            yield answer.prop, answer.result
