"""What the coordinator and the processes that run tests say to each other.

A set of probes travels as a number, in which probe n is bit n.
"""

from typing import Any, Literal, NamedTuple

from mutator.mutation import Edit

from .scripts import Evaluated, JobWithoutTest, NoteCalls, Noted, Public
from .watching import Observe, Observed, Sabotaged, Sabotaging, Trace, Traced

Draws = tuple[Any, ...]  # an engine's own record of an example, as JSON holds it
Frames = tuple[tuple[str, str], ...]  # a caption and a drawing for each step
Pattern = tuple[Any, int]  # a regular expression and its flags
Probes = Literal["regions", "functions", "none"]  # what the sources report as they run
Outcome = Literal["passed", "killed", "crashed", "timeout", "starved", "flaky", "skipped"]

HYPOTHESIS_FOLDER = "hypothesis"  # in the scratch folder, in place of the project's `.hypothesis`
RECORDING_PREFIX = "recording-"  # of the files in the scratch folder that hold examples
EVERY_VARIABLE = "*"  # among the names of those that were read
PROCESS_VARIABLE = "MUTATOR_TRIAL"  # "home:pid"; it marks all the programs that a process starts


# Starting and ending a process.


class Setup(NamedTuple):
    """The first message to a new interpreter."""

    root: str  # of the private copy
    mirror: str  # a path of the copy is this, followed by the real path
    scratch: str  # shared by all the workers of a run
    home: str  # this worker's own part of it
    import_paths: tuple[str, ...]
    installed: tuple[str, ...]  # the real folders of installed packages
    pytest_args: tuple[str, ...]
    seed: int
    runs: int | None
    guard_address: str  # where to ask leave for a write
    kernel_guards: bool  # then only what the kernel cannot see is asked there
    interactive: bool  # pytest gets the terminal and reports to it, as in `mutator replay`


class Preload(NamedTuple):
    """Import libraries once, for all the forks to come. Answers `Paused`."""

    modules: tuple[str, ...]
    patterns: tuple[Pattern, ...] = ()  # regular expressions to compile


class Fork(NamedTuple):
    """The child's socket follows this message. Answers with the child's process id."""


class Reap(NamedTuple):
    """Answers with the exit code of a child that has died."""

    pid: int


class Finish(NamedTuple):
    """Tear down what this process has set up, and exit. Answers `Finished`."""

    waits_for_threads: bool = False  # as Python does at its end


class Finished(NamedTuple):
    exit_status: int  # pytest's, or 0 from a fork


class Fault(NamedTuple):
    """Mutator itself raised."""

    traceback: str
    os_error: OSError | None = None  # the machine's fault, such as a full disk


# Loading the project.


class Load(NamedTuple):
    """Says which probes the sources get, and which edits they have on disk. It has no answer."""

    probes: Probes
    edits: tuple[Edit, ...] = ()
    records: bool = False  # note what the tests use, and describe them
    seconds: float = float("inf")  # of CPU time, to start pytest and again to collect
    shuffle: int = 0  # as in `Run`
    files: frozenset[str] = frozenset()  # if any, no other files of tests need be collected
    names: frozenset[str] = frozenset()  # nor any other `Item.names` in those


class Configure(NamedTuple):
    """Start pytest and stop before collection. Answers `Paused` or `Refused`."""


class Paused(NamedTuple):
    reusable: bool  # it holds nothing of the sources, and its forks would be whole


class Collect(NamedTuple):
    """Answers `Collected` or `Refused`."""


class Item(NamedTuple):
    id: str
    file: str = ""
    line: int = 0
    source: str = ""
    weak: bool = False

    @property
    def top_level_name(self) -> str:
        """That of the function or class that the test is, or is in."""
        return self.id.partition("::")[2].partition("[")[0].partition("::")[0]

    @property
    def names(self) -> list[str]:
        """Those of the classes around it, of its function and its own, as its id has them."""
        own = self.id.partition("::")[2]
        parts = own.partition("[")[0].split("::")
        return [*("::".join(parts[: n + 1]) for n in range(len(parts))), own]


