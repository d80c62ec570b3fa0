"""The subcommands and their options."""

import math
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from mutator.cli.exit_status import exit_on_error

F = TypeVar("F", bound=Callable[..., Any])

DEFAULT_OUT = Path("mutator-report")
DEFAULT_EFFORT = 10
_PATH = click.Path(path_type=Path)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> None:
        """Run the subcommand, and exit with the status that it returns."""
        # Left to click, Ctrl-C, an EOFError and a broken pipe would all exit with 1.
        with exit_on_error():
            sys.exit(super().invoke(ctx))


class _Number(click.FloatRange):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        return self.fail("nan is not a number.", param, ctx) if math.isnan(number) else number


def _shard(ctx: click.Context, param: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    index, _, count = text.partition("/")
    if not (index.isdecimal() and count.isdecimal() and 1 <= int(index) <= int(count)):
        raise click.BadParameter(f"{text!r} is not K/N with K from 1 to N, such as 2/4.")
    return int(index), int(count)


def _options(*options: Callable[[F], F]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _many(flag: str, name: str, metavar: str, text: str) -> Callable[[F], F]:
    return click.option(flag, name, multiple=True, metavar=metavar, help=f"{text} Repeatable.")


_out = click.option(
    "-o",
    "--out",
    type=_PATH,
    default=DEFAULT_OUT,
    metavar="DIR",
    show_default=True,
    help="The output folder.",
)
_jobs = click.option(
    "-j",
    "--jobs",
    type=click.IntRange(1, 1024),
    metavar="N",
    help="Workers.  [default: one a core]",
)
_effort = click.option(
    "--effort",
    type=click.IntRange(1),
    default=DEFAULT_EFFORT,
    metavar="N",
    show_default=True,
    help="For explanations, challenges and odds, try this many times the usual examples.",
)
_matrix_file = click.option(
    "--matrix", "matrix_file", type=_PATH, metavar="FILE", help="Read this, not the last run."
)
_choosing = _options(
    _many("--source", "source", "PATH", "A file or folder to mutate."),
    click.option("--only", type=click.Choice(["named", "generated"]), help="One kind of mutant."),
    _many("--mutant", "mutant_globs", "GLOB", "Only mutants whose id, function or file matches."),
)
_examples = _options(
    click.option(
        "--seed", type=int, default=0, metavar="N", show_default=True, help="Of the examples."
    ),
    click.option(
        "--runs", type=click.IntRange(1), metavar="N", help="Examples for every property."
    ),
)
_verbose = click.option("-v", "--verbose", is_flag=True, help="Print the whole text report.")
_publishing = _options(
    _out,
    _verbose,
    click.option("-q", "--quiet", is_flag=True, help="Print only the score and the gates."),
    _many("--format", "formats", "F", "Write this report too, beside the HTML one."),
    click.option(
        "--fail-under", type=_Number(0, 100), metavar="PERCENT", help="Fail below this score."
    ),
    click.option(
        "--baseline",
        type=_PATH,
        metavar="MATRIX_FILE",
        help="Fail on new survivors and lost kills since this matrix.",
    ),
    click.option(
        "--require-can-fail",
        is_flag=True,
        help="Fail on a property that no bug can be found for, unless it is marked weak.",
    ),
)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="pytest-mutator")
def commands() -> None:
    """Mutation testing that scores properties by the mutants they kill."""


@commands.command()
@_choosing
@_many("--property", "property_globs", "GLOB", "Only properties whose id or name matches.")
@_examples
@_jobs
@_publishing
@click.option("--reference", is_flag=True, help="Take no shortcut. Slow.")
@click.option(
    "--first-kill", is_flag=True, help="Only the score: stop at each mutant's first kill."
)
@click.option("--explain", is_flag=True, help="Say why each survivor lived.")
@click.option("--challenge", is_flag=True, help="Look for a bug that fails each idle property.")
@click.option(
    "--odds", is_flag=True, help="Measure how sure each kill or pass is, on fresh examples."
)
@_effort
@click.option("--no-cache", is_flag=True, help="Run every cell again.")
@click.option("--since", metavar="GIT_REF", help="Only mutants that changes since then affect.")
@click.option(
    "--sample", type=click.IntRange(1), metavar="N", help="Only N mutants, picked at random."
)
@click.option("--shard", callback=_shard, metavar="K/N", help="Only this part of the mutants.")
@click.option(
    "--max-time", type=_Number(0), metavar="SECONDS", help="Stop then; the next run goes on."
)
@click.option("--scheduler", metavar="ADDRESS", help="Run the shards on this Dask cluster.")
@click.argument("pytest_args", nargs=-1, type=click.UNPROCESSED, metavar="[-- PYTEST_ARGS]")
def run(**options: Any) -> int:
    """Run every property against every mutant."""
    from mutator.cli.run import RunOptions, run

    return run(Path.cwd(), RunOptions(**options))


@commands.command()
@click.argument("folder", type=_PATH, required=False, metavar="[DIR]")
@click.option("--lesson", type=click.Choice(["snake", "lists"]), default="snake", show_default=True)
@click.option("--exercise", is_flag=True, help="Leave its key properties to write, with tasks.")
@_verbose
def demo(folder: Path | None, lesson: str, exercise: bool, verbose: bool) -> int:
    """Copy a lesson into DIR and run its named mutants."""
    from mutator.cli.demo import demo

    folder = folder or Path(f"mutator-{lesson}{'-exercise' * exercise}")
    return demo(folder, lesson, exercise=exercise, verbose=verbose)


@commands.command("list")
@_choosing
def list_(**options: Any) -> int:
    """List the mutants, without running anything."""
    from mutator.cli.list import list_mutants

    return list_mutants(Path.cwd(), **options)


@commands.command()
@click.argument("name")
@_out
@_matrix_file
def show(name: str, out: Path, matrix_file: Path | None) -> None:
    """Show one mutant or one property of the last run."""
    from mutator.cli.show import show

    show(name, out, matrix_file)


@commands.command()
@click.argument("mutant")
@click.argument("prop", metavar="[PROPERTY]", required=False)
@click.option("--pdb", is_flag=True, help="Open the debugger at the failure.")
@_out
def replay(mutant: str, prop: str | None, pdb: bool, out: Path) -> int:
    """Run a cell's counterexample on the mutant again."""
    from mutator.cli.replay import replay

    return replay(Path.cwd(), out, mutant, prop, pdb=pdb)


@commands.command()
@click.argument("mutant")
@_effort
@_jobs
@_out
def explain(mutant: str, effort: int, jobs: int | None, out: Path) -> int:
    """Say why a mutant survived."""
    from mutator.cli.explain import explain

    return explain(Path.cwd(), out, mutant, effort=effort, jobs=jobs)


@commands.command()
@click.argument("prop", metavar="PROPERTY")
@_effort
@_jobs
@_out
def challenge(prop: str, effort: int, jobs: int | None, out: Path) -> int:
    """Look for a bug that makes a property fail."""
    from mutator.cli.challenge import challenge

    return challenge(Path.cwd(), out, prop, effort=effort, jobs=jobs)


@commands.command()
@_effort
@_jobs
@_out
def suggest(effort: int, jobs: int | None, out: Path) -> int:
    """Print tests that kill the last run's survivors."""
    from mutator.cli.suggest import suggest_tests

    return suggest_tests(Path.cwd(), out, effort=effort, jobs=jobs)


@commands.command()
@click.argument("mutants", nargs=-1, metavar="[MUTANT...]")
@_jobs
@_out
def retest(mutants: tuple[str, ...], jobs: int | None, out: Path) -> int:
    """Judge these mutants again, or all survivors, and update the last run."""
    from mutator.cli.retest import retest

    return retest(Path.cwd(), out, mutants, jobs=jobs)


@commands.command()
@click.argument("mutants", nargs=-1, required=True, metavar="MUTANT...")
@click.option("--reason", required=True, metavar="TEXT", help="Why no test could tell it apart.")
@_out
def accept(mutants: tuple[str, ...], reason: str, out: Path) -> None:
    """Record equivalent mutants, by their ids or by globs."""
    from mutator.cli.accept import accept_mutants

    accept_mutants(Path.cwd(), out, mutants, reason)


@commands.command()
@click.option(
    "--format",
    "name",
    default="text",
    metavar="F",
    help="text, markdown, csv, html, latex, svg, junit, stryker, sarif, github or gitlab.",
)
@_out
@_matrix_file
def report(name: str, out: Path, matrix_file: Path | None) -> None:
    """Write a report of the last run to standard output."""
    from mutator.cli.report import report

    report(name, out, matrix_file)


@commands.command("exec", context_settings={"allow_interspersed_args": False})
@_out
@click.argument("mutant")
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED, metavar="-- COMMAND...")
def exec_(mutant: str, command: tuple[str, ...], out: Path) -> int:
    """Run any command in a private copy that has the mutant."""
    from mutator.cli.exec import execute

    return execute(Path.cwd(), out, mutant, command[command[0] == "--" :])


@commands.command()
@click.argument("folders", nargs=-1, required=True, type=_PATH, metavar="DIR...")
@click.option(
    "-o", "--out", type=_PATH, required=True, metavar="OUT", help="For the table and the feedback."
)
@_examples
@_jobs
@click.option(
    "--time-limit",
    type=_Number(0, min_open=True),
    default=10,
    metavar="SECONDS",
    show_default=True,
    help="For one test or one example, on the correct code.",
)
def grade(**options: Any) -> None:
    """Run each folder of properties, apart, against the named mutants."""
    from mutator.cli.grade import GradeOptions, grade

    grade(Path.cwd(), GradeOptions(**options))


@commands.command()
@click.argument("folders", nargs=-1, required=True, type=_PATH, metavar="DIR...")
@_publishing
def merge(folders: tuple[Path, ...], **options: Any) -> int:
    """Join the output folders of shards."""
    from mutator.cli.merge import merge_folders
    from mutator.cli.publish import Publishing

    return merge_folders(Path.cwd(), folders, Publishing(**options))
