"""Mutator and mutmut side by side: cold, on 2 workers, by whole-process time.

python -m benchmarks.versus [SUITE ...] [--reuse-mutmut]
"""

import platform
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

import click
import msgspec
import psutil

from .contenders import MUTMUT, RULE, WORKERS, Result, run_mutator, run_mutmut
from .measuring import MEMORY_METHOD, print_table, say
from .scratch import DEFAULT_SCRATCH, tools
from .suites import SUITES

_tools = cache(tools)


class Run(NamedTuple):
    suite: str
    tool: Literal["Mutator", "mutmut"]
    mode: Literal["full matrix", "first kill", "first kill, no shrinking"]


class Comparison(NamedTuple):
    ours: Run
    theirs: Run
    target: int | None  # the least ratio of the two rates


def _full(suite: str) -> Run:
    return Run(suite, "Mutator", "full matrix")


def _mutmut(suite: str) -> Run:
    return Run(suite, "mutmut", "first kill")


COMPARISONS = [
    Comparison(_full("snake"), _mutmut("snake"), None),
    Comparison(_full("tree-hypothesis"), _mutmut("tree-hypothesis"), 5),
    Comparison(
        _full("tree-hypothesis"), Run("tree-hypothesis", "mutmut", "first kill, no shrinking"), 2
    ),
    Comparison(_full("tree-for_all"), _mutmut("tree-hypothesis"), 20),
    Comparison(_full("tree-for_all"), _mutmut("tree-for_all"), None),
    Comparison(Run("hpack", "Mutator", "first kill"), _mutmut("hpack"), 2),
    Comparison(_full("hpack"), _mutmut("hpack"), 1),
    Comparison(Run("inflection", "Mutator", "first kill"), _mutmut("inflection"), 2),
    Comparison(_full("inflection"), _mutmut("inflection"), 1),
]


def perform(run: Run, scratch: Path, function: str | None, reuse: bool) -> Result:
    suite, name = SUITES[run.suite], "-".join(run).replace(",", "").replace(" ", "-")
    saved = scratch / f"{name}-{MUTMUT}-{function or 'all'}.json"
    if reuse and run.tool == "mutmut" and saved.exists():
        say(f"{', '.join(run)}: as measured earlier")
        return msgspec.json.decode(saved.read_bytes(), type=Result)
    project = suite.copy(scratch, scratch / "runs" / name)
    say(f"{', '.join(run)}: in {project}")
    if run.tool == "Mutator":
        ours = _tools(scratch, "mutator")
        return run_mutator(ours, suite, project, function, first_kill=run.mode == "first kill")
    theirs = _tools(scratch, "mutmut", MUTMUT)
    result = run_mutmut(theirs, suite, project, function, shrinks=run.mode == "first kill")
    saved.write_bytes(msgspec.json.encode(result))
    return result


def _result_row(run: Run, result: Result) -> list[object]:
    return [
        *run,
        f"{result.seconds:.1f}",
        sum(result.statuses.values()),
        result.judged,
        f"{result.rate:.1f}",
        f"{result.megabytes:.0f}",
        ", ".join(f"{count} {status}" for status, count in sorted(result.statuses.items())),
    ]


def _ratio_row(comparison: Comparison, results: dict[Run, Result]) -> list[object]:
    ours, theirs, target = comparison
    if not results[theirs].judged:
        raise click.ClickException(f"{', '.join(theirs)}: judged no mutant.")
    ratio = results[ours].rate / results[theirs].rate
    verdict = [target, "yes" if ratio >= target else "NO"] if target else ["", ""]
    return [
        f"{ours.suite}, {ours.mode}",
        f"{theirs.suite}, {theirs.mode}",
        f"{ratio:.2f}",
        *verdict,
    ]


@click.command(help=__doc__)
@click.argument("suites", nargs=-1, type=click.Choice(list(SUITES)))
@click.option("--reuse-mutmut", is_flag=True, help="Take mutmut's last measurement, if any.")
@click.option("--function", metavar="NAME", help="Only this function's mutants: a smoke test.")
@click.option("--scratch", type=click.Path(path_type=Path), default=DEFAULT_SCRATCH)
def main(suites: tuple[str, ...], reuse_mutmut: bool, function: str | None, scratch: Path) -> None:
    comparisons = [one for one in COMPARISONS if not suites or one.ours.suite in suites]
    runs = dict.fromkeys(run for one in comparisons for run in (one.ours, one.theirs))
    results = {run: perform(run, scratch.resolve(), function, reuse_mutmut) for run in runs}
    print_table(
        [
            "suite",
            "tool",
            "mode",
            "seconds",
            "mutants",
            "judged",
            "judged/s",
            "peak MB",
            "statuses",
        ],
        [_result_row(run, result) for run, result in results.items()],
    )
    print_table(
        ["Mutator on", "mutmut on", "ratio of rates", "target", "met"],
        [_ratio_row(comparison, results) for comparison in comparisons],
    )
    machine = (
        f"{psutil.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}"
    )
    print(f"{MUTMUT}, {WORKERS} workers, {machine}.", RULE, MEMORY_METHOD, sep="\n")
    if function:
        print(f"Only the mutants of {function}() ran, so start-up dominates these figures.")


if __name__ == "__main__":
    main()