class Usage(NamedTuple):
    """What some code took from outside the process. Paths are as they were opened, less links."""

    variables: frozenset[str] = frozenset()
    files: frozenset[str] = frozenset()
    modules: frozenset[str] = frozenset()  # the files of the modules that it imported
    unprobed: frozenset[str] = frozenset()  # the sources that it read, and so may run unseen
    read_here: frozenset[str] = frozenset()  # those of them that this very process read
    folders: frozenset[str] = frozenset()  # that it listed
    checked: frozenset[str] = frozenset()  # the paths that it looked at
    patterns: frozenset[Pattern] = frozenset()  # that it compiled
    spawned: bool = False  # it started another program


class Collected(NamedTuple):
    ids: tuple[str, ...]
    errors: dict[str, str]  # pytest's output for each collector that failed
    broke_import: bool  # one of those errors came from importing a mutated module
    hits: int
    forkable: bool
    # The rest is filled in only if `Load.records` was set.
    items: tuple[Item, ...] = ()
    draws_pictures: bool = False
    libraries: tuple[str, ...] = ()  # those that are safe to preload
    usage: Usage = Usage()
    notices: tuple[str, ...] = ()  # for the user


class Refused(NamedTuple):
    """pytest ended before it had collected."""

    exit_status: int
    broke_import: bool
    out_of_time: bool


class Learn(NamedTuple):
    """Read these recordings once, for all the forks to come. It has no answer."""

    recordings: tuple[str, ...]


class FunctionLines(NamedTuple):
    file: str
    name: str
    first_line: int
    last_line: int


class Swap(NamedTuple):
    """Put a mutant, which is on disk, into the live functions."""

    edits: tuple[Edit, ...]
    functions: tuple[FunctionLines, ...]


class Rest(NamedTuple):
    """Swap the original back in, and take the state as it is for the start. Answers `Resting`."""


class Resting(NamedTuple):
    forkable: bool
    fixture_hits: int  # of the set-ups of wide fixtures, so far


# Jobs. Each names what comes back in `Reply.details`.


class Record(NamedTuple):
    """Generate a property's examples and note what each one reaches. Gives `Recorded`."""

    name: str  # of the recording
    effort: int = 0  # other examples than the usual ones, and this many times as many


class Replay(NamedTuple):
    """Run recorded examples. Gives `Checked`."""

    site: int | None  # only those that hit these probes; None is all, built anew
    shrink: bool = True
    odds: int = 0  # run them in random order until this many have caught it, and count them
    tries: int = 0  # with `odds`, if not 0: stop after about this many
    most: int = 0  # if not 0, only about this many, spread over all sizes


class Repeat(NamedTuple):
    """Run one example. Gives `Checked`."""

    search: int  # a test may call several properties; this counts them from 0
    draws: Draws | int  # or its position among the recorded examples


class SetUp(NamedTuple):
    """Set the test's fixtures up, and do not call it. It gives no details."""


class Watch(NamedTuple):
    """Replay, and watch. The subject says what is given."""

    replay: Replay
    subject: Trace | NoteCalls | Observe | Sabotaging


Job = Record | Replay | Repeat | SetUp | Watch | JobWithoutTest


class Task(NamedTuple):
    recording: str  # its name
    item: int  # the position among the items that this process collected
    job: Job
    cost: float = 0.0  # unmutated CPU seconds outside examples
    prepares: bool = False  # it runs only because a later task needs it
    is_quick: bool = False  # the replies before it may wait for its own


class Patience(NamedTuple):
    """How long a step may take: a number of seconds, and a multiple of its unmutated cost."""

    seconds: float
    factor: float
    blocked_seconds: float  # in place of `seconds` for time spent waiting

    def budget(self, cost: float) -> float:
        return self.seconds + self.factor * cost

    def wait(self, wall: float) -> float:
        return self.blocked_seconds + self.factor * wall


