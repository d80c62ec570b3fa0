"""Generates a property's examples once, and notes what each of them reaches."""

import hashlib
import marshal
import pickle
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from random import Random, getstate, random, seed
from typing import Any, Literal

from mutator.wire.messages import Draws, Recorded
from mutator.wire.shared_memory import mask_of, probes_in
from mutator.worker.adapters.base import (
    Arguments,
    Case,
    Discard,
    Origin,
    PropertyAdapter,
    Reproducible,
    Unneeded,
    build_only,
)
from mutator.worker.context import Project
from mutator.worker.failures import Unsteady, is_skip
from mutator.worker.guards.timeouts import Seconds

from .as_python import expressions
from .copies import Copy, copy_of, stands_in
from .recording import RecordedSearch, Recording

_FIRST_RANDOM = Random(0).random()


@dataclass
class _Example:
    draws: Draws = ()
    order: Any = None
    copy: Copy | None = None
    generating: bytes = b""
    checking: bytes = b""
    counted: bool = True
    cost: float = 0.0
    weight: int = 0
    parts: object = None
    shape: int | None = None

    def note_replay(self, case: Case) -> None:
        self.parts = case.parts()
        if self.shape is not None:
            self.shape = case.shape()


class Recorder:
    def __init__(
        self, project: Project, watch: Callable[[], Callable[[], bool]], effort: int
    ) -> None:
        """`watch` gives a function that tells whether shared state has changed since."""
        self._effort = effort
        self._project, self._watch = project, watch
        self._take = project.memory.take
        self._kind: Literal["for_all", "hypothesis", "example"] = "example"
        self._searches: list[RecordedSearch] = []
        self._outside = 0
        self._refusing: int | None = None
        project.sources.consulted.clear()
        self._entangled = self._uses_random = False
        self._statistics: Counter[str] = Counter()
        self._counted = self._discards = 0
        self._generating = self._checking = self._longest_wall = 0.0
        self._began, self._searching = Seconds.now(), Seconds(0.0, 0.0)
        self._random_state = _random_states()

    def __call__(self, search: PropertyAdapter) -> None:
        began = Seconds.now()
        self._kind, self._refusing = search.kind, None
        self._outside |= mask_of(self._take())
        self._uses_random |= _random_states() != self._random_state
        has_changed, recipe = self._watch(), search.recipe()
        examples: list[_Example] = []
        try:
            self._generate(search, examples)
            self._generating += (Seconds.now() - began).wall
            examples[:] = [e for e in examples if e.counted or self._stays_discarded(search, e)]
            for example in examples:
                if self._project.is_plain:  # each runs once, as it does under pytest
                    example.copy = None
                    self._checking += example.cost
                else:
                    self._repeat(search, example)
            for draws in [] if self._effort else search.fixed:
                examples.append(self._first_run(search.case(draws)))
                examples[-1].copy = None
            self._entangled |= has_changed()
        except BaseException:
            # The test may expect this failure, and then a mutant must get the same examples.
            self._entangled = True
            raise
        finally:
            origin = search.origin() if isinstance(search, Reproducible) else None
            self._searches.append(_summarize(examples, origin, self._refusing, recipe))
            self._random_state = _random_states()
            self._searching += Seconds.now() - began

    def finish(
        self, seconds: float, fixture_hits: int, shared: Seconds
    ) -> tuple[Recording, int, Recorded]:
        """The recording, all the probes that it hit, and a summary.

        `seconds` is what pytest measured, of which `shared` went into wide fixtures.
        """
        took = Seconds.now() - self._began - self._searching - shared
        outside = self._outside | fixture_hits | mask_of(self._take())
        uses_random = self._uses_random or _random_states() != self._random_state
        searches = self._searches
        recorded = Recorded(
            kind=self._kind,
            examples=self._counted if searches else 1,
            discards=self._discards,
            statistics=dict(self._statistics.most_common(100)),
            seconds=max(seconds - shared.wall - self._searching.wall, 0) + self._generating,
            replay_cost=self._checking + took.cpu,
            cost=took.cpu,
            example_cost=max((cost for s in searches for cost in s.costs), default=0.0),
            wall=max(took.wall, self._longest_wall),
            set_up=shared.wall,
            digest=_digest(searches) if searches else "",
            uses_random=uses_random,
            exhaustive=bool(searches)
            and all(s.origin and s.origin.is_exhaustive for s in searches),
            consulted=tuple(sorted(self._project.sources.consulted)),
        )
        probes = {probe for s in searches for probe in (*s.generating, *s.checking)}
        hits = outside | sum(1 << probe for probe in probes)
        for search in searches:
            hits |= search.refusing or 0
        return Recording(searches, outside, self._entangled, uses_random), hits, recorded

    def _generate(self, search: PropertyAdapter, examples: list[_Example]) -> None:
        setup = self._project.setup
        runs = (setup.runs or search.runs) * (self._effort or 1)
        distinct: dict[object, _Example] = {}
        spare_discards = runs

        def attempt(case: Case) -> bool:
            nonlocal spare_discards
            try:
                example = self._first_run(case)
            except Unneeded:
                hits = mask_of(self._take())
                if case.shape() is None:
                    self._refusing = (self._refusing or 0) | hits
                raise
            except BaseException as error:
                if self._effort and not is_skip(error):
                    self._take()
                    return False  # it fails on the original, so it can say nothing of a mutant
                examples.append(_Example(case.draws()))
                raise
            reached = self._project.is_plain or 1 in example.generating + example.checking
            if example.counted or (spare_discards and reached):
                spare_discards -= not example.counted
                # The same draws at another size mostly build the same value.
                key = (example.order, example.copy.pickled) if example.copy else example.draws
                kept = distinct.setdefault(key, example)
                kept.weight += example.counted
                kept.shape = None if example.shape is None else kept.shape
            return example.counted

        try:
            search.generate(attempt, runs, setup.seed + 1 if self._effort else None)
        except BaseException as error:
            if examples:
                error.add_note(f"On the example {_written(search.case(examples[0].draws))}")
            raise
        finally:
            examples[:0] = sorted(distinct.values(), key=lambda example: example.order)

    def _first_run(self, case: Case) -> _Example:
        example = _Example()
        drawn = -1

        def built(arguments: Arguments) -> None:
            nonlocal drawn
            drawn = case.draw_count()
            example.copy = copy_of(arguments)
            example.generating = self._take()

        began = Seconds.now()
        example.counted = self._counts(lambda: case.run(built))
        took = Seconds.now() - began
        example.cost, self._longest_wall = took.cpu, max(self._longest_wall, took.wall)
        if drawn < 0:
            example.generating = self._take()
        example.checking = self._take()
        example.draws, example.order, example.shape = case.draws(), case.order(), case.shape()
        if drawn != case.draw_count():
            example.copy = None
        if example.counted:
            self._counted += 1
            self._statistics.update(set(case.classes()))
        else:
            self._discards += 1
        return example

    def _stays_discarded(self, search: PropertyAdapter, example: _Example) -> bool:
        """Whether a replay discards it too. One that ran out of draws would get new ones."""
        try:
            return not self._counts(lambda: search.case(example.draws).run(lambda arguments: None))
        except BaseException:
            return False
        finally:
            self._take()

    def _repeat(self, search: PropertyAdapter, example: _Example) -> None:
        """The control: run it as a mutant's trial would, and see that it does the same again."""
        if example.copy and self._copy_behaves(search, example, example.copy):
            return
        example.copy = None
        self._take()
        generating = None

        def built(arguments: Arguments) -> None:
            nonlocal generating
            generating = self._take()

        case = search.case(example.draws)
        began = Seconds.now()
        try:
            counted = self._counts(lambda: case.run(built))
        except Exception as error:
            written = _written(search.case(example.draws))
            raise Unsteady(f"{written} passed once, and failed when it ran again.") from error
        self._checking += (Seconds.now() - began).cpu
        example.note_replay(case)
        if generating is None:
            generating = self._take()
        checking = self._take()
        if (counted, generating, checking) != (
            example.counted,
            example.generating,
            example.checking,
        ):
            self._entangled = True  # a cache, most likely
            self._outside |= mask_of(generating) | mask_of(checking)

    def _copy_behaves(self, search: PropertyAdapter, example: _Example, copy: Copy) -> bool:
        rebuilt: list[Arguments] = []

        def keep(arguments: Arguments) -> None:
            rebuilt.append(arguments)
            copy_of(arguments)  # as the first run did, in case that reaches the sources

        case = search.case(example.draws)
        self._counts(lambda: build_only(case, keep))
        example.note_replay(case)
        if not rebuilt or self._take() != example.generating or not stands_in(copy, rebuilt[0]):
            return False
        try:
            self._take()
            arguments = pickle.loads(copy.pickled)
            unpickling = self._take()
            began = Seconds.now()
            counted = self._counts(lambda: search.check(arguments))
        except BaseException:
            return False
        if (counted, self._take()) != (example.counted, example.checking):
            return False
        self._checking += (Seconds.now() - began).cpu
        if 1 in unpickling:
            example.generating = bytes(map(max, example.generating, unpickling))
        return True

    def _counts(self, run: Callable[[], None]) -> bool:
        self._project.clock.allow(self._project.clock.budget)
        seed(0)
        try:
            run()
        except Discard:
            return False
        finally:
            self._uses_random |= random() != _FIRST_RANDOM
        return True


