"""The programs that one worker can run tests on: the original, and any mutant."""

from collections.abc import Callable, Iterator, Sequence, Set
from contextlib import closing
from functools import cached_property
from typing import NamedTuple, TypeVar

from mutator.matrix import CATCHES
from mutator.mutation import Mutation
from mutator.wire.messages import FunctionLines, Item, Learn, Load, Preload, Replay, Run, Swap

from .plan import Plan
from .processes.batches import Program, WriteStopped
from .processes.interpreters import Rehashed, Start
from .processes.launcher import Launcher, NotCollected
from .processes.replies import LONGEST, CannotSwap
from .processes.supply import Supply
from .processes.warm import WarmSupply
from .properties import UnmutatedRun
from .sites import Site, Sites

T = TypeVar("T")

_MOST_WIDENINGS = 4
_MOST_HANGS = 2


class SuiteRun(NamedTuple):
    """How pytest ends on the whole suite."""

    failures: frozenset[str]  # the ids of the tests and collectors that failed
    exit_status: int | None  # None if it did not end by itself


class Programs:
    def __init__(self, launcher: Launcher, plan: Plan, sites: Sites, unmutated: UnmutatedRun):
        self.launcher, self.plan, self.sites, self.unmutated = launcher, plan, sites, unmutated
        self._read_as_text = frozenset[str]().union(
            *(usage.read_here for usage in unmutated.usages)
        )

    @cached_property
    def original(self) -> Program:
        """With shortcuts, unless no property can take them."""
        usable = [prop for prop in self.unmutated.usable if not prop.handling.plain]
        if self.plan.reference or not usable:
            return self.plain_original()
        learn = Learn(tuple(prop.recording for prop in usable if prop.has_examples))
        patterns = {pattern for usage in self.unmutated.usages for pattern in usage.patterns}
        self.launcher.prepare(Preload(self.unmutated.collected.libraries, tuple(patterns)), learn)
        program = self._original("fork")
        try:
            program.collect()
        except NotCollected:
            return self.plain_original()
        program.supply.learn(learn)
        program.supply.drop_unused()
        return self.plain_original() if program.supply.new_collection_errors() else program

    @cached_property
    def original_apart(self) -> Program:
        """The original again, in an interpreter with other addresses."""
        return self.original if self.original.is_plain else self._original("apart")

    @cached_property
    def original_rehashed(self) -> Program:
        """The original again, with another order in its sets, as a plain pytest run would have."""
        return self.rehashed(1)

    def rehashed(self, number: int) -> Program:
        """Each number gives another order in sets. The caller closes it."""
        return self._original(Rehashed(number))

    @cached_property
    def original_probed(self) -> Program:
        """The original again, with a probe on each region."""
        supply = Supply(self.launcher, self.unmutated, Load("regions"))
        return Program(supply, goes_on_after_stops=True)

    def plain_original(self, shuffle: int = 0) -> Program:
        return self._original("plain", shuffle)

    @cached_property
    def plain_suite(self) -> SuiteRun:
        return self.run_suite(self.plain_original())

    def run_suite(
        self, program: Program, only: Set[str] = frozenset(), *, direct: bool = False
    ) -> SuiteRun:
        """Run the tests with these ids, or all, in order, as plain pytest does.

        It gives up after a few hangs.
        """
        try:
            program.collect()
        except NotCollected:
            return SuiteRun(frozenset("."), None)
        failures, hangs = set(program.supply.new_collection_errors()), 0
        tests = [prop for prop in self.unmutated.runnable if not prop.handling.apart]
        tests += [] if self.plan.request.property_globs else program.supply.added_tests()
        jobs = [(p, Replay(None, shrink=False)) for p in tests if not only or p.item.id in only]
        explains_status = False
        settings = Run(LONGEST, direct=direct)
        for answer in program.run(jobs, lambda: settings, in_order=True):
            explains_status |= answer.result.outcome in ("starved", "flaky")
            if answer.result.outcome in CATCHES:
                failures.add(answer.prop.item.id)
            if (hangs := hangs + (answer.result.outcome == "timeout")) == _MOST_HANGS:
                break
        program.supply.drop_unused()
        return SuiteRun(frozenset(failures), 0 if explains_status else program.exit_status)

    def with_shortcuts(self, mutation: Mutation, site: Site, work: Callable[[Program], T]) -> T:
        """Do the work on the mutant: swapped in where that is exact, or else collected anew."""
        edited = self.plan.edited(mutation)
        if functions := self._functions_to_swap(mutation, site):
            try:
                return work(self.original.swapped(Swap(mutation.edits, functions), edited))
            except CannotSwap:
                pass
        with closing(self.collected_anew(mutation)) as program:
            return work(program)

    def collected_anew(self, mutation: Mutation | None, only: Sequence[Item] = ()) -> Program:
        """A mutant or the original. With `only`, it collects little more than those tests."""
        load = Load(
            "functions",
            mutation.edits if mutation else (),
            files=frozenset(item.file for item in only),
            names=frozenset(name for item in only for name in item.names),
        )
        edited = self.plan.edited(mutation) if mutation else {}
        return Program(Supply(self.launcher, self.unmutated, load, edited=edited))

    def swapped_into(self, supply: Supply, mutation: Mutation) -> Program:
        """The mutant, in a process that others use too. It raises CannotSwap."""
        site = self.sites.site(mutation)
        functions = self._functions_to_swap(mutation, site)
        supply.collect()
        used = 0
        if isinstance(supply, WarmSupply):  # a fixture may call, unseen, a closure made at import
            used = supply.used | self.sites.functions_hit(self.unmutated.collected.hits)
        if not functions or any(span and used >> span.number & 1 for span in site.functions):
            raise CannotSwap
        # A warm process that can be forked gives each mutant a fork.
        shares = not (isinstance(supply, WarmSupply) and supply.forks)
        swap = Swap(mutation.edits, functions)
        return Program(supply).swapped(swap, self.plan.edited(mutation), shares_process=shares)

    def can_swap(self, mutation: Mutation) -> bool:
        return bool(self._functions_to_swap(mutation, self.sites.site(mutation)))

    def plainly(
        self, mutation: Mutation, work: Callable[[Program], T], start: Start = "plain"
    ) -> T:
        """Do the work on the mutant with no shortcut.

        If a write of the mutant's is stopped, that path is made private and the work begins again.
        """
        for program in self._ever_more_private(mutation, start):
            with closing(program):
                try:
                    return work(program)
                except WriteStopped:
                    pass
        raise AssertionError("the last of them goes on after a stopped write")

    def _ever_more_private(self, mutation: Mutation, start: Start) -> Iterator[Program]:
        load, edited = Load("none", mutation.edits), self.plan.edited(mutation)
        extent, is_last = self.launcher.outside.extent, start == "interactive"
        for attempt in range(1, _MOST_WIDENINGS + 2):
            supply = Supply(
                self.launcher, self.unmutated, load, edited=edited, start=start, extent=extent
            )
            program = Program(supply, goes_on_after_stops=is_last)
            yield program
            wider = extent.widened(program.stopped, self.launcher.copy.top)
            extent, is_last = wider, wider == extent or attempt == _MOST_WIDENINGS

    def _original(self, start: Start, shuffle: int = 0) -> Program:
        load = Load("none" if start == "plain" else "functions", shuffle=shuffle)
        supply = Supply(self.launcher, self.unmutated, load, start=start)
        return Program(supply, goes_on_after_stops=True)

    def _functions_to_swap(self, mutation: Mutation, site: Site) -> tuple[FunctionLines, ...]:
        """Empty if an edit is outside any function, or to code that runs at import."""
        functions: dict[FunctionLines, None] = {}
        for edit, span in zip(mutation.edits, site.functions, strict=True):
            if span is None or self.unmutated.runs_at_import(site):
                return ()
            functions[FunctionLines(edit.file, span.name, span.first_line, span.end[0])] = None
        return tuple(functions) if self._read_as_text.isdisjoint(mutation.files) else ()
