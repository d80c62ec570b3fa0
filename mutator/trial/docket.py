"""Judges a list of mutants, taking from the cache what it can and saving each as it is done."""

from collections.abc import Sequence

from mutator.matrix import CATCHES
from mutator.mutation import Mutation

from .cache.cells import Cache, Judgement
from .control import recheck
from .judge import contenders, replay_for, try_mutant
from .processes.bench import Bench, BrokeImport
from .properties import Subject
from .trial import Trial


class Docket:
    def __init__(self, trial: Trial, cache: Cache) -> None:
        self.judged: dict[str, Judgement] = {}  # it keeps those that finish before an interrupt
        self.cells_run = self.cells_recalled = 0
        self._trial, self._cache = trial, cache
        layout, baseline = trial.layout, trial.baseline
        self._at_import = layout.units_hit(baseline.collected.hits)
        self._units = [layout.units_hit(s.hits) | self._at_import for s in baseline.subjects]

    def judge(self, mutations: Sequence[Mutation]) -> None:
        trial = self._trial
        benches = trial.benches
        trial.progress.begin("Judging", len(mutations))

        def judge_next(bench: Bench, mutation: Mutation) -> None:
            self.judged[mutation.id] = self._judge(bench, mutation)
            trial.progress.advance()

        benches.share(judge_next, mutations)
        usable = trial.baseline.usable
        for subject in usable:
            subject.suspect |= subject.exclusive  # a mutant may have spoilt what it shares
        recheck(benches, trial.baseline)
        if trial.plan.first_kill and (flaky := {s.index for s in usable if s.unusable}):
            self.judge([m for m in mutations if not flaky.isdisjoint(self.judged[m.id].cells)])

    def _judge(self, bench: Bench, mutation: Mutation) -> Judgement:
        plan = self._trial.plan
        site = self._trial.layout.site(mutation)
        subjects = contenders(site, self._trial.baseline, everyone=plan.reference)
        if not subjects:
            return Judgement()
        key = self._cache.key(mutation, site, subjects if plan.first_kill else ())
        judgement = self._cache.recall(mutation.id, key)
        wanted = {subject.index for subject in subjects}
        judgement.passed &= wanted
        judgement.cells = {n: cell for n, cell in judgement.cells.items() if n in wanted}
        missing = self._missing(subjects, judgement)
        self.cells_recalled += len(judgement.passed) + len(judgement.cells)
        if missing:
            try:
                tried = try_mutant(bench, mutation, site, missing, replay_for(bench, site))
            except BrokeImport as error:
                judgement = Judgement(broke_import=str(error))
            else:
                self.cells_run += len(tried.results)
                evidence = self._trial.evidence.gather(bench, mutation.id, missing, tried.results)
                judgement.cells |= evidence.cells
                judgement.drawings |= evidence.drawings
                judgement.strayed |= tried.import_hits - self._at_import
                for index, result in tried.results.items():
                    ran = result.hits | evidence.hits.get(index, frozenset())
                    judgement.strayed |= ran - self._units[index]
                    if result.ending == "passed":
                        judgement.passed.add(index)
            self._cache.keep(mutation.id, key, judgement)
        return judgement

    def _missing(self, subjects: list[Subject], judgement: Judgement) -> list[Subject]:
        caught = any(cell.outcome in CATCHES for cell in judgement.cells.values())
        if judgement.broke_import is not None or (self._trial.plan.first_kill and caught):
            return []
        known = judgement.passed.union(judgement.cells)
        return [subject for subject in subjects if subject.index not in known]
