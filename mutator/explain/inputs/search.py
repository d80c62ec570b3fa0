"""Finds, shrinks and verifies a script on which a mutant differs from the original."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, suppress
from typing import NamedTuple, TypeVar

from mutator.groups import grouped
from mutator.mutation import Mutation
from mutator.trial import StartedTrial
from mutator.trial.processes.batches import BrokeImport, Program
from mutator.trial.programs import Programs

from .exploration import Exploration, target_of
from .runner import BATCH, Runner
from .starts import Starts
from .variations import variations
from .written_tests import Example, difference, module_text

T = TypeVar("T")

_MOST_RECHECKED, _MOST_VERIFIED, _MOST_FACETS_TRIED = 20, 3, 3
_HASH_SEEDS = range(2, 10)  # with these, a check that holds in half of all runs slips by 1 in 500
_SHRINK_ROUNDS, _SHRINK_CANDIDATES = 6, 80


class Searched(NamedTuple):
    example: Example | None = None  # a test of it passes on the original and fails on the mutant
    is_tests_own: bool = False  # the tests make such a call themselves
    inputs: int = 0  # that reached the mutant, and were compared
    exhaustive: bool = False


class Search:
    def __init__(self, trial: StartedTrial, effort: int) -> None:
        self.found: dict[str, Searched] = {}  # by mutant
        self.runner = Runner(trial)
        self._trial, self._effort = trial, effort

    def search(self, mutations: Sequence[Mutation]) -> None:
        files = sorted({mutation.edits[0].file for mutation in mutations})
        self._trial.progress.begin("Searching for inputs", len(mutations))
        starts = Starts(self._trial, self.runner, files)
        self._search(starts, mutations)
        if again := self._drop_what_rests_on_hashes(mutations):
            self._trial.progress.begin("Searching for steadier inputs", len(again))
            self._search(starts, again)
            self._drop_what_rests_on_hashes(again)

    def _drop_what_rests_on_hashes(self, mutations: Sequence[Mutation]) -> list[Mutation]:
        """The hashes of strings differ in each run of pytest. Gives those that lost their input."""
        runner, failed = self.runner, set[str]()
        examples = {m: each for m in mutations if (each := self.found[m.id].example)}
        tests = {module_text([each], runner.imports): each for each in examples.values()}
        tests = {text: each for text, each in tests.items() if '"' in text or "'" in text}
        together = module_text(list(tests.values()), runner.imports)

        def try_seed(programs: Programs, number: int) -> None:
            with closing(programs.rehashed(number)) as program:
                if runner.outcome(program, together) != "passed":
                    bad = (text for text in tests if runner.outcome(program, text) != "passed")
                    failed.update([tests[text].script for text in bad])

        if tests:
            self._trial.workers.share(try_seed, _HASH_SEEDS)
        runner.unsteady |= failed
        lost = [mutation for mutation, each in examples.items() if each.script in failed]
        self.found |= {m.id: Searched(inputs=self.found[m.id].inputs) for m in lost}
        return lost

    def _search(self, starts: Starts, mutations: Sequence[Mutation]) -> None:
        trial = self._trial

        def search_group(programs: Programs, group: list[Mutation]) -> None:
            exploration = Exploration(programs, self.runner, starts, group, self._effort)
            for mutation in group:
                one = _OneMutant(programs, self.runner, starts, exploration, mutation)
                self.found[mutation.id] = on_mutant(programs, mutation, one.search) or Searched()
                trial.progress.advance()

        groups = grouped((target_of(mutation, trial.sites), mutation) for mutation in mutations)
        trial.workers.share(search_group, sorted(groups.values(), key=len, reverse=True))


def on_mutant(programs: Programs, mutation: Mutation, work: Callable[[Program], T]) -> T | None:
    with suppress(BrokeImport):
        if programs.original.is_plain:
            return programs.plainly(mutation, work)
        return programs.with_shortcuts(mutation, programs.sites.site(mutation), work)
    return None


def passes_on_original(programs: Programs, runner: Runner, tests: str) -> bool:
    """Also with another order in sets, and other random numbers."""
    originals = enumerate((programs.original, programs.original_rehashed))
    return all(runner.outcome(program, tests, n) == "passed" for n, program in originals)


class _OneMutant:
    def __init__(
        self,
        programs: Programs,
        runner: Runner,
        starts: Starts,
        exploration: Exploration,
        mutation: Mutation,
    ) -> None:
        self._programs, self._runner, self._starts = programs, runner, starts
        self._exploration, self._mutation = exploration, mutation
        site = programs.sites.site(mutation)
        self._at_import = programs.unmutated.runs_at_import(site)
        self._influence = site.influence
        self._compared: set[str] = set()
        self._alike: set[str] = set()

    def search(self, mutant: Program) -> Searched:
        runner, best, is_tests_own = self._runner, None, False
        for scripts in self._exploration.rounds():
            relevant = sorted(filter(self._is_relevant, scripts), key=runner.rank)
            for start in range(0, len(relevant), BATCH):
                batch = relevant[start : start + BATCH]
                if best and runner.oddness[batch[0]] >= runner.oddness[best.script]:
                    break
                examples = self._steady(self._differences(mutant, batch))
                if found := self._best_of(mutant, examples):
                    is_tests_own |= any(each.script in self._starts.tests_own for each in examples)
                    best = min(found, best or found, key=lambda each: runner.rank(each.script))
            if best and not runner.oddness[best.script]:
                break
        return Searched(best, is_tests_own, len(self._compared), not best and self._is_exhaustive())

    def _is_relevant(self, script: str) -> bool:
        original = self._runner.originals[script]
        is_reaching = self._at_import or bool(original.hits & self._influence)
        is_sound = original.ending in ("returned", "refused")
        return is_reaching and is_sound and script not in self._runner.unsteady

    def _is_exhaustive(self) -> bool:
        """Whether every input of the function gave the same, or missed the site."""
        edit, *others = self._mutation.edits
        space = self._starts.whole_spaces.get((edit.file, self._mutation.function), [])
        originals = [self._runner.originals.get(script) for script in space]
        return bool(space and not others) and all(
            each and (script in self._alike or not (self._at_import or each.hits & self._influence))
            for script, each in zip(space, originals, strict=True)
        )

    def _differences(self, mutant: Program, scripts: Sequence[str]) -> list[Example]:
        observed, found = self._runner.observe(mutant, scripts), []
        for script, seen in observed.items():
            original = self._runner.originals[script]
            if example := difference(script, original, seen):
                found.append(example)
            elif seen.ending != "stopped":
                self._alike.add(script)
        self._compared.update(observed)
        return found

    def _steady(self, examples: list[Example]) -> list[Example]:
        """Less what differs between two runs of the original, such as times and ids."""
        examples = examples[:_MOST_RECHECKED]
        scripts = [each.script for each in reversed(examples)]
        again = self._runner.observe(self._programs.original_rehashed, scripts)
        steady = []
        for each in examples:
            first, second = each.original, again.get(each.script)
            if second and (first.ending, first.error) == (second.ending, second.error):
                same = {p: v for p, v in first.facets.items() if second.facets.get(p) == v}
                steady.append(difference(each.script, first._replace(facets=same), each.mutant))
        return list(filter(None, steady))

    def _best_of(self, mutant: Program, examples: list[Example]) -> Example | None:
        for example in examples[:_MOST_VERIFIED]:
            if verified := self._verified(mutant, example):
                smaller = self._shrunk(mutant, verified)
                steady = self._steady([smaller]) if smaller is not verified else []
                return (steady and self._verified(mutant, steady[0])) or verified
        return None

    def _verified(self, mutant: Program, example: Example) -> Example | None:
        """The example with just one facet, whose test tells the two programs apart."""
        for number in range(min(len(example.paths) or 1, _MOST_FACETS_TRIED)):
            narrowed = example._replace(paths=example.paths[number : number + 1])
            tests = module_text([narrowed], self._runner.imports)
            is_killed = self._runner.outcome(mutant, tests) == "killed"
            if is_killed and passes_on_original(self._programs, self._runner, tests):
                return narrowed
        return None

    def _shrunk(self, mutant: Program, example: Example) -> Example:
        runner, tried = self._runner, set[str]()
        for _ in range(_SHRINK_ROUNDS):
            script, oddness = example.script, runner.oddness[example.script]
            groups = variations(script, self._exploration.vocabulary)
            changed = (text for group in groups for text, is_odd in group if not is_odd)
            simpler = _simplest((s for s in changed if s not in tried), below=script)
            tried.update(simpler)
            ran = runner.try_on_original(self._programs, ((each, oddness) for each in simpler))
            if not (found := self._differences(mutant, list(filter(self._is_relevant, ran)))):
                break
            example = found[0]
        return example


def _simplest(scripts: Iterable[str], below: str) -> list[str]:
    def size(script: str) -> tuple[int, int, str]:
        return len(script), sum(int(char) for char in script if char in "23456789"), script

    smaller = {script for script in scripts if size(script)[:2] < size(below)[:2]}
    return sorted(smaller, key=size)[:_SHRINK_CANDIDATES]
