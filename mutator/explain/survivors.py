"""Finds out why a mutant survived: it was not reached, unlucky, unnoticed or untried."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from msgspec.structs import replace

from mutator.matrix import CATCHES, Cell, Explanation, Mutant, Why
from mutator.mutation import Mutation
from mutator.trial import StartedTrial
from mutator.trial.attempt import Attempt
from mutator.trial.cells import cell_of
from mutator.trial.programs import Programs
from mutator.trial.properties import RecordedProperty
from mutator.wire.scripts import Imports

from .inputs.search import Searched
from .more_examples import MoreExamples
from .trace_calls import compare_calls
from .witness import of_example


def explaining_jobs(
    trial: StartedTrial,
    survivors: Sequence[Mutant],
    mutations: Mapping[str, Mutation],
    more_examples: MoreExamples,
    explained: dict[str, Mutant],
) -> list[Callable[[Programs], None]]:
    """Jobs that add each survivor, with its reason, to `explained`."""
    if not survivors:
        return []
    more = more_examples.of(trial.unmutated.usable)

    def explain(mutant: Mutant, programs: Programs) -> None:
        why, explanation = _explain(trial, programs, mutant, mutations[mutant.id], more)
        explained[mutant.id] = replace(mutant, why=why, explanation=explanation)

    return [partial(explain, mutant) for mutant in survivors]


def _explain(
    trial: StartedTrial,
    programs: Programs,
    mutant: Mutant,
    mutation: Mutation,
    more: list[RecordedProperty],
) -> tuple[Why | None, Explanation]:
    site, unmutated = trial.sites.site(mutation), trial.unmutated
    attempt = Attempt(programs, trial.evidence, mutation)
    more = [prop for prop in more if unmutated.reaches(prop, site)]
    extra = sum(prop.recorded.examples for prop in more)
    if more and (kill := _lucky_kill(attempt, mutation, more)):
        return "unlucky", Explanation(kill=kill, extra_examples=extra)
    reaching = [prop for prop in unmutated.usable if unmutated.reaches(prop, site)]
    if not reaching:
        return "not_reached", Explanation(nearest_line=_nearest_line(trial, mutant))
    explanation = compare_calls(programs, mutation, reaching, attempt.job_for)
    explanation = replace(explanation, extra_examples=extra)
    return "unnoticed" if explanation.witness else None, explanation


def with_search(
    trial: StartedTrial, mutant: Mutant, mutation: Mutation, found: Searched, imports: Imports
) -> Mutant:
    """The explained mutant, with what the search for new inputs has added."""
    why, known = mutant.why, mutant.explanation or Explanation()
    known = replace(known, inputs=found.inputs, exhaustive=found.exhaustive)
    if found.example:
        witness = of_example(found.example, imports)
        # The tracer sees neither what a decorator or a default does, nor files.
        is_untraced = trial.unmutated.runs_at_import(trial.sites.site(mutation))
        is_untraced |= any("tmp_path" in path for path in found.example.paths)
        if known.witness:
            witness = replace(known.witness, test=witness.test)
        elif why != "not_reached" and found.is_tests_own and is_untraced:
            why = "unnoticed"
        else:
            why = "untried"
        known = replace(known, witness=witness)
    elif why is None and known.calls + known.inputs:
        why = "no_difference"
    return replace(mutant, why=why, explanation=known)


def _lucky_kill(attempt: Attempt, mutation: Mutation, more: list[RecordedProperty]) -> Cell | None:
    """The strongest catch by the new examples, if any."""
    tried = attempt.measure(more, shrink=True)
    catchers = (prop for prop, result in tried.results.items() if result.outcome in CATCHES)
    cells = [cell_of(prop, mutation.id, tried, {}) for prop in catchers]

    def strength(cell: Cell) -> tuple[int, float]:
        odds = cell.odds.caught / max(cell.odds.tried, 1) if cell.odds else 0
        return CATCHES.index(cell.outcome), -odds

    best = min(cells, key=strength, default=None)
    return best and replace(best, picture=None)


def _nearest_line(trial: StartedTrial, mutant: Mutant) -> int | None:
    """The last line before the site that ran: where the examples turned off."""
    hits = trial.unmutated.collected.hits
    for prop in trial.unmutated.usable:
        hits |= prop.hits
    regions = trial.sites.files[mutant.file].regions
    lines = {region.start[0] for region in regions if hits >> region.probe & 1}
    return min(lines, key=lambda n: (n > mutant.line, abs(n - mutant.line)), default=None)
