"""Judges a list of mutants, taking from the cache what it can and saving each as it is done."""

import os
from collections.abc import Callable, Sequence
from contextlib import closing, suppress

from mutator.matrix import CATCHES
from mutator.mutation import Mutation

from .attempt import Attempt, Tried
from .cache.cells import Cache, Judgement
from .cache.reads import Reads
from .cells import cell_of
from .control import examine_doubted
from .processes.batches import BrokeImport
from .processes.launcher import NotCollected
from .processes.warm import NotWarm, WarmSupply
from .programs import Programs
from .properties import RecordedProperty
from .started import StartedTrial

_FIRST_BLOCK = 300
# A warm process that must be replaced more often than this saves nothing.
_WARM_STARTS, _MUTANTS_FOR_A_WARM_START = 2, 3


class Judge:
    def __init__(
        self, trial: StartedTrial, cache: Cache, reads: Reads, *, first_kill: bool
    ) -> None:
        self.judged: dict[str, Judgement] = {}  # it keeps those that finish before an interrupt
        self.first_kill = first_kill
        self.cells_run = self.cells_recalled = 0
        self._trial, self._cache, self._reads = trial, cache, reads
        sites, unmutated = trial.sites, trial.unmutated
        self._at_import = sites.functions_hit(unmutated.collected.hits)
        self._entered = {
            prop: sites.functions_hit(prop.influences) for prop in unmutated.properties
        }
        self._gives_up: Callable[[], bool] = bool

    def judge(
        self,
        mutations: Sequence[Mutation],
        phase: str,
        *,
        plain: bool = False,
        gives_up: Callable[[], bool] = bool,
    ) -> None:
        """Once `gives_up` is true, the remaining mutants are left unjudged."""
        trial, self._gives_up = self._trial, gives_up
        trial.progress.begin(phase, len(mutations))

        def judge_next(programs: Programs, mutation: Mutation) -> None:
            if not gives_up():
                self.judged[mutation.id] = self._judge(programs, mutation, plain=plain)
                trial.progress.advance()

        usable = trial.unmutated.usable
        for mutation in mutations:
            self.judged.pop(mutation.id, None)
        start, is_warm = 0, not plain and self._needs_warm_process()
        while start < len(mutations) and not gives_up():
            # In growing blocks, so that a run which is cut short has met mutants of every kind.
            block = mutations[start : 2 * start + _FIRST_BLOCK if is_warm else None]
            if is_warm:
                is_warm = self._judge_warm(block)
            trial.workers.share(judge_next, [m for m in block if m.id not in self.judged])
            start += len(block)
        examine_doubted(trial.workers, trial.unmutated)
        if self.first_kill and (flaky := {prop.index for prop in usable if prop.unusable}):
            again = [m for m in mutations if not flaky.isdisjoint(self.judged[m.id].cells)]
            self.judge(again, phase, plain=plain)

    def _needs_warm_process(self) -> bool:
        """Whether a process for each mutant is dear, and the tests allow one that stays."""
        unmutated, original = self._trial.unmutated, self._trial.workers.workers[0].original
        is_dear = unmutated.has_slow_fixtures or not original.forks
        return is_dear and not (unmutated.shares_anything or original.is_plain)

    def _judge_warm(self, mutations: Sequence[Mutation]) -> bool:
        """Judge those that can do without a process of their own. Says whether that paid."""
        trial, unmutated = self._trial, self._trial.unmutated
        first = trial.workers.workers[0]
        swappable = [m for m in mutations if first.can_swap(m) and self._contenders(m)]
        pending = iter([m for m in swappable if self._recall(m) == Judgement()])

        def drain(programs: Programs) -> bool:
            with (
                closing(WarmSupply(programs.launcher, unmutated)) as warm,
                suppress(NotWarm, NotCollected),
            ):
                for done, mutation in enumerate(pending):
                    if self._gives_up():
                        break
                    contenders = self._contenders(mutation)
                    attempt = Attempt(
                        programs, trial.evidence, mutation, first_kill=self.first_kill
                    )
                    if tried := attempt.settle_warm(warm, contenders):
                        self._add(judgement := Judgement(), mutation, tried)
                        self._keep(mutation, contenders, judgement)
                        self.judged[mutation.id] = judgement
                        trial.progress.advance()
                    if warm.starts > _WARM_STARTS + done // _MUTANTS_FOR_A_WARM_START:
                        return False
                return True
            return False

        return any(trial.workers.each(drain))

    def adopt(self, mutation: Mutation, judgement: Judgement) -> None:
        """Take a judgement that was reached elsewhere, and keep it."""
        self.judged[mutation.id] = judgement
        self._keep(mutation, self._contenders(mutation), judgement)

    def save_reads(self) -> None:
        self._reads.save(self._trial.workers.workers[0].launcher.outside.read)

    def _contenders(self, mutation: Mutation) -> list[RecordedProperty]:
        unmutated = self._trial.unmutated
        if self._trial.plan.reference:
            return unmutated.runnable
        return unmutated.contenders(self._trial.sites.site(mutation))

    def _recall(self, mutation: Mutation) -> Judgement:
        return self._cache.recall(mutation, self._contenders(mutation), first_kill=self.first_kill)

    def _judge(self, programs: Programs, mutation: Mutation, *, plain: bool) -> Judgement:
        contenders = self._contenders(mutation)
        judgement = Judgement() if plain else self._recall(mutation)
        missing = contenders if plain else self._missing(contenders, judgement)
        self.cells_recalled += len(judgement.passed) + len(judgement.cells)
        if not (missing or plain):
            return judgement
        attempt = Attempt(programs, self._trial.evidence, mutation, first_kill=self.first_kill)
        try:
            tried = attempt.settle(missing, plain=plain)
            is_entangled = tried.depends_on_others or tried.depends_on_test_files
            if len(missing) < len(contenders) and (tried.depends_on_all or is_entangled):
                # The cached cells could depend on these, or these on them.
                judgement = Judgement()
                tried = tried if tried.is_plain else attempt.settle(contenders)
            self._add(judgement, mutation, tried)
        except BrokeImport as error:
            output = str(error).replace(f"{self._trial.plan.root}{os.sep}", "")
            judgement = Judgement(broke_import=output, depends_on_all=True)
        self._keep(mutation, contenders, judgement)
        return judgement

    def _keep(
        self, mutation: Mutation, contenders: list[RecordedProperty], judgement: Judgement
    ) -> None:
        self.save_reads()
        self._cache.keep(mutation, contenders, judgement, first_kill=self.first_kill)

    def _missing(
        self, contenders: list[RecordedProperty], judgement: Judgement
    ) -> list[RecordedProperty]:
        if judgement.depends_on_all or (self.first_kill and judgement.is_caught):
            return []
        known = judgement.passed.union(judgement.cells)
        return [prop for prop in contenders if prop.index not in known]

    def _add(self, judgement: Judgement, mutation: Mutation, tried: Tried) -> None:
        self.cells_run += len(tried.results)
        others = (
            {} if judgement.is_caught or _has_catching_cell(tried) else dict(tried.other_catches)
        )
        for prop, result in tried.results.items():
            if prop.index is None or prop.unusable:
                if result.outcome in CATCHES and prop.unusable in (None, "skipped"):
                    others[prop.item.id] = result.failure or "It does not end."
                if prop.index is not None:
                    judgement.passed.add(prop.index)  # which only says that it has been tried
            elif result.outcome == "passed":
                judgement.passed.add(prop.index)
            else:
                judgement.cells[prop.index] = cell_of(prop, mutation.id, tried, judgement.drawings)
            usual = self._entered.get(prop, 0) | self._at_import
            judgement.strayed |= tried.entered.get(prop, 0) & ~usual
        judgement.strayed |= tried.import_hits & ~self._at_import
        judgement.caught_by |= others
        judgement.stopped = sorted(tried.stopped)
        judgement.left_state |= tried.left_state
        judgement.is_checked = tried.is_plain
        judgement.depends_on_test_files |= tried.depends_on_test_files
        judgement.depends_on_others = tried.depends_on_others
        judgement.depends_on_all = tried.depends_on_all or bool(others)


def _has_catching_cell(tried: Tried) -> bool:
    return any(
        result.outcome in CATCHES and prop.index is not None and not prop.unusable
        for prop, result in tried.results.items()
    )
