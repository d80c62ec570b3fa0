"""The workers of a run, each driven by a thread of the coordinator."""

import os
import shutil
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Generic, TypeVar

from mutator.trial.copies.contents import Contents
from mutator.trial.copies.private_copy import PrivateCopy, read_sources
from mutator.trial.copies.scratch import open_scratch
from mutator.trial.guard.rules import Outside
from mutator.trial.plan import Plan
from mutator.trial.sites import Sites
from mutator.wire.messages import HYPOTHESIS_FOLDER

from .launcher import Launcher
from .process import RunState, Stopped

W = TypeVar("W")
T = TypeVar("T")

_SPARES = 4
_SPARE_POLL_SECONDS = 0.05


class Pool(Generic[W]):
    def __init__(self, workers: list[W], spares: list[W], state: RunState, deadline: float) -> None:
        self.workers = workers
        self.spares = spares  # they take jobs only while other workers' tests wait
        self._state, self._stop, self._deadline = state, state.stop, deadline

    def of(self, workers: list[T], spares: list[T]) -> "Pool[T]":
        """Other workers, which stop when these do."""
        return Pool(workers, spares, self._state, self._deadline)

    def each(self, work: Callable[[W], T]) -> list[T]:
        """Do it once on every worker, side by side. An error or an interrupt stops them all."""
        with ThreadPoolExecutor(len(self.workers)) as threads:
            try:
                futures = [threads.submit(work, worker) for worker in self.workers]
                while not all(future.done() for future in futures):
                    if time.monotonic() > self._deadline:
                        raise Stopped
                    for future in wait(futures, 0.1, FIRST_EXCEPTION).done:
                        future.result()
                return [future.result() for future in futures]
            except BaseException:
                self._stop.set()
                raise

    def share(self, work: Callable[[W, T], object], jobs: Iterable[T]) -> None:
        """Give each job to the next worker that is free."""
        pending, is_empty = deque(jobs), threading.Event()

        def drain(numbered: tuple[int, W]) -> None:
            waiting_needed, worker = numbered
            while not self._stop.is_set():
                if len(self._state.waiting) < waiting_needed and pending:
                    is_empty.wait(_SPARE_POLL_SECONDS)
                    continue
                try:
                    job = pending.popleft()
                except IndexError:
                    return is_empty.set()
                work(worker, job)
            raise Stopped

        spares = list(enumerate(self.spares, 1))
        self.of([(0, worker) for worker in self.workers] + spares, []).each(drain)


@contextmanager
def open_launchers(plan: Plan, sites: Sites) -> Iterator[Pool[Launcher]]:
    with ExitStack() as stack:
        scratch = stack.enter_context(open_scratch())
        # Hypothesis takes a second to work these tables out, and the project may have them.
        if (tables := plan.root / ".hypothesis" / "unicode_data").is_dir():
            shutil.copytree(tables, Path(scratch, HYPOTHESIS_FOLDER, tables.name))
        contents, sources = Contents(plan.root, scratch, plan.other_files), read_sources(plan)
        stamps = {name: (len(source.data), source.seconds) for name, source in sources.items()}
        sites.save(Path(scratch, "sources"), stamps)
        outside, state = Outside(), RunState()
        workers = []
        for number in range(plan.jobs + (_SPARES if plan.jobs > 1 else 0)):
            copy = PrivateCopy(os.path.join(scratch, str(number)), contents, sources)
            workers.append(Launcher(number, plan, copy, sites.probe_count, outside, state))
            stack.callback(workers[-1].close)
        yield Pool(workers[: plan.jobs], workers[plan.jobs :], state, plan.deadline)