def _random_states() -> object:
    """Those of `random`, and of NumPy's global generator."""
    numpy_random = sys.modules.get("numpy.random")
    return getstate(), numpy_random and pickle.dumps(numpy_random.get_state())


def _written(case: Case) -> str:
    written: dict[str, str] = {}
    build_only(case, lambda arguments: written.update(expressions(arguments)))
    return ", ".join(f"{name}={value}" for name, value in written.items())


def _digest(searches: list[RecordedSearch]) -> str:
    facts = [(search.draws, tuple(search.origin or ())) for search in searches]
    return hashlib.sha256(marshal.dumps(facts, 2)).hexdigest()


def _summarize(
    examples: list[_Example], origin: Origin | None, refusing: int | None, recipe: int | None
) -> RecordedSearch:
    return RecordedSearch(
        draws=[example.draws for example in examples],
        copies=[example.copy and example.copy.pickled for example in examples],
        costs=[example.cost for example in examples],
        weights=[example.weight for example in examples],
        parts=[example.parts for example in examples],
        shapes=[example.shape for example in examples],
        discarded=sum(1 << n for n, example in enumerate(examples) if not example.counted),
        generating=_masks(example.generating for example in examples),
        checking=_masks(example.checking for example in examples),
        origin=origin,
        refusing=refusing,
        recipe=recipe,
    )


def _masks(hits_by_example: Iterable[bytes]) -> dict[int, int]:
    alike: dict[bytes, int] = defaultdict(int)
    for number, hits in enumerate(hits_by_example):
        alike[hits] |= 1 << number
    masks: dict[int, int] = defaultdict(int)
    for hits, mask in alike.items():
        for probe in probes_in(mask_of(hits)):
            masks[probe] |= mask
    return dict(masks)
