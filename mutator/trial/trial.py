"""A trial in session: the project recorded, and the workers ready for any mutant."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property

from .control import control
from .evidence import Evidence
from .plan import Plan
from .processes.bench import Bench
from .processes.launcher import Launcher
from .processes.pool import Pool, open_launchers
from .progress import Progress
from .properties import Baseline
from .record import record
from .sites import Layout

_RECURSION_LIMIT = 10_000  # `ast` and `compile` recurse over sources that nest 1,000 deep


class Trial:
    """Each part is made when it is first needed, so a run that is all cached starts no process."""

    def __init__(self, plan: Plan, progress: Progress, stack: ExitStack) -> None:
        self.plan, self.progress = plan, progress
        self.evidence = Evidence()
        self._stack = stack

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.plan.root, {name: file.text for name, file in self.plan.sources.items()})

    @cached_property
    def baseline(self) -> Baseline:
        return record(self.plan, self.launchers, self.progress)

    @cached_property
    def benches(self) -> Pool[Bench]:
        """They have passed their controls."""
        plan, layout, baseline = self.plan, self.layout, self.baseline
        benches = self.launchers.with_each(lambda launcher: Bench(launcher, plan, layout, baseline))
        control(benches, baseline)
        return benches

    @cached_property
    def launchers(self) -> Pool[Launcher]:
        return self._stack.enter_context(open_launchers(self.plan, self.layout))


@contextmanager
def open_trial(plan: Plan, progress: Progress) -> Iterator[Trial]:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))
    with ExitStack() as stack:
        yield Trial(plan, progress, stack)
