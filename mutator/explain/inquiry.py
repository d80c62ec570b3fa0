"""Goes back to a finished matrix with more examples. Its statuses and outcomes stay as they are."""

from collections.abc import Collection, Mapping, Sequence

from msgspec.structs import replace

from mutator.analysis.score import SURVIVING
from mutator.matrix import CATCHES, Cell, Explanation, Matrix, Mutant, Odds, Why
from mutator.mutation import Mutation
from mutator.trial.judge import reaches, replay_for, try_mutant
from mutator.trial.processes.bench import Bench
from mutator.trial.properties import Subject
from mutator.trial.record import record_more
from mutator.trial.trial import Trial
from mutator.wire.messages import Result

from .trace_calls import observe


class Inquiry:
    def __init__(self, trial: Trial, matrix: Matrix, mutations: Sequence[Mutation], effort: int):
        self.matrix = matrix  # with what has been found so far, should the inquiry be cut short
        self._trial, self._effort = trial, effort
        self._mutations = {mutation.id: mutation for mutation in mutations}
        self._more: dict[int, Subject | None] = {}

    def explain(self, ids: Collection[str] | None = None) -> None:
        """Those survivors, or all."""
        survivors = [
            mutant
            for mutant in self.matrix.mutants
            if mutant.status in SURVIVING and (ids is None or mutant.id in ids)
        ]
        if not survivors:
            return
        trial, found = self._trial, dict[str, Mutant]()
        benches, more = trial.benches, self._with_more_examples(trial.baseline.usable)
        trial.progress.begin("Explaining", len(survivors))

        def explain_one(bench: Bench, mutant: Mutant) -> None:
            why, explanation = self._explain(bench, mutant, more)
            found[mutant.id] = replace(mutant, why=why, explanation=explanation)
            trial.progress.advance()

        try:
            benches.share(explain_one, survivors)
        finally:
            mutants = tuple(found.get(mutant.id, mutant) for mutant in self.matrix.mutants)
            self.matrix = replace(self.matrix, mutants=mutants)

    def measure_odds(self) -> None:
        """Of every cell in which a property with generated examples killed or crashed."""
        kinds = {prop.id: prop.kind for prop in self.matrix.properties}
        killers: dict[str, set[str]] = {}
        for cell in self.matrix.cells:
            if cell.outcome in ("killed", "crashed") and kinds[cell.property] != "example":
                killers.setdefault(cell.mutant, set()).add(cell.property)
        if not killers:
            return
        trial, odds = self._trial, dict[tuple[str, str], Odds]()
        wanted = set().union(*killers.values())
        benches = trial.benches
        more = self._with_more_examples([s for s in trial.baseline.usable if s.item.id in wanted])
        trial.progress.begin("Measuring odds", len(killers))

        def measure(bench: Bench, mutant: str) -> None:
            subjects = [subject for subject in more if subject.item.id in killers[mutant]]
            results = self._try(bench, self._mutations[mutant], subjects, shrink=False)
            for subject in subjects:
                if (result := results.get(subject.index)) and result.odds:
                    odds[mutant, subject.item.id] = Odds(*result.odds)
            trial.progress.advance()

        try:
            benches.share(measure, killers)
        finally:
            cells = (replace(c, odds=odds.get((c.mutant, c.property))) for c in self.matrix.cells)
            self.matrix = replace(self.matrix, cells=tuple(cells))

    def _with_more_examples(self, subjects: list[Subject]) -> list[Subject]:
        trial = self._trial
        searching = [subject for subject in subjects if subject.has_examples]
        if new := [subject for subject in searching if subject.index not in self._more]:
            trial.progress.say(f"Generating {self._effort} times the usual examples.")
            self._more |= dict.fromkeys(subject.index for subject in new)
            recorded = record_more(trial.launchers, trial.baseline, new, self._effort)
            self._more |= {subject.index: subject for subject in recorded}
        return [more for subject in searching if (more := self._more[subject.index])]

    def _explain(
        self, bench: Bench, mutant: Mutant, more: list[Subject]
    ) -> tuple[Why, Explanation]:
        mutation = self._mutations[mutant.id]
        site, baseline = bench.layout.site(mutation), bench.baseline
        more = [subject for subject in more if reaches(subject, site, baseline)]
        extra = sum(subject.recorded.examples for subject in more)
        if kill := self._lucky_kill(bench, mutation, more):
            return "unlucky", Explanation(kill=kill, extra_examples=extra)
        subjects = [subject for subject in baseline.usable if reaches(subject, site, baseline)]
        if not subjects:
            return "not_reached", Explanation(nearest_line=self._nearest_line(mutant))
        explanation = replace(observe(bench, mutation, site, subjects), extra_examples=extra)
        return "unnoticed" if explanation.witness else "no_difference", explanation

    def _lucky_kill(self, bench: Bench, mutation: Mutation, more: list[Subject]) -> Cell | None:
        results = self._try(bench, mutation, more, shrink=True)
        caught = {index: result for index, result in results.items() if result.ending in CATCHES}
        cells = self._trial.evidence.gather(bench, mutation.id, more, caught).cells.values()

        def strength(cell: Cell) -> tuple[int, float]:
            odds = cell.odds.caught / max(cell.odds.tried, 1) if cell.odds else 0
            return CATCHES.index(cell.outcome), -odds

        best = min(cells, key=strength, default=None)
        return best and replace(best, picture=None)

    def _try(
        self, bench: Bench, mutation: Mutation, subjects: list[Subject], *, shrink: bool
    ) -> Mapping[int, Result]:
        site = bench.layout.site(mutation)
        job = replay_for(bench, site)._replace(odds=True, shrink=shrink)
        return try_mutant(bench, mutation, site, subjects, job).results if subjects else {}

    def _nearest_line(self, mutant: Mutant) -> int | None:
        """The last line before the site that ran: where the examples turned off."""
        baseline = self._trial.baseline
        hits = baseline.collected.hits.union(*(subject.hits for subject in baseline.usable))
        regions = self._trial.layout.files[mutant.file].regions
        lines = {region.start[0] for region in regions if region.probe in hits}
        return min(lines, key=lambda n: (n > mutant.line, abs(n - mutant.line)), default=None)
