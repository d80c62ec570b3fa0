"""What the unmutated run has shown of the project and of each property."""

from dataclasses import dataclass, field
from typing import Literal

from mutator.wire.messages import Collected, Item, Recorded, Result, Usage

from .sites import Site

NOTHING_RECORDED = Recorded("example", 0, 0, {}, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, "", False)

_SLOW_FIXTURE_SECONDS = 0.1
_QUICK_SECONDS = 0.005

Unusable = Literal["fails", "flaky", "gives_up", "skipped"]


@dataclass(frozen=True)
class Handling:
    """How a property must be run. `control` finds that out, and may later change its mind."""

    plain: bool = False  # it passes only where no shortcut is taken
    apart: bool = False  # it passes alone, and not after the tests before it
    needs: tuple["RecordedProperty", ...] = ()  # it passes only after these


@dataclass(eq=False)
class RecordedProperty:
    item: Item
    position: int | None  # among the collected items; None if the original has no such item
    index: int | None = None  # among the properties of the matrix; None if it is none of them
    recording: str = ""  # the name of the file that has its examples, if it has any
    recorded: Recorded = NOTHING_RECORDED
    usage: Usage = field(default_factory=Usage)
    hits: int = 0  # the probes that it reaches, also by way of its fixtures
    # Those that it may depend on unseen, through state that an earlier test left.
    hidden_hits: int = 0
    constant_hits: int = 0  # those in the code whose constants shape its examples, run or not
    examples_tell: bool = True  # what each example reaches is known
    exclusive: bool = False  # it uses a file or port that all the workers share
    ends_process: bool = False  # unmutated, it dies or makes pytest exit
    handling: Handling = Handling()
    unusable: Unusable | None = None
    output: str = ""

    def __repr__(self) -> str:
        return self.item.id

    @property
    def has_examples(self) -> bool:
        return bool(self.recording)

    @property
    def seconds(self) -> float:
        """About how long it takes on a mutant, waiting included."""
        return max(self.recorded.replay_cost, self.recorded.wall)

    @property
    def is_quick(self) -> bool:
        return not self.has_examples and self.seconds < _QUICK_SECONDS

    @property
    def influences(self) -> int:
        """All the probes whose code could change how it ends."""
        probes = self.hits | self.hidden_hits
        for needed in self.handling.needs:
            probes |= needed.hits | needed.hidden_hits
        return probes


@dataclass
class UnmutatedRun:
    collected: Collected
    tests: list[RecordedProperty]  # every collected item, in pytest's order
    properties: list[RecordedProperty]  # those of the matrix, with the collectors that failed
    collection_seconds: float
    mirror: str  # of the copy in which it ran, which the paths in its usages begin with
    fixture_seconds: float = 0.0  # to set up and tear down all the wide fixtures
    memory: int = 0  # the most that a process used, in bytes
    tests_leave_state: bool = False  # so many of them that a new process for each is too slow
    shares_session: bool = False  # starting pytest takes a port, or a file outside the copy
    # The properties that have failed without a mutant, and are yet to be examined.
    doubted: dict[RecordedProperty, Result] = field(default_factory=dict)
    # By a site's probes. It must be emptied when a property gets another handling.
    known_contenders: dict[int, list[RecordedProperty]] = field(default_factory=dict)

    @property
    def usable(self) -> list[RecordedProperty]:
        return [prop for prop in self.properties if not prop.unusable]

    @property
    def runnable(self) -> list[RecordedProperty]:
        """The usable properties, and the skipped ones, which a mutant may stop skipping."""
        return [prop for prop in self.properties if prop.unusable in (None, "skipped")]

    @property
    def usages(self) -> list[Usage]:
        return [self.collected.usage, *(prop.usage for prop in self.properties)]

    @property
    def has_slow_fixtures(self) -> bool:
        return self.fixture_seconds > _SLOW_FIXTURE_SECONDS

    @property
    def mostly_waits(self) -> bool:
        """Whether the tests leave their core idle for more than half of a long time."""
        busy = sum(prop.recorded.replay_cost for prop in self.usable)
        return sum(prop.seconds for prop in self.usable) > 2 * busy + 1

    @property
    def shares_anything(self) -> bool:
        return self.shares_session or any(prop.exclusive for prop in self.usable)

    def runs_at_import(self, site: Site) -> bool:
        return bool(site.influence & self.collected.hits)

    def reaches(self, prop: RecordedProperty, site: Site) -> bool:
        return bool(site.reach & prop.hits or site.reach & self.collected.hits)

    def contenders(self, site: Site) -> list[RecordedProperty]:
        """The properties that the mutant could make any difference to."""
        key = -1 if self.runs_at_import(site) else site.influence
        if (known := self.known_contenders.get(key)) is None:
            known = [p for p in self.runnable if key < 0 or key & (p.influences | p.constant_hits)]
            self.known_contenders[key] = known
        return known
