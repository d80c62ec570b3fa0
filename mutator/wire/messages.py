"""What the coordinator and the processes that run tests say to each other."""

from typing import Any, Literal, NamedTuple

from mutator.mutation import Edit

Draws = tuple[Any, ...]  # an engine's own record of an example, as JSON holds it
Frames = tuple[tuple[str, str], ...]  # a caption and a drawing for each step
Probes = Literal["regions", "units", "none"]  # what the sources report as they run

HYPOTHESIS_FOLDER = "hypothesis"  # in the scratch folder, in place of the project's `.hypothesis`


class Setup(NamedTuple):
    """The first message to a new interpreter."""

    root: str
    import_paths: tuple[str, ...]
    pytest_args: tuple[str, ...]
    seed: int
    runs: int | None
    scratch: str  # shared by all the workers of a run
    home: str  # this worker's own part of it
    forks: bool  # whether this process is there to be forked, or runs tests itself
    coordinator: int  # its process id
    interactive: bool = False  # pytest gets the terminal and reports to it, as in `mutator replay`


class Fork(NamedTuple):
    """The parent answers once the child exists."""

    address: str  # where the child finds the coordinator


class Reap(NamedTuple):
    """Answers with the exit code of a child that has died."""

    pid: int


class Fault(NamedTuple):
    """Mutator itself raised."""

    traceback: str
    os_error: OSError | None = None  # the machine's fault, such as a full disk


class SwapUnit(NamedTuple):
    file: str
    name: str
    first_line: int
    last_line: int


class Load(NamedTuple):
    """Serve the sources from memory from now on. Answers whether that is now the program."""

    probes: Probes
    edits: tuple[Edit, ...] = ()
    swap: tuple[SwapUnit, ...] = ()  # where modules that are already imported get the edits
    writable: frozenset[str] | None = None  # as in `Run`


class Configure(NamedTuple):
    """Start pytest and stop before collection. Answers `Configured`."""


class Configured(NamedTuple):
    forkable: bool  # no source is imported yet and no thread is running


class Preload(NamedTuple):
    """Import libraries once, for all the forks to come. Answers `Configured`."""

    modules: tuple[str, ...]


class Collect(NamedTuple):
    """Answers `Collected`."""

    describe: bool = False


class Item(NamedTuple):
    id: str
    file: str = ""
    line: int = 0
    source: str = ""
    weak: bool = False


class Usage(NamedTuple):
    """What some code took from outside the process."""

    variables: frozenset[str] = frozenset()
    files: frozenset[str] = frozenset()
    modules: frozenset[str] = frozenset()  # the real paths of the modules that it imported
    patterns: frozenset[tuple[str | bytes, int]] = (
        frozenset()
    )  # the regular expressions, with flags


class Collected(NamedTuple):
    items: tuple[Item, ...]
    errors: dict[str, str]  # pytest's output for each collector that failed
    hits: frozenset[int]
    forkable: bool
    draws_pictures: bool
    libraries: tuple[str, ...]  # those that are safe to preload
    usage: Usage


class Refused(NamedTuple):
    """pytest ended before it had collected."""

    exit_code: int


class Learn(NamedTuple):
    """Read what the unmutated run recorded, once, for all the forks to come."""

    recordings: tuple[str, ...]
    patterns: frozenset[tuple[str | bytes, int]]


class Patience(NamedTuple):
    """How long a step may take: a number of seconds, and a multiple of its unmutated cost."""

    seconds: float
    factor: float
    blocked_seconds: float  # in place of `seconds` for time spent waiting

    def budget(self, cost: float) -> float:
        return self.seconds + self.factor * cost


class Record(NamedTuple):
    """Generate a property's examples and note what each one reaches."""

    effort: int = 0  # other examples than the usual ones, and this many times as many


class Observe(NamedTuple):
    """Write down each call of a function."""

    file: str
    function: str
    names: tuple[str, ...]  # the globals that it might change


class Call(NamedTuple):
    """Each value is written as an expression."""

    example: tuple[int, int]
    callee: str  # "module:qualified.name"
    # Pairs of "x", "*x", "x=" or "**x" and a value. None if the callee is itself just a value.
    arguments: tuple[tuple[str, str], ...] | None
    ending: Literal["returned", "raised", "yielded"]
    value: str
    left: tuple[tuple[str, str], ...]  # the arguments and globals as they were after it


class Replay(NamedTuple):
    """Run recorded examples."""

    site: frozenset[int] | None  # only those that hit these probes; None is all, built anew
    shrink: bool = True
    odds: bool = False  # go on after a catch, and count them
    shortcuts: bool = True  # reuse the parts of an example that no mutant can change
    observe: Observe | None = None


class Repeat(NamedTuple):
    """Run one example."""

    search: int  # a test may call several properties; this counts them from 0
    draws: Draws | int  # or its position among the recorded examples


class Inspect(NamedTuple):
    """Write down the values that a source file defines. It runs no test."""

    file: str


class CallByName(NamedTuple):
    """Make calls as a caller would, through the function's decorators. It runs no test."""

    calls: tuple[tuple[Call, str], ...]  # each with the module-level code that sets `result`


class TryTest(NamedTuple):
    """Run the source of a test function, in place of the task's own."""

    source: str


Errand = Inspect | CallByName | TryTest
Job = Record | Replay | Repeat | Errand


class Task(NamedTuple):
    recording: str
    item: int  # its position among the items that this process collected
    job: Job
    cost: float = 0.0  # unmutated CPU seconds outside examples
    has_examples: bool = False


class Run(NamedTuple):
    """Answers each task with a `Result`, until one says that it is the last."""

    patience: Patience
    tasks: tuple[Task, ...] = ()
    writable: frozenset[str] | None = None  # None lifts the guard and only takes notes
    first_kill: bool = False
    direct: bool = False  # call the tests that need nothing of pytest's protocol
    draw: bool = False
    shuffle: int = 0  # shifts the seed of `random`, to shake out tests that lean on it


class Counterexample(NamedTuple):
    search: int
    draws: Draws | int  # only its position, if the process died on it
    arguments: dict[str, str]
    original: dict[str, str] | None = None  # and its draws, if shrinking changed it
    original_draws: Draws = ()
    shrinks: int = 0
    stopped_early: bool = False
    frames: Frames = ()


class Recorded(NamedTuple):
    kind: Literal["for_all", "hypothesis", "example"]
    examples: int
    discards: int
    statistics: dict[str, int]
    seconds: float
    cost: float  # CPU seconds outside examples
    example_cost: float  # CPU seconds of the dearest example
    wall: float  # the longest of those steps by the clock
    digest: str  # of the examples; empty for a plain test
    uses_random: bool
    usage: Usage


Ending = Literal["passed", "killed", "crashed", "timeout", "starved", "flaky", "skipped"]


class Result(NamedTuple):
    ending: Ending
    failure: str = ""
    location: tuple[str, int] | None = None
    counterexample: Counterexample | None = None
    hits: frozenset[int] = frozenset()
    recorded: Recorded | None = None
    odds: tuple[int, int] | None = None  # fresh examples tried, and caught
    calls: tuple[Call, ...] = ()
    imports: frozenset[tuple[str, str]] = frozenset()  # what the calls' expressions need
    in_doubt: bool = False  # the example failed once and then passed
    left_out_too_much: bool = False  # examples that miss the site could now fail too
    in_teardown: bool = False
    died: bool = False
    proven: bool = False  # a timeout in a loop that could never have ended
    last: bool = False  # shared state has changed, so the process runs no more tasks
    provisional: bool = False  # sent before shrinking, which the process may not survive
