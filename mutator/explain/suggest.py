"""Picks the fewest tests that kill the most survivors, and verifies them as one module."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from mutator.analysis.bitsets import members
from mutator.analysis.set_cover import smallest_cover
from mutator.mutation import Mutation
from mutator.trial import StartedTrial
from mutator.trial.processes.batches import Program
from mutator.trial.programs import Programs

from .inputs.runner import Runner
from .inputs.search import Search, on_mutant, passes_on_original
from .inputs.written_tests import Example, difference, module_text

_HEADER = '''"""Tests suggested by `mutator suggest`, for mutants that the other tests miss.

They pin what the code does today. Whether that is right is for you to judge.
"""'''


class Suggestion(NamedTuple):
    module: str
    tests: int
    killed: list[str]  # the ids of the mutants


def suggest(trial: StartedTrial, mutations: Sequence[Mutation], effort: int) -> Suggestion:
    search = Search(trial, effort)
    search.search(mutations)
    found = {m: example for m in mutations if (example := search.found[m.id].example)}
    runner = search.runner
    by_script: dict[str, Example] = {}
    for example in sorted(found.values(), key=lambda each: runner.rank(each.script)):
        paths = by_script.get(example.script, example).paths + example.paths
        by_script[example.script] = example._replace(paths=tuple(dict.fromkeys(paths)))
    candidates = list(by_script.values())
    killers: dict[Mutation, int] = {}

    def cross(programs: Programs, mutation: Mutation) -> None:
        own = 1 << list(by_script).index(found[mutation].script)
        killers[mutation] = own | (
            on_mutant(programs, mutation, partial(_killers, runner, candidates)) or 0
        )
        trial.progress.advance()

    trial.progress.begin("Choosing tests", len(found))
    trial.workers.share(cross, found)
    chosen = [candidates[n] for n in members(smallest_cover([killers[m] for m in found]).chosen)]
    return _verified(trial, runner, chosen, list(found))


def _killers(runner: Runner, candidates: Sequence[Example], mutant: Program) -> int:
    observed, bits = runner.observe(mutant, [each.script for each in candidates]), 0
    for number, each in enumerate(candidates):
        seen = observed.get(each.script)
        differs = seen and difference(each.script, each.original, seen)
        if differs and (not each.paths or set(each.paths) & set(differs.paths)):
            is_killed = runner.outcome(mutant, module_text([each], runner.imports)) == "killed"
            bits |= is_killed << number
    return bits


def _verified(
    trial: StartedTrial, runner: Runner, examples: list[Example], mutations: list[Mutation]
) -> Suggestion:
    """The tests must also pass one after another, and only their kills as a module count."""
    first = trial.workers.workers[0]

    def passes(some: list[Example]) -> bool:
        return passes_on_original(first, runner, module_text(some, runner.imports))

    examples = sorted(examples, key=lambda each: module_text([each], {}))
    if not passes(examples):
        kept: list[Example] = []
        for example in examples:
            kept += [example] * passes([*kept, example])
        examples = kept
    module, killed = module_text(examples, runner.imports, _HEADER), set[str]()

    def verify(programs: Programs, mutation: Mutation) -> None:
        if on_mutant(programs, mutation, lambda mutant: runner.outcome(mutant, module)) == "killed":
            killed.add(mutation.id)

    trial.workers.share(verify, mutations)
    return Suggestion(module, len(examples), [m.id for m in mutations if m.id in killed])
