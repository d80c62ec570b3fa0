"""The result of a run as frozen records, and their JSON form in matrix.json."""

import os
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from mutator.errors import UsageError

FORMAT = 2  # it adds fields to format 1, and its generated mutants have other ids

Kind = Literal["for_all", "hypothesis", "example"]
Outcome = Literal["killed", "crashed", "timeout", "starved", "flaky", "skipped"]
Status = Literal[
    "killed", "timeout", "survived", "not_reached", "broke_import", "accepted", "error", "pending"
]
Verdict = Literal["can_fail", "only_crashes", "never_failed", "reaches_nothing", "unusable"]
Why = Literal["not_reached", "unlucky", "unnoticed", "untried", "no_difference"]

# The outcomes by which a property catches a mutant, strongest first.
CATCHES: tuple[Outcome, ...] = ("killed", "crashed", "timeout")

# Maps each argument's name to its value, written as a Python expression where that is possible.
Arguments = dict[str, str]


class Break(Struct, frozen=True, kw_only=True):
    """A bug in one function, on which a property's own check fails."""

    function: str
    diff: str
    counterexample: Arguments  # shrunk; empty for an example test
    failure: str = ""
    location: str = ""  # "file:line" of the failure
    toml: str = ""  # the bug as a named mutant


class Challenge(Struct, frozen=True, kw_only=True):
    """The result of looking on purpose for a bug that makes a property fail."""

    answer: Literal["can_fail", "cannot_fail", "not_found"]
    reason: str
    breaks: tuple[Break, ...] = ()
    indifferent: tuple[str, ...] = ()  # functions that it runs, and whose bugs failed no check


class Property(Struct, frozen=True, kw_only=True):
    """A test, and what the run found out about it."""

    id: str  # the pytest node id
    kind: Kind
    verdict: Verdict | None = None  # None where a run cannot tell: --first-kill, or cut short
    guards: tuple[str, ...] = ()  # the functions with a mutant that it has killed
    file: str = ""
    line: int = 0
    source: str = ""
    weak: bool = False  # marked as meant not to fail
    examples: int = 1
    exhaustive: bool = False  # they are all that its generators can make
    discards: int = 0
    seconds: float = 0.0  # time to check all its examples on the original
    statistics: dict[str, int] = {}  # examples in each class of `classify`, `collect` or `event`
    unusable: Literal["fails", "flaky", "gives_up", "skipped"] | None = None  # skipped: xfail too
    output: str = ""  # what pytest said, if it is unusable
    challenge: Challenge | None = None


class Frame(Struct, frozen=True):
    caption: str
    drawing: str  # a key of `Matrix.drawings`


class Picture(Struct, frozen=True):
    """Drawings of a counterexample, step by step, on the original and on the mutant.

    The mutant has fewer frames if it crashed.
    """

    original: tuple[Frame, ...]
    mutant: tuple[Frame, ...]


class Odds(Struct, frozen=True):
    """How many fresh examples were tried on the mutant, and how many of them caught it."""

    tried: int
    caught: int


