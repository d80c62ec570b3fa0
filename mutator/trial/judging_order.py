"""Judges the mutants in an order that makes a long run useful long before it ends.

They are shuffled, so that any first few are a fair sample. If the full matrix will take long, every
mutant gets its status first, and the other cells come after that.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from mutator.digests import digest
from mutator.mutation import Mutation

from .cache.cells import Cache, Judgement
from .cache.reads import Reads
from .check_survivors import Function, function_of, misjudged
from .judge import Judge
from .started import StartedTrial

_LONG_RUN_SECONDS = 60
# An estimate needs this many seconds, and this many mutants or else the longer time.
_SECONDS_TO_ESTIMATE, _MUTANTS_TO_ESTIMATE, _MOST_SECONDS_TO_ESTIMATE = 3, 20, 10
_PLAINLY = "Judging without shortcuts"


def shuffled(mutations: Sequence[Mutation], seed: int) -> list[Mutation]:
    """The named ones as they are, and then the others."""
    return sorted(
        mutations, key=lambda mutation: "" if mutation.named else digest(seed, mutation.id)
    )


class Judging:
    def __init__(self, trial: StartedTrial, cache: Cache, reads: Reads) -> None:
        self._trial = trial
        self.final = Judge(trial, cache, reads, first_kill=trial.plan.first_kill)
        self.statuses = Judge(trial, cache, reads, first_kill=True)
        self.seconds = 0.0  # less the checks of the survivors, which do not grow with their number
        self._is_long_run = False
        self._misjudged: set[Function] = set()
        self._caught_by_chance: set[Mutation] = set()  # or survivors beside one that was

    @property
    def judged(self) -> dict[str, Judgement]:
        """All that is known so far."""
        return self.statuses.judged | self.final.judged

    def judge(self, mutations: Sequence[Mutation], on_statuses: Callable[[], None]) -> None:
        """`on_statuses` is called if every mutant has its status long before the end."""
        plan, final, statuses = self._trial.plan, self.final, self.statuses
        ordered, began = shuffled(mutations, plan.seed), time.monotonic()
        is_long = partial(self._is_long, began, len(ordered))
        final.judge(
            ordered, "Judging", gives_up=bool if plan.first_kill or plan.reference else is_long
        )
        if rest := [mutation for mutation in ordered if mutation.id not in final.judged]:
            statuses.judge(rest, "Judging, statuses first")
            self.seconds = time.monotonic() - began
            self._check_survivors(statuses, mutations)
            on_statuses()
            began = time.monotonic()
            self._fill_in(mutations)
        self.seconds += time.monotonic() - began
        self._check_survivors(final, mutations)

    def _is_long(self, began: float, count: int) -> bool:
        done, seconds = len(self.final.judged), time.monotonic() - began
        can_tell = done >= _MUTANTS_TO_ESTIMATE or seconds > _MOST_SECONDS_TO_ESTIMATE
        left = seconds / max(done, 1) * (count - done)
        is_worth_it = left > _LONG_RUN_SECONDS / 2 and seconds + left > _LONG_RUN_SECONDS
        self._is_long_run |= seconds > _SECONDS_TO_ESTIMATE and can_tell and is_worth_it
        return self._is_long_run

    def _fill_in(self, mutations: Sequence[Mutation]) -> None:
        """A mutant that nothing caught has all its cells already."""
        final, plain, fast = self.final, list[Mutation](), list[Mutation]()
        for mutation in shuffled(mutations, self._trial.plan.seed):
            status = self.statuses.judged.get(mutation.id)
            # A kill that proved flaky has kept the other properties from running.
            if status and not (status.is_caught or status.has_flaky_cell):
                final.adopt(mutation, status)
            elif (
                function_of(self._trial, mutation) in self._misjudged
                or mutation in self._caught_by_chance
            ):
                plain.append(mutation)
            elif status:
                fast.append(mutation)
        final.judge(fast, "Filling in the matrix")
        if plain:
            final.judge(plain, _PLAINLY, plain=True)

    def _check_survivors(self, judge: Judge, mutations: Sequence[Mutation]) -> None:
        """Where plain pytest disagrees with the shortcuts, judge that function without them."""
        trial, judged = self._trial, self.judged
        unchecked = [mutation for mutation in mutations if not judged[mutation.id].is_checked]
        missed = [mutation for mutation in unchecked if judged[mutation.id].is_missed]
        if not (missed and trial.unmutated.runnable):
            return
        left_state = {mutation for mutation in missed if judged[mutation.id].left_state}
        by_shortcuts, by_chance = misjudged(trial, missed, left_state)
        self._misjudged |= by_shortcuts
        doubted = {m for m in missed if function_of(trial, m) in by_shortcuts | by_chance}
        if not judge.first_kill:
            doubted |= {m for m in unchecked if function_of(trial, m) in by_shortcuts}
        self._caught_by_chance |= {m for m in doubted if function_of(trial, m) in by_chance}
        if again := [mutation for mutation in unchecked if mutation in doubted]:
            for mutation in again:
                self.final.judged.pop(mutation.id, None)
            judge.judge(again, _PLAINLY, plain=True)
        for mutation in missed:
            owner = self.final if mutation.id in self.final.judged else self.statuses
            owner.adopt(mutation, replace(owner.judged[mutation.id], is_checked=True))
