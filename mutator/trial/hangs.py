"""Decides how long to wait for a mutant's slow tests, and claims only the hangs that were seen.

The first gets the full wait, and the others a short one. If few of those run out, they get a longer
one after all. A mutant that only waits speak against gets the longest.
"""

import time
from collections.abc import Callable

from mutator.matrix import CATCHES
from mutator.wire.messages import Patience, Result

from .processes.batches import Answer
from .processes.replies import BRIEF, LONG, LONGEST, ONCE_CAUGHT, SHORT
from .properties import RecordedProperty

_MOST_FURTHER_HANGS = 2  # that are waited out
_SECONDS_FOR_FURTHER_HANGS = 2  # which the mutant's other properties share
_SECONDS_AFTER_MANY_HANGS = 0.04
NOT_WAITED_FOR = Result(
    "skipped", "It was slow, and was not waited for: the mutant hangs other properties."
)


class Hangs:
    def __init__(
        self,
        run_alone: Callable[[RecordedProperty, Patience], Answer],
        passes: Callable[[RecordedProperty, Patience], Answer | None],
        *,
        waits_for_all: bool,
    ) -> None:
        """`passes` also runs it alone, and gives None as soon as it catches the mutant."""
        self.patience = LONG  # for the next process
        self._further = 0
        self.only_after_others: dict[RecordedProperty, Result] = {}  # these end when run alone
        self._run_alone, self._passes, self.waits_for_all = run_alone, passes, waits_for_all

    def meet(self, answer: Answer, tests: int) -> Answer:
        """What to make of a timeout for now. `tests` is how many the mutant has."""
        if self.patience != LONG:
            self._further += 1
            if self._further > _MOST_FURTHER_HANGS:
                seconds = min(self.patience.seconds, _SECONDS_AFTER_MANY_HANGS)
                self.patience = self.patience._replace(seconds=seconds)
            return answer.with_result(NOT_WAITED_FOR)
        if not answer.alone:
            # Slow as it was, it is its own hang if it does not end quickly without the others.
            is_sure = not (answer.reply.found_state or self.waits_for_all)
            alone = self._run_alone(answer.prop, BRIEF if is_sure else LONG)
            if alone.result.outcome != "timeout":
                if alone.result.outcome not in CATCHES:
                    self.only_after_others[answer.prop] = answer.result
                return alone
        if not self.waits_for_all:
            seconds = min(SHORT.seconds, max(_SECONDS_FOR_FURTHER_HANGS / tests, 0.015))
            self.patience = Patience(seconds, SHORT.factor, blocked_seconds=0.2 + 2 * seconds)
        return answer

    def settle(self, answers: dict[RecordedProperty, Answer], *, first_kill: bool) -> bool:
        """Wait for more, now that all have run. Says whether some are still not waited for."""
        if not any(map(is_firm, answers.values())):
            self._wait_longest(answers)
        left = [prop for prop, answer in answers.items() if answer.result == NOT_WAITED_FOR]
        is_caught = any(answer.result.outcome in CATCHES for answer in answers.values())
        if is_caught and (first_kill or len(left) > _MOST_FURTHER_HANGS):
            return bool(left)
        patience = ONCE_CAUGHT if is_caught else LONG
        answers |= {prop: self._run_alone(prop, patience) for prop in left}
        return False

    def _wait_longest(self, answers: dict[RecordedProperty, Answer]) -> None:
        """Until one of them catches the mutant, or all together have taken that long."""
        deadline = time.monotonic() + LONGEST.blocked_seconds
        for prop, answer in list(answers.items()):
            if answer.result == NOT_WAITED_FOR:
                answers[prop] = answer = self._run_alone(prop, LONG)
            if answer.result.outcome == "timeout" and not is_firm(answer):
                if time.monotonic() > deadline or not (passed := self._passes(prop, LONGEST)):
                    return
                answers[prop] = passed
            elif is_firm(answer):
                return


def is_firm(answer: Answer) -> bool:
    """Whether it is a catch that no longer wait would undo."""
    outcome = answer.result.outcome
    return outcome in CATCHES and not (outcome == "timeout" and answer.reply.waited)
