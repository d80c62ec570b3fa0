"""What the unmutated run has shown of the project and of each property."""

import threading
from dataclasses import dataclass, field
from typing import Literal

from .journal import Traces
from .messages import Collected, Item, Recorded, Usage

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
    def recording(self) -> str:
        return f"{self.index}-{self.effort}"


@dataclass
class Baseline:
    collected: Collected
    subjects: list[Subject]
    traces: Traces  # of collecting
    collection_seconds: float
    writable: frozenset[str] | None = None  # what the unmutated run writes; None until known
    turn: threading.RLock = field(default_factory=threading.RLock)  # for `exclusive` subjects

    @property
    def usable(self) -> list[Subject]:
        return [subject for subject in self.subjects if not subject.unusable]
