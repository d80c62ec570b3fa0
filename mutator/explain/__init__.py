"""Goes back to a finished matrix, for why a survivor lived, how sure a kill is, and what can fail.

Its statuses and outcomes stay as they are.
"""

from collections.abc import Callable, Collection, Sequence

from msgspec.structs import replace

from mutator.analysis.score import SURVIVING
from mutator.matrix import Matrix, Mutant
from mutator.mutation import Mutation
from mutator.trial import StartedTrial
from mutator.trial.programs import Programs

from .inputs.search import Search
from .more_examples import MoreExamples
from .odds import Measured, odds_jobs, with_odds
from .survivors import explaining_jobs, with_search


class Explainer:
    def __init__(
        self, trial: StartedTrial, matrix: Matrix, mutations: Sequence[Mutation], effort: int
    ) -> None:
        self._trial, self._matrix, self._effort = trial, matrix, effort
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
        open_ = [self._explained[m.id] for m in survivors if self._explained[m.id].why != "unlucky"]
        if open_ and trial.unmutated.usable:
            search = Search(trial, self._effort)
            search.search([self._mutations[mutant.id] for mutant in open_])
            for mutant in open_:
                self._explained[mutant.id] = with_search(
                    trial,
                    mutant,
                    self._mutations[mutant.id],
                    search.found[mutant.id],
                    search.runner.imports,
                )


def with_challenges(
    trial: StartedTrial,
    matrix: Matrix,
    ids: Collection[str],
    mutations: Sequence[Mutation],
    effort: int,
) -> Matrix:
    """The matrix, with the answer for each of these properties."""
    from .challenge import Challenger  # late: it loads libcst

    properties = [prop for prop in trial.unmutated.usable if prop.item.id in ids]
    answers = Challenger(trial, matrix, mutations, effort).challenge(properties)
    answered = (replace(p, challenge=answers.get(p.id, p.challenge)) for p in matrix.properties)
    return replace(matrix, properties=tuple(answered))