class Cell(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What happened when one property ran on one mutant and did not simply pass."""

    property: str
    mutant: str
    outcome: Outcome
    counterexample: Arguments  # shrunk; empty for an example test
    original: Arguments | None = None  # before shrinking, if that changed it
    shrinks: int = 0
    stopped_early: bool = False  # shrinking reached its limit of test runs
    failure: str = ""  # the failed check, the exception, or why there is no verdict
    location: str = ""  # "file:line" of the failure
    real_bug: Arguments | None = None  # a shrunk example that fails on the original too
    draws: str = ""  # what `mutator replay` builds the counterexample from
    picture: Picture | None = None
    odds: Odds | None = None


class Witness(Struct, frozen=True, kw_only=True):
    """A call on which a mutated function behaved differently."""

    call: str  # "advance(State(...))"
    original: str  # "returned 3", "raised KeyError('a')", "returned None and left xs = [1]"
    mutant: str
    test: str = ""  # passes on the original and kills the mutant; empty if none can be written


class Explanation(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The evidence for the reason, `Mutant.why`, that a mutant survived."""

    nearest_line: int | None = None  # not_reached: the closest line of its file that did run
    kill: Cell | None = None  # unlucky: the kill that more examples found, with its odds
    witness: Witness | None = None  # unnoticed, untried: a call that differs
    extra_examples: int = 0  # fresh examples tried in search of a kill
    calls: int = 0  # calls of the mutated function that were compared with the original's
    differing_calls: int = 0
    inputs: int = 0  # new inputs that reached it, and were compared
    exhaustive: bool = False  # they were all that the function's type hints allow


class Mutant(Struct, frozen=True, kw_only=True):
    """One change to the source, and what became of it in the run."""

    id: str
    file: str
    line: int
    function: str
    diff: str
    status: Status = "pending"
    why: Why | None = None
    passed: tuple[int, ...] = ()  # indices of the properties that reached it and passed
    passed_odds: dict[int, Odds] = {}  # by those indices: how fresh examples fared
    at_import: bool | None = None  # its code ran at import, for all properties; None in format 1
    run_by: tuple[int, ...] = ()  # if so, the indices of the properties that ran it themselves too
    operator: str = "named"  # "body" replaces a function's whole body
    about: str = ""
    column: int = 0  # from 0, in characters, as is `end_column`
    end_line: int = 0
    end_column: int = 0
    replacement: str = ""  # the text that takes the place of that range
    # The tests and collectors that caught it and have no row, such as a case that it adds.
    caught_by: tuple[str, ...] = ()
    note: str = ""  # why it was accepted, how it broke the import, or what else its cells omit
    explanation: Explanation | None = None
    drawn_from: int = 0  # the number of mutants of its table, if only a sample of those is kept
    former_id: str = ""  # in format 1, if this matrix was made from a file of that format

    @property
    def named(self) -> bool:
        return self.operator == "named"

    @property
    def ran_at_import(self) -> bool:
        if self.at_import is None:
            return self.function == "<module>" and self.status not in ("not_reached", "pending")
        return self.at_import


class Request(Struct, frozen=True, kw_only=True):
    """What the run was asked for, so that `replay` and `explain` can do the same."""

    source: tuple[str, ...] = ()
    pytest_args: tuple[str, ...] = ()
    property_globs: tuple[str, ...] = ()
    runs: int | None = None
    since: str | None = None


class Shard(Struct, frozen=True):
    """Says which part of a split run this matrix holds."""

    index: int  # from 1
    count: int
    fingerprint: str  # equal in shards of one checkout and one command line


class LeftOut(Struct, frozen=True):
    """A source file that has no mutants, because Python or libcst could not read it."""

    file: str
    line: int | None  # None if the trouble is with the whole file, such as its size
    reason: str

    def __str__(self) -> str:
        return (
            f"{self.file}:{self.line}: {self.reason}"
            if self.line
            else f"{self.file}: {self.reason}"
        )


class Matrix(Struct, frozen=True, kw_only=True):
    """The whole result of a run: its properties, its mutants, and the cells where they meet."""

    format: int = FORMAT
    seed: int = 0
    first_kill: bool = False
    complete: bool = True
    properties: tuple[Property, ...]
    mutants: tuple[Mutant, ...]
    cells: tuple[Cell, ...]
    sources: dict[str, str] = {}  # the text of each mutated file
    drawings: dict[str, str] = {}  # monospaced text, stored once however many frames show it
    warnings: tuple[str, ...] = ()  # about the run as a whole, such as a stale accepted mutant
    left_out: tuple[LeftOut, ...] = ()
    sampled_from: int | None = None  # how many mutants there are, if these are only a sample
    partly_retested: bool = False  # some mutants have not met the code and tests as they now are
    failed_gates: tuple[str, ...] = ()
    project: str = ""  # its name
    folder: str = ""  # of the project, from the top of its repository
    request: Request = Request()
    shard: Shard | None = None


class _Versioned(Struct):
    format: int


def to_json(matrix: Matrix) -> bytes:
    return msgspec.json.encode(matrix) + b"\n"


def load(path: str | os.PathLike[str]) -> Matrix:
    """Read a matrix.json, and refuse one that is damaged or has a newer format."""
    path = Path(path)
    try:
        content = path.read_text(encoding="utf-8-sig")
        version = msgspec.json.decode(content, type=_Versioned).format
        if not 1 <= version <= FORMAT:
            raise UsageError(
                f"{path}: has format {version}, and this Mutator reads up to format {FORMAT}. "
                "Upgrade pytest-mutator."
            )
        matrix = msgspec.json.decode(content, type=Matrix)
    except FileNotFoundError:
        raise UsageError(f"{path}: no such file. `mutator run` writes it.") from None
    except (OSError, UnicodeError, RecursionError, msgspec.DecodeError) as error:
        raise UsageError(f"{path}: not a matrix: {error}. `mutator run` writes one.") from None
    _check_references(matrix, path)
    return matrix


def _check_references(matrix: Matrix, path: Path) -> None:
    properties = {prop.id for prop in matrix.properties}
    mutants = {mutant.id for mutant in matrix.mutants}
    for cell in matrix.cells:
        if cell.property not in properties or cell.mutant not in mutants:
            raise UsageError(
                f"{path}: not a matrix: the cell of {cell.property!r} and {cell.mutant!r} "
                "names a property or mutant that the file does not list."
            )
    for mutant in matrix.mutants:
        for field in ("passed", "passed_odds", "run_by"):
            indices = getattr(mutant, field)
            if indices and not 0 <= min(indices) <= max(indices) < len(properties):
                raise UsageError(
                    f"{path}: not a matrix: `{field}` of {mutant.id!r} points outside `properties`."
                )
