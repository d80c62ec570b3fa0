"""Mutator and mutmut side by side: cold, on 2 workers, by whole-process time.

python -m benchmarks.versus [SUITE ...] [--repeat N] [--reuse-mutmut]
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


def _full(suite: str) -> Run:
    return Run(suite, "Mutator", "full matrix")


def _first(suite: str) -> Run:
    return Run(suite, "Mutator", "first kill")


def _mutmut(suite: str) -> Run:
    return Run(suite, "mutmut", "first kill")


_LIBRARIES = ("cachetools", "toolz", "pyrsistent", "hpack", "inflection")
_LIBRARIES += ("pyasn1", "rfc3986", "tenacity")
_OTHERS = ("fixture-plain", "fixture-thread", "fixture-file", "tree-hypothesis", "tree-for_all")
COMPARISONS = [
    *(Comparison(ours(suite), _mutmut(suite)) for ours in (_first, _full) for suite in _LIBRARIES),
    *(Comparison(_full(suite), _mutmut(suite)) for suite in (*_OTHERS, "snake")),
    Comparison(
        _full("tree-hypothesis"), Run("tree-hypothesis", "mutmut", "first kill, no shrinking")
    ),
    Comparison(_full("tree-for_all"), _mutmut("tree-hypothesis")),
]


def perform(run: Run, number: int, scratch: Path, function: str | None, reuse: bool) -> Result:
    suite, name = SUITES[run.suite], "-".join(run).replace(",", "").replace(" ", "-")
    saved = scratch / f"{name}-{MUTMUT}-{function or 'all'}-{number}.json"
    if reuse and run.tool == "mutmut" and saved.exists():
        return msgspec.json.decode(saved.read_bytes(), type=Result)
    project = suite.copy(scratch, scratch / "runs" / name)
    own = f"-{run.suite}" if suite.requirements else ""
    if run.tool == "Mutator":
        ours = _tools(scratch, f"mutator{own}", *suite.requirements)
        options = ["--first-kill"] * (run.mode == "first kill")
        options += ["--mutant", f"*{function}"] if function else []
        result = run_mutator(ours, suite, project, options)
    else:
        needs_us = suite.engine == "for_all"
        own += "-for_all" * needs_us
        theirs = _tools(scratch, f"mutmut{own}", MUTMUT, *suite.requirements, mutator=needs_us)
        result = run_mutmut(theirs, suite, project, function, shrinks=run.mode == "first kill")
        saved.write_bytes(msgspec.json.encode(result))
    took = f"{result.seconds:.1f} s, {result.megabytes:.0f} MB"
    say(f"{', '.join(run)}: judged {result.judged} in {took}")
    return result


def _median(results: list[Result]) -> Result:
    return sorted(results, key=lambda result: result.rate)[len(results) // 2]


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
    ours, theirs = comparison
    if not results[theirs].judged:
        raise click.ClickException(f"{', '.join(theirs)}: judged no mutant.")
    ratio = results[ours].rate / results[theirs].rate
    return [f"{ours.suite}, {ours.mode}", f"{theirs.suite}, {theirs.mode}", f"{ratio:.2f}"]


@click.command(help=__doc__)
@click.argument("suites", nargs=-1, type=click.Choice(list(SUITES)))
@click.option("--repeat", type=click.IntRange(1), default=3, help="Runs to take the median of.")
@click.option("--reuse-mutmut", is_flag=True, help="Take mutmut's last measurements, if any.")
@click.option("--function", metavar="NAME", help="Only this function's mutants: a smoke test.")
@click.option("--scratch", type=click.Path(path_type=Path), default=DEFAULT_SCRATCH)
def main(
    suites: tuple[str, ...], repeat: int, reuse_mutmut: bool, function: str | None, scratch: Path
) -> None:
    comparisons = [one for one in COMPARISONS if not suites or one.ours.suite in suites]
    runs = dict.fromkeys(run for one in comparisons for run in one)
    # In rounds, so that a slow spell of the machine falls on both tools.
    rounds = [
        {run: perform(run, number, scratch.resolve(), function, reuse_mutmut) for run in runs}
        for number in range(repeat)
    ]
    results = {run: _median([each[run] for each in rounds]) for run in runs}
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
        ["Mutator on", "mutmut on", "ratio of rates"],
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
