"""A collected program, which hands out processes that are ready to run its tests."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from mutator.wire.messages import Item, Load

from .launcher import Launcher, Start
from .process import Limits, Process


class Host:
    def __init__(
        self,
        launcher: Launcher,
        load: Load,
        limits: Limits,
        *,
        describe: bool = False,
        start: Start = "fork",
    ) -> None:
        self.is_mutated = bool(load.edits)
        self._launcher = launcher
        self._positions: list[int | None] | None = None
        self._collect_again: Callable[[], Process] = lambda: launcher.collect(
            load, limits, start=start
        )[0]
        process, self.collected = launcher.collect(load, limits, describe=describe, start=start)
        self.memory = process.memory()
        # A fork would not have the threads that collection started.
        forks = launcher.forks(start) and self.collected.forkable
        self.parent = process if forks else None
        self._unused = None if forks else process

    def process(self) -> Process:
        """One that has run no test."""
        if self.parent:
            return self._launcher.fork(self.parent)
        process, self._unused = self._unused or self._collect_again(), None
        return process

    def positions(self, known: Sequence[Item]) -> list[int | None]:
        if self._positions is None:
            self._positions = _match(known, self.collected.items)
        return self._positions

    def close(self) -> None:
        for process in filter(None, (self.parent, self._unused)):
            self._launcher.end(process, undoing=self.is_mutated)


def _match(known: Sequence[Item], found: Sequence[Item]) -> list[int | None]:
    """Where each known item is among those found. One whose parameters got another id is
    matched by its function and position."""
    if len(known) == len(found) and all(a.id == b.id for a, b in zip(known, found, strict=True)):
        return list(range(len(known)))
    by_id = {item.id: position for position, item in enumerate(found)}
    known_ids = {item.id for item in known}
    siblings = defaultdict(list)
    for position, item in enumerate(found):
        siblings[_function(item)].append(None if item.id in known_ids else position)
    rank: dict[str, int] = defaultdict(int)
    matches = []
    for item in known:
        function = _function(item)
        renamed = siblings[function][rank[function] : rank[function] + 1]
        rank[function] += 1
        matches.append(by_id.get(item.id, renamed[0] if renamed else None))
    return matches


def _function(item: Item) -> str:
    file, _, name = item.id.partition("::")
    return f"{file}::{name.partition('[')[0]}"
