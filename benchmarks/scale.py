"""Every command and format, on a small input and on a large one.

python -m benchmarks.scale [PART ...] [--small]
"""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.metadata import entry_points
from pathlib import Path
from statistics import median
from typing import NamedTuple

import click

from mutator.matrix import load, to_json

from . import synthetic
from .contenders import WORKERS
from .measuring import MEMORY_METHOD, Command, Measured, measure, print_table, say
from .scratch import DEFAULT_SCRATCH, copy_snake, tools

_REPEATS = 15
_SHARDS = 4


class Row(NamedTuple):
    command: str
    input: str
    seconds: float
    megabytes: float | None = None
    aim: str = ""
    growth: str = ""


@dataclass(frozen=True)
class Setting:
    scratch: Path
    tools: Path
    folder: Path  # empty, for this part's inputs
    small: bool

    def mutator(self, *arguments: str | Path, folder: Path | None = None) -> Measured:
        return measure([self.tools / "mutator", *arguments], folder or self.folder)

    def sizes(self, small: int, large: int) -> tuple[int, ...]:
        return (small,) if self.small else (small, large)


def _medians(setting: Setting, *commands: Command) -> list[float]:
    """The commands take turns, so that drift falls on all alike. The first round warms up."""
    rounds = [
        [measure(command, setting.folder, memory=False).seconds for command in commands]
        for _ in range(1 + (3 if setting.small else _REPEATS))
    ]
    return [median(seconds) for seconds in zip(*rounds[1:], strict=True)]


def start_up(setting: Setting) -> Iterator[Row]:
    (setting.folder / "test_nothing.py").write_text("def test_nothing():\n    pass\n")
    bare = tools(setting.scratch, "bare", mutator=False)
    helping, with_us, without_us = _medians(
        setting,
        [setting.tools / "mutator", "--help"],
        [setting.tools / "pytest"],
        [bare / "pytest"],
    )
    yield Row("--help", "median", helping, aim="0.15 s")
    yield Row("pytest, Mutator not installed", "one test, median", without_us)
    yield Row("pytest, added by installing it", "one test", with_us - without_us, aim="0.03 s")


def listing(setting: Setting) -> Iterator[Row]:
    for wanted in setting.sizes(5_000, 50_000):
        project = setting.folder / str(wanted)
        lines = synthetic.copy_standard_library(project / "library", wanted)
        seconds, megabytes, _ = setting.mutator("list", "--source", "library", folder=project)
        aim = "30 s" if wanted == 50_000 else ""
        yield Row("list", f"{lines:,} lines of the standard library", seconds, megabytes, aim)


def reports(setting: Setting) -> Iterator[Row]:
    for size in setting.sizes(500, 5_000):
        matrix, file = synthetic.matrix(size, size // 10), setting.folder / "matrix.json"
        file.write_bytes(to_json(matrix))
        shards = [setting.folder / f"shard-{index}.json" for index in range(_SHARDS)]
        for path, shard in zip(shards, synthetic.shards(matrix, _SHARDS), strict=True):
            path.write_bytes(to_json(shard))
        commands: dict[str, Command] = {
            f"report --format {name}": ["report", "--format", name, "--matrix", file]
            for name in sorted(entry_points(group="mutator.reports").names)
        }
        commands["show MUTANT"] = ["show", matrix.cells[0].mutant, "--matrix", file]
        commands["show PROPERTY"] = ["show", matrix.cells[0].property, "--matrix", file]
        commands[f"merge of {_SHARDS} shards"] = ["merge", *shards, "--out", f"merged-{size}"]
        described = f"{size:,} x {size // 10}, {len(matrix.cells):,} catches"
        for name, arguments in commands.items():
            seconds, megabytes, _ = setting.mutator(*arguments)
            yield Row(name, described, seconds, megabytes, "5 s, 1 GB" if size == 5_000 else "")


def _growth(setting: Setting, engine: str) -> Iterator[Row]:
    times = 2 if setting.small else 10
    functions, properties, examples = (1, 1, 20) if setting.small else (4, 5, 100)
    shapes = {
        "base": (functions, properties, examples),
        f"{times} x mutants": (functions * times, properties, examples),
        f"{times} x properties": (functions, properties * times, examples),
        f"{times} x examples": (functions, properties, examples * times),
    }
    base = None
    for number, (name, (*sizes, runs)) in enumerate(shapes.items()):
        project = synthetic.write_project(setting.folder / str(number), engine, *sizes)
        ran = setting.mutator("run", "--jobs", WORKERS, "--runs", str(runs), folder=project)
        matrix = load(project / "mutator-report/matrix.json")
        described = f"{name}: {len(matrix.mutants)} x {len(matrix.properties)}, {runs} examples"
        row = Row(f"run, {engine}", described, ran.seconds, ran.megabytes)
        if base:
            time, memory = ran.seconds / base.seconds, ran.megabytes / base.megabytes
            row = row._replace(aim=f"{times} x", growth=f"{time:.1f} x time, {memory:.1f} x memory")
        base = base or ran
        yield row


def cached(setting: Setting) -> Iterator[Row]:
    project = copy_snake(setting.folder / "snake")
    chosen = ["--mutant", "no-walls", "--property", "*in-bounds*"] if setting.small else []

    def run(state: str) -> Row:
        ran = setting.mutator("run", "--jobs", WORKERS, *chosen, folder=project)
        return Row("run", f"Snake, {state}", ran.seconds, ran.megabytes)

    yield run("cold")
    yield run("nothing changed")
    with open(project / "properties/test_6_weak.py", "a") as tests:
        tests.write("\n\ndef test_added():\n    pass\n")
    yield run("one test file changed")


PARTS: dict[str, Callable[[Setting], Iterator[Row]]] = {
    "start-up": start_up,
    "list": listing,
    "reports": reports,
    "run-for_all": lambda setting: _growth(setting, "for_all"),
    "run-hypothesis": lambda setting: _growth(setting, "hypothesis"),
    "cached": cached,
}


def _formatted(row: Row) -> list[str]:
    memory = "" if row.megabytes is None else f"{row.megabytes:.0f}"
    return [row.command, row.input, f"{row.seconds:.3f}", memory, row.growth, row.aim]


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--small", is_flag=True, help="Small inputs only: a smoke test.")
@click.option("--scratch", type=click.Path(path_type=Path), default=DEFAULT_SCRATCH)
def main(parts: tuple[str, ...], small: bool, scratch: Path) -> None:
    scratch = scratch.resolve()
    ours, rows = tools(scratch, "mutator"), []
    for part in parts or PARTS:
        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            for row in PARTS[part](Setting(scratch, ours, Path(folder), small)):
                say(f"{row.command} ({row.input}): {row.seconds:.2f} s")
                rows.append(_formatted(row))
    print_table(["command", "input", "seconds", "peak MB", "growth", "aim: at most"], rows)
    print("Sizes are mutants x properties.", MEMORY_METHOD)


if __name__ == "__main__":
    main()
