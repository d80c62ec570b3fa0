"""The workers of a run, each driven by a thread of the coordinator."""

import os
import shutil
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Generic, TypeVar

from mutator.trial.plan import Plan
from mutator.trial.sites import Layout
from mutator.wire.messages import HYPOTHESIS_FOLDER, Setup

from .launcher import Launcher
from .process import Stopped

W = TypeVar("W")
T = TypeVar("T")


class Pool(Generic[W]):
    def __init__(self, workers: list[W], stop: threading.Event, deadline: float) -> None:
        self.workers = workers
        self._stop, self._deadline = stop, deadline

    def with_each(self, make: Callable[[W], T]) -> "Pool[T]":
        return Pool(self.each(make), self._stop, self._deadline)

    def each(self, work: Callable[[W], T]) -> list[T]:
        """Once on every worker, side by side. An error or an interrupt stops them all."""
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
        """Each job goes to the next worker that is free."""
        pending = iter(list(jobs))

        def drain(worker: W) -> None:
            for job in pending:
                if self._stop.is_set():
                    raise Stopped
                work(worker, job)

        self.each(drain)


@contextmanager
def open_launchers(plan: Plan, layout: Layout) -> Iterator[Pool[Launcher]]:
    with ExitStack() as stack:
        folder = tempfile.TemporaryDirectory(prefix="mutator-", ignore_cleanup_errors=True)
        scratch = Path(stack.enter_context(folder)).resolve()
        # Hypothesis takes a second to work these tables out, and the project may have them.
        if (tables := plan.root / ".hypothesis" / "unicode_data").is_dir():
            shutil.copytree(tables, scratch / HYPOTHESIS_FOLDER / tables.name)
        layout.save(scratch / "program")
        setup = Setup(
            root=str(plan.root),
            import_paths=plan.import_paths,
            pytest_args=plan.request.pytest_args,
            seed=plan.seed,
            runs=plan.request.runs,
            scratch=str(scratch),
            home="",
            forks=hasattr(os, "fork"),
            coordinator=os.getpid(),
        )
        stop = threading.Event()
        workers = []
        for number in range(plan.jobs):
            workers.append(Launcher(number, setup, layout.probe_count, stop))
            stack.callback(workers[-1].close)
        yield Pool(workers, stop, plan.deadline)