class Run(NamedTuple):
    """Answers each task with a `Reply`, until one says that it is the last.

    They come in lists, since a message takes longer than a quick test does. An empty one says that
    the swap would not be exact.
    """

    patience: Patience
    tasks: tuple[Task, ...] = ()
    # When to leave the remaining tasks to a new process, once a test has changed shared state.
    # "if_cheap" is unless slow fixtures would be set up again, or the state is too large to watch.
    restart: Literal["never", "if_cheap", "always"] = "if_cheap"
    fixture_seconds: float = 0.0  # more time for a step that sets up or tears down wide fixtures
    swap: Swap | None = None
    # Where the state is large, several tests share one look at it, but not this many first ones.
    watched_singly: int = 0
    first_kill: bool = False
    reusable: bool = False  # if it leaves no trace, the fork may go on to another swapped mutant
    direct: bool = False  # call the tests that need nothing of pytest's protocol
    verify: bool = False  # repeat a failure, and run it on the original if that can be swapped in
    once_caught: Patience | None = None  # in place of `patience`, after a kill has been verified
    # The process goes on to other runs. It keeps its session's fixtures, and reports only the
    # changes of state that it can see.
    stays: bool = False
    # If not 0, timeouts run out at once where nothing could end them sooner, up to this in a step.
    skipped_seconds: float = 0.0
    draw: bool = False
    shuffle: int = 0  # shifts the seed of `random`, to shake out tests that lean on it


# Replies.


class Counterexample(NamedTuple):
    search: int
    draws: Draws | int  # only its position, if the process died on it
    arguments: dict[str, str]
    original: dict[str, str] | None = None  # and its draws, if shrinking changed it
    original_draws: Draws = ()
    shrinks: int = 0
    stopped_early: bool = False
    frames: Frames = ()
    crashes: int = 0  # of the examples that were tried on the way to it
    is_new: bool = False  # plain pytest comes to it on the mutant, and not on the original


class Result(NamedTuple):
    """How one test ended. Sent on its own, it stands if the process dies while shrinking."""

    outcome: Outcome
    failure: str = ""
    location: tuple[str, int] | None = None
    counterexample: Counterexample | None = None


class Recorded(NamedTuple):
    kind: Literal["for_all", "hypothesis", "example"]
    examples: int
    discards: int
    statistics: dict[str, int]
    seconds: float  # as pytest measures it, less the wide fixtures
    replay_cost: float  # CPU seconds to run it again, with its examples already made
    cost: float  # CPU seconds outside examples
    example_cost: float  # CPU seconds of the dearest example
    wall: float  # the longest of those steps by the clock
    set_up: float  # seconds by the clock for the wide fixtures that it was the first to need
    digest: str  # of the examples; empty for a plain test
    uses_random: bool
    exhaustive: bool = False  # its generators can make no other example
    # The file and the qualified name of the code whose constants it draws on; "" is the top level.
    consulted: tuple[tuple[str, str], ...] = ()


class Checked(NamedTuple):
    odds: tuple[int, int] | None = None  # fresh examples tried, and caught
    original: Result | None = None  # the failure repeated, and the original passed, like this
    endless: bool = False  # a timeout in a loop that could never have ended
    in_doubt: bool = False  # the example failed once and then passed
    fails_after_skips: bool = False  # of waits, and nothing could tell that they were skipped
    repeated: bool = False  # it failed again in the same process
    left_out_too_much: bool = False  # examples that miss the site could now fail too


Details = Recorded | Checked | Traced | Observed | Sabotaged | Noted | Public | Evaluated


class Reply(NamedTuple):
    result: Result
    details: Details | None = None  # None too if the process died
    hits: int = 0
    usage: Usage | None = None  # only if `Load.records` was set
    left_state: bool = False  # it may have changed something that a later test can see
    found_state: bool = False  # it may have seen such a change by an earlier test
    is_unwatched: bool = False  # whether it did will be known only after a later test
    suspects: int = 0  # the change may have been made by any of this many tests before it
    wants_rerun: bool = False  # those and this one, watched singly in a new process
    used_up: bool = False  # it changed its parameters, so it cannot run again in this process
    stopped: bool = False  # a write by this process has been stopped
    waited: bool = False  # it was ended while it waited, and not for its CPU time
    last: bool = False  # the process runs no more tasks
