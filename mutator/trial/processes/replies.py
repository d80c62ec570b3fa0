"""Reads a process's replies to a run, and makes one up for the test in which it dies."""

import os
from collections.abc import Iterator, Sequence
from typing import Literal

from mutator.trial.properties import RecordedProperty
from mutator.wire.messages import Counterexample, Patience, Refused, Reply, Result, Run
from mutator.wire.shared_memory import EXAMPLE, NO_EXAMPLE, SEARCH, TASK

from .launcher import Launcher
from .limits import Limits
from .process import Died, Process

BRIEF = Patience(seconds=0.05, factor=5, blocked_seconds=0.2)
SHORT = Patience(seconds=0.2, factor=5, blocked_seconds=0.5)
LONG = Patience(seconds=1.5, factor=20, blocked_seconds=4)
# For a test on a mutant that has been caught, where only a cell is at stake.
ONCE_CAUGHT = LONG._replace(seconds=0.5)
# For a wait that is all that speaks against a mutant.
LONGEST = LONG._replace(blocked_seconds=20)


class CannotSwap(Exception):
    """The mutant needs a process of its own, or has to be collected afresh."""


def replies_to(
    run: Run,
    process: Process,
    launcher: Launcher,
    properties: Sequence[RecordedProperty],
    most_memory: float = float("inf"),
    *,
    is_interactive: bool = False,
) -> Iterator[tuple[int, Reply]]:
    """Each with its task's number. If the process dies, those that it held back are lost."""
    launcher.guard.in_tests = process.is_busy = True
    process.has_waited_too_long = False
    launcher.memory.numbers[TASK] = done = 0
    process.send(run)
    while done < len(properties):
        limits = _limits(run, properties[done], most_memory, is_interactive)
        replies = _receive(process, launcher, limits)
        if not replies:
            process.is_busy = False
            raise CannotSwap
        if replies[-1].result.outcome == "timeout":
            replies[-1] = replies[-1]._replace(waited=process.has_waited_too_long)
        if process.ended:
            done = max(done, launcher.memory.numbers[TASK])
        process.is_busy = done + len(replies) < len(properties) and not replies[-1].last
        yield from enumerate(replies, done)
        if replies[-1].last:
            return
        done += len(replies)


def _limits(run: Run, prop: RecordedProperty, memory: float, is_interactive: bool) -> Limits:
    if is_interactive:
        return Limits(float("inf"), float("inf"))
    recorded, patience = prop.recorded, run.patience
    budget = patience.budget(max(recorded.cost, recorded.example_cost, recorded.wall))
    return Limits(
        cpu=2 * budget + 2 + run.fixture_seconds,  # the process's own clock should come first
        blocked=patience.wait(recorded.wall) + run.fixture_seconds,
        memory=memory,
        grace=2 + run.fixture_seconds,
        # Windows does not say whether the main thread waits.
        cpu_while_waiting=float("inf") if os.name == "nt" else budget + run.fixture_seconds,
    )


def _receive(process: Process, launcher: Launcher, limits: Limits) -> list[Reply]:
    before_shrinking = None
    try:
        while not isinstance(reply := process.receive(limits), list):
            if isinstance(reply, Refused):  # an interrupt came between tests, and ended pytest
                process.kill()
                cause: Literal["time", "exit"] = "time" if reply.out_of_time else "exit"
                raise Died(cause, f"pytest ended early, with exit status {reply.exit_status}.")
            before_shrinking = reply
        return reply
    except Died as death:
        numbers = launcher.memory.numbers
        example = Counterexample(numbers[SEARCH], launcher.memory.running_example(), {})
        result = before_shrinking or Result(
            "timeout" if death.cause == "time" else "crashed",
            "" if death.cause == "time" else str(death),
            counterexample=None if numbers[EXAMPLE] == NO_EXAMPLE else example,
        )
        hits, stopped = launcher.memory.take_mask(), launcher.guard.activity.stopped
        return [Reply(result, hits=hits, left_state=True, stopped=bool(stopped), last=True)]
