"""How many examples, and how much CPU time, each engine needs to find a rare bug.

python benchmarks/needles.py [--seeds 20] [--others] [--trees] [--ours]

A search ends at its first failure, without shrinking. One that fails to find the bug counts as what
it spent, which flatters the engine that misses.
"""

import argparse
import runpy
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from statistics import geometric_mean, mean
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any, NamedTuple

import hypothesis
from hypothesis import strategies
from tabulate import tabulate

from mutator.check import check, gen

RUNS = 1000
HERE = Path(__file__).parent

_TREE_VALUES = "g.tuples(g.lists(g.tuples(*[g.integers(-20, 20)] * 2)), *[g.integers(-20, 20)] * 3)"
_TREE_MODEL = """
def fails(x):
    pairs, new, value, old = x
    model = dict(pairs) | {new: value}
    model.pop(old, None)
    return items(delete(insert(from_items(pairs), new, value), old)) != sorted(model.items())
"""

Fails = Callable[[Any], bool]


class Found(BaseException):
    """Ends a search at once, in either engine."""


class Score(NamedTuple):
    found: int
    examples: float
    milliseconds: float


def with_mutator(values: Any, body: Callable[[Any], None], seed: int) -> None:
    check(values, body, runs=RUNS, seed=seed)


def with_hypothesis(values: Any, body: Callable[[Any], None], seed: int) -> None:
    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=RUNS,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(values)
    def test(value: Any) -> None:
        body(value)

    test()


def score(engine: Callable[..., None], values: Any, fails: Fails, seeds: int) -> Score:
    results: list[bool] = []

    def body(value: Any) -> None:
        results.append(fails(value))
        if results[-1]:
            raise Found

    def search(seed: int) -> tuple[bool, int, float]:
        results.clear()
        start = process_time()
        with suppress(Found):
            engine(values, body, seed)
        return results[-1], len(results), (process_time() - start) * 1000

    search(seeds)  # imports and caches are not the steady state
    found, examples, milliseconds = zip(*map(search, range(seeds)), strict=True)
    return Score(sum(found), mean(examples), mean(milliseconds))


def measure(values: str, code: str, seeds: int, only_ours: bool) -> tuple[Score, Score]:
    """Run it in a process that has imported no other needle."""
    with TemporaryDirectory() as folder:
        source = code if "def fails" in code else f"def fails(x): return {code}"
        Path(folder, "needle.py").write_text(source)
        sys.path.insert(0, folder)
        hypothesis.configuration.set_hypothesis_home_dir(folder)
        # Hypothesis would take the constants of an editable install for the project's own.
        for name in [name for name in sys.modules if name.startswith(("mutator", "__m"))]:
            vars(sys.modules[name]).pop("__file__", None)
        fails = import_module("needle").fails
        ours = score(with_mutator, eval(values, {"g": gen}), fails, seeds)
        if only_ours:
            return ours, ours
        return ours, score(with_hypothesis, eval(values, {"g": strategies}), fails, seeds)


def cases(options: argparse.Namespace) -> Iterator[tuple[str, str, str]]:
    known = runpy.run_path(str(HERE / "needle_cases.py"))  # as a module, Hypothesis would read it
    if not options.trees:
        yield from known["OTHERS" if options.others else "NEEDLES"]
        return
    tree = (HERE / "workloads/tree/tree.py").read_text()
    for name, (right, wrong) in known["TREE_BUGS"].items():
        assert tree.count(right) == 1, name
        yield name, _TREE_VALUES, tree.replace(right, wrong) + _TREE_MODEL


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--others", action="store_true", help="bugs that no constant points to")
    parser.add_argument("--trees", action="store_true", help="bugs in a search tree")
    parser.add_argument("--ours", action="store_true", help="leave Hypothesis out")
    options = parser.parse_args()
    rows = []
    for name, values, code in cases(options):
        with get_context("fork").Pool(1) as pool:
            ours, theirs = pool.apply(measure, (values, code, options.seeds, options.ours))
        ratios = ours.examples / theirs.examples, theirs.milliseconds / ours.milliseconds
        rows.append([name, *ours, *theirs, *ratios])
    means = [geometric_mean(row[column] for row in rows) for column in (2, 3, 5, 6, 7, 8)]
    rows.append(["geometric mean", None, *means[:2], None, *means[2:]])
    each = ["found", "examples", "ms"]
    headers = ["bug", *each, f"Hypothesis {hypothesis.__version__}: found", *each[1:]]
    headers += ["ratio of examples", "times faster"]
    formats = ("", "", ".1f", ".2f", "", ".1f", ".1f", ".2f", ".0f")
    print(tabulate(rows, headers, "github", floatfmt=formats))


if __name__ == "__main__":
    main()
