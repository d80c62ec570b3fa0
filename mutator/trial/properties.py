"""What the unmutated run has shown of the project and of each property."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from mutator.wire.file_journal import Traces, undo
from mutator.wire.messages import Collected, Item, Recorded, Usage

NOTHING_RECORDED = Recorded("example", 0, 0, {}, 0.0, 0.0, 0.0, 0.0, "", False, Usage())


@dataclass
class Subject:
    """A property on trial."""

    index: int  # among the properties of the matrix
    position: int  # among the collected items
    item: Item
    effort: int = 0  # as in `Record`
    recorded: Recorded = NOTHING_RECORDED
    hits: frozenset[int] = frozenset()
    traces: Traces = field(default_factory=Traces)
    memory: int = 0
    unusable: Literal["fails", "flaky", "gives_up", "skipped"] | None = None
    output: str = ""
    isolated: bool = False  # it passes only in a process of its own
    exclusive: bool = False  # it uses a file or port that all the workers share
    confirmed: bool = False  # one of its kills has been repeated alone
    suspect: bool = False  # one of its kills did not repeat

    @property
    def has_examples(self) -> bool:
        return bool(self.recorded.digest)

    @property
    def recording(self) -> str:
        return f"{self.index}-{self.effort}"


@dataclass
class Baseline:
    root: Path
    collected: Collected
    subjects: list[Subject]
    traces: Traces  # of collecting
    collection_seconds: float
    writable: frozenset[str] | None = None  # what the unmutated run writes; None until known
    litter: list[Traces] | None = field(default_factory=list)  # None: clear it at once
    turn: threading.RLock = field(default_factory=threading.RLock)  # for `exclusive` subjects

    def note_litter(self, traces: Traces) -> None:
        """What an unmutated process has left. A cache among it would hide mutants."""
        ours = tuple(path for path in traces.created if Path(path).is_relative_to(self.root))
        left = traces._replace(created=ours)
        if self.litter is None:
            undo(left)
        else:
            self.litter.append(left)

    @contextmanager
    def keeping_litter(self) -> Iterator[None]:
        """For controls: a test may flake on the files of its own last run."""
        self.litter = self.litter or []
        try:
            yield
        finally:
            self.clear_litter()

    def clear_litter(self) -> None:
        litter, self.litter = self.litter or [], None
        undo(Traces.joined(litter))

    @property
    def usages(self) -> list[Usage]:
        return [self.collected.usage, *(subject.recorded.usage for subject in self.subjects)]

    @property
    def usable(self) -> list[Subject]:
        return [subject for subject in self.subjects if not subject.unusable]
