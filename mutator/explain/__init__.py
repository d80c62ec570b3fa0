"""Goes back to a finished matrix, to say why a survivor lived and how sure a kill is.

Its statuses and outcomes stay as they are.
"""

from collections.abc import Callable, Collection, Sequence

from msgspec.structs import replace

from mutator.analysis.score import SURVIVING
from mutator.matrix import Matrix, Mutant
from mutator.mutation import Mutation
from mutator.trial import StartedTrial
from mutator.trial.programs import Programs

from .more_examples import MoreExamples
from .odds import Measured, odds_jobs, with_odds
from .survivors import explaining_jobs


class Explainer:
    def __init__(
        self, trial: StartedTrial, matrix: Matrix, mutations: Sequence[Mutation], effort: int
    ) -> None:
        self._trial, self._matrix = trial, matrix
        self._mutations = {mutation.id: mutation for mutation in mutations}
        self._more = MoreExamples(trial, effort)
        self._explained: dict[str, Mutant] = {}
        self._odds: Measured = {}

    @property
    def matrix(self) -> Matrix:
        """With what has been found so far, also if the work was cut short."""
        mutants = tuple(self._explained.get(mutant.id, mutant) for mutant in self._matrix.mutants)
        return with_odds(replace(self._matrix, mutants=mutants), self._odds)

    def explain(self, ids: Collection[str] | None = None, *, odds: bool = False) -> None:
        """Explain those survivors, or all. With `odds`, also measure how sure each kill is."""
        trial, matrix = self._trial, self._matrix
        survivors = [
            mutant
            for mutant in matrix.mutants
            if mutant.status in SURVIVING and (ids is None or mutant.id in ids)
        ]
        jobs = explaining_jobs(trial, survivors, self._mutations, self._more, self._explained)
        if odds:
            jobs += odds_jobs(trial, matrix, self._mutations, self._more, self._odds)

        def work(programs: Programs, job: Callable[[Programs], None]) -> None:
            job(programs)
            trial.progress.advance()

        if jobs:
            trial.progress.begin("Explaining" if survivors else "Measuring odds", len(jobs))
            trial.workers.share(work, jobs)
