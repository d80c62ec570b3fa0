"""Generates a property's examples once, and notes what each of them reaches."""

import hashlib
import marshal
import pickle
import random
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal

from mutator.wire.messages import Draws, Recorded, Usage
from mutator.wire.shared_memory import probes_in
from mutator.worker.adapters.base import Arguments, Case, Discard, Search, build_only
from mutator.worker.context import Project
from mutator.worker.failures import is_skip
from mutator.worker.guards.shared_state import Watch

from .as_python import expressions
from .copies import Copy, copy_of, stands_in
from .recording import RecordedSearch, Recording

_FIRST_RANDOM = random.Random(0).random()


class Unsteady(Exception):
    """An example that passed did not pass again."""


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


class Recorder:
    def __init__(self, project: Project, watch: Watch, effort: int) -> None:
        self._effort = effort
        self._project, self._watch = project, watch
        self._take = project.board.take
        self._kind: Literal["for_all", "hypothesis", "example"] = "example"
        self._searches: list[RecordedSearch] = []
        self._outside: set[int] = set()
        self._entangled = self._uses_random = False
        self._statistics: Counter[str] = Counter()
        self._counted = self._discards = 0
        self._searching = self._searching_wall = self._checking = self._longest_wall = 0.0
        self._began = time.process_time(), time.perf_counter()
        self._random_state = random.getstate()

    def __call__(self, search: Search) -> None:
        began = time.process_time(), time.perf_counter()
        self._kind = search.kind
        self._outside.update(probes_in(self._take()))
        self._uses_random |= random.getstate() != self._random_state
        mark = self._watch.mark()
        examples: list[_Example] = []
        try:
            self._generate(search, examples)
            examples[:] = [e for e in examples if e.counted or self._stays_discarded(search, e)]
            for example in examples:
                self._repeat(search, example)
            for draws in [] if self._effort else search.fixed:
                examples.append(self._first_run(search.case(draws)))
                examples[-1].copy = None
            self._entangled |= self._watch.changed_since(mark)
        except BaseException:
            # The test may expect this failure, and then a mutant must get the same examples.
            self._entangled = True
            raise
        finally:
            self._searches.append(_summarize(examples))
            self._random_state = random.getstate()
            self._searching += time.process_time() - began[0]
            self._searching_wall += time.perf_counter() - began[1]

    def finish(self, usage: Usage) -> tuple[Recording, frozenset[int], Recorded]:
        cost = time.process_time() - self._began[0] - self._searching
        wall = time.perf_counter() - self._began[1] - self._searching_wall
        outside = frozenset(self._outside.union(probes_in(self._take())))
        uses_random = self._uses_random or random.getstate() != self._random_state
        searches = self._searches
        recorded = Recorded(
            kind=self._kind,
            examples=self._counted if searches else 1,
            discards=self._discards,
            statistics=dict(self._statistics.most_common(100)),
            seconds=self._checking if searches else cost,
            cost=cost,
            example_cost=max((cost for s in searches for cost in s.costs), default=0.0),
            wall=max(wall, self._longest_wall),
            digest=_digest(searches) if searches else "",
            uses_random=uses_random,
            usage=usage,
        )
        hits = outside.union(*(s.generating for s in searches), *(s.checking for s in searches))
        return Recording(searches, outside, self._entangled, uses_random), hits, recorded

    def _generate(self, search: Search, examples: list[_Example]) -> None:
        setup = self._project.setup
        runs = (setup.runs or search.runs) * (self._effort or 1)
        distinct: dict[object, _Example] = {}
        spare_discards = runs

        def attempt(case: Case) -> bool:
            nonlocal spare_discards
            try:
                example = self._first_run(case)
            except BaseException as error:
                if self._effort and not is_skip(error):
                    self._take()
                    return False  # it fails on the original, so it can say nothing of a mutant
                examples.append(_Example(case.draws()))
                raise
            if example.counted or (spare_discards and (1 in example.generating + example.checking)):
                spare_discards -= not example.counted
                # The same draws at another size mostly build the same value.
                key = (example.order, example.copy.pickled) if example.copy else example.draws
                distinct.setdefault(key, example).weight += example.counted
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

        began = time.process_time(), time.perf_counter()
        example.counted = self._counts(lambda: case.run(built))
        example.cost = time.process_time() - began[0]
        self._longest_wall = max(self._longest_wall, time.perf_counter() - began[1])
        if drawn < 0:
            example.generating = self._take()
        example.checking = self._take()
        example.draws, example.order = case.draws(), case.order()
        if drawn != case.draw_count():
            example.copy = None
        if example.counted:
            self._counted += 1
            self._statistics.update(set(case.classes()))
        else:
            self._discards += 1
        return example

    def _stays_discarded(self, search: Search, example: _Example) -> bool:
        """One that ran out of draws, or whose rejected ones are forgotten, would get new ones."""
        try:
            return not self._counts(lambda: search.case(example.draws).run(lambda arguments: None))
        except BaseException:
            return False
        finally:
            self._take()

    def _repeat(self, search: Search, example: _Example) -> None:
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
        began = time.process_time()
        try:
            counted = self._counts(lambda: case.run(built))
        except Exception as error:
            written = _written(search.case(example.draws))
            raise Unsteady(f"{written} passed once, and failed when it ran again.") from error
        self._checking += time.process_time() - began
        example.parts = case.parts()
        if generating is None:
            generating = self._take()
        checking = self._take()
        if (counted, generating, checking) != (
            example.counted,
            example.generating,
            example.checking,
        ):
            self._entangled = True  # a cache, most likely
            self._outside.update(probes_in(generating), probes_in(checking))

    def _copy_behaves(self, search: Search, example: _Example, copy: Copy) -> bool:
        rebuilt: list[Arguments] = []

        def keep(arguments: Arguments) -> None:
            rebuilt.append(arguments)
            copy_of(arguments)  # as the first run did, in case that reaches the sources

        case = search.case(example.draws)
        self._counts(lambda: build_only(case, keep))
        example.parts = case.parts()
        if not rebuilt or self._take() != example.generating or not stands_in(copy, rebuilt[0]):
            return False
        try:
            self._take()
            arguments = pickle.loads(copy.pickled)
            unpickling = self._take()
            began = time.process_time()
            counted = self._counts(lambda: search.check(arguments))
        except BaseException:
            return False
        if (counted, self._take()) != (example.counted, example.checking):
            return False
        self._checking += time.process_time() - began
        if 1 in unpickling:
            example.generating = bytes(map(max, example.generating, unpickling))
        return True

    def _counts(self, run: Callable[[], None]) -> bool:
        self._project.clock.allow(self._project.clock.budget)
        random.seed(0)
        try:
            run()
        except Discard:
            return False
        finally:
            self._uses_random |= random.random() != _FIRST_RANDOM
        return True


def _written(case: Case) -> str:
    written: dict[str, str] = {}
    build_only(case, lambda arguments: written.update(expressions(arguments)))
    return ", ".join(f"{name}={value}" for name, value in written.items())


def _digest(searches: list[RecordedSearch]) -> str:
    return hashlib.sha256(marshal.dumps([search.draws for search in searches], 2)).hexdigest()


def _summarize(examples: list[_Example]) -> RecordedSearch:
    return RecordedSearch(
        draws=[example.draws for example in examples],
        copies=[example.copy and example.copy.pickled for example in examples],
        costs=[example.cost for example in examples],
        weights=[example.weight for example in examples],
        parts=[example.parts for example in examples],
        discarded=sum(1 << n for n, example in enumerate(examples) if not example.counted),
        generating=_masks(example.generating for example in examples),
        checking=_masks(example.checking for example in examples),
    )


def _masks(hits_by_example: Iterable[bytes]) -> dict[int, int]:
    alike: dict[bytes, int] = defaultdict(int)
    for number, hits in enumerate(hits_by_example):
        alike[hits] |= 1 << number
    masks: dict[int, int] = defaultdict(int)
    for hits, mask in alike.items():
        for probe in probes_in(hits):
            masks[probe] |= mask
    return dict(masks)
