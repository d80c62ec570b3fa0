"""One worker's means to stage the original program, or any mutant."""

import os
from collections.abc import Callable
from functools import cached_property
from typing import TypeVar

from mutator.mutation import Mutation
from mutator.trial.plan import Plan
from mutator.trial.properties import Baseline
from mutator.trial.sites import Layout, Site
from mutator.wire.messages import Learn, Load, Probes, SwapUnit

from .host import Host
from .launcher import UNHURRIED, Launcher, NotCollected, Start
from .process import Died, Limits
from .stage import CannotSwap, Stage

T = TypeVar("T")


class BrokeImport(Exception):
    """With the mutant, the tests cannot be collected."""


class Bench:
    def __init__(self, launcher: Launcher, plan: Plan, layout: Layout, baseline: Baseline) -> None:
        self.plan, self.layout, self.baseline = plan, layout, baseline
        self.draws_pictures = baseline.collected.draws_pictures and not plan.first_kill
        self.launcher = launcher
        self._probes: Probes = "none" if plan.reference else "units"
        self._start: Start = "fresh" if plan.reference else "fork"
        learn = Learn(
            tuple(subject.recording for subject in baseline.usable if subject.has_examples),
            frozenset().union(*(usage.patterns for usage in baseline.usages)),
        )
        launcher.prepare(baseline.collected.libraries, learn)
        load = Load(self._probes, writable=baseline.writable)
        self._host = Host(launcher, load, UNHURRIED, start=self._start)
        if self._host.parent:
            self._host.parent.send(learn)
        self.original = Stage(launcher, baseline, self._host)

    @cached_property
    def original_apart(self) -> Stage:
        """The original again, in an interpreter with other addresses."""
        return self._original_again("apart")

    @cached_property
    def original_rehashed(self) -> Stage:
        """The original as a plain pytest run would have it, with another order in its sets."""
        return self._original_again("rehashed")

    def _original_again(self, start: Start) -> Stage:
        load = Load(self._probes, writable=self.baseline.writable)
        host = Host(self.launcher, load, UNHURRIED, start=start)
        return Stage(self.launcher, self.baseline, host)

    def with_mutant(self, mutation: Mutation, site: Site, work: Callable[[Stage], T]) -> T:
        load = Load(self._probes, mutation.edits, writable=self.baseline.writable)
        if self._host.parent and (swap := self._swap_units(mutation, site)) is not None:
            try:
                return work(
                    Stage(self.launcher, self.baseline, self._host, load._replace(swap=swap))
                )
            except CannotSwap:
                pass
        host = self._collect(load)
        try:
            errors = host.collected.errors.items()
            if new := [text for name, text in errors if name not in self.baseline.collected.errors]:
                raise BrokeImport(self._portable(new[0]))
            return work(Stage(self.launcher, self.baseline, host))
        finally:
            host.close()

    def _swap_units(self, mutation: Mutation, site: Site) -> tuple[SwapUnit, ...] | None:
        """None if some edit is to code that has already run in the host, or outside any unit."""
        swap: dict[SwapUnit, None] = {}
        for edit, unit in zip(mutation.edits, site.units, strict=True):
            if unit is None or unit.probe in self.baseline.collected.hits:
                return None
            swap[SwapUnit(edit.file, unit.name, unit.first_line, unit.end[0])] = None
        return tuple(swap)

    def _portable(self, output: str) -> str:
        return output.replace(f"{self.plan.root}{os.sep}", "")

    def _collect(self, load: Load) -> Host:
        seconds = 3 + 5 * self.baseline.collection_seconds
        limits = Limits(seconds, 2 * seconds, 2 * self._host.memory + (1 << 30))
        try:
            return Host(self.launcher, load, limits, start=self._start)
        except (NotCollected, Died) as error:
            raise BrokeImport(self._portable(str(error))) from None
