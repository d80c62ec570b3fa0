"""How small, and in how many calls, `mutator.check` and Hypothesis shrink the same failures.

python benchmarks/shrinking.py [--seeds 100] [--others]
"""

import argparse
from collections.abc import Callable
from contextlib import suppress
from statistics import geometric_mean, mean
from typing import Any

import hypothesis
from hypothesis import strategies
from shrinking_cases import CHALLENGE, OTHERS, Case
from tabulate import tabulate

from mutator.check import assume, check, gen

RUNS = 10_000


class Watch:
    """The property. It counts its calls after the first failure, whichever engine makes them."""

    def __init__(self, case: Case, assume: Callable[[bool], object]) -> None:
        self.case, self.assume = case, assume
        self.calls = 0
        self.failures: list[Any] = []

    def __call__(self, value: Any) -> None:
        self.calls += bool(self.failures)
        self.assume(self.case.valid(value))
        if self.case.fails(value):
            self.failures.append(value)
            raise AssertionError

    def ended_smallest(self) -> bool:
        """With both engines, the last value to fail is the one that they report."""
        return bool(self.failures) and self.case.is_smallest(self.failures[-1])


def with_mutator(case: Case, seed: int) -> Watch:
    watch = Watch(case, assume)
    check(case.values(gen), watch, runs=RUNS, seed=seed)
    return watch


def with_hypothesis(case: Case, seed: int) -> Watch:
    watch = Watch(case, hypothesis.assume)

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=RUNS,
        database=None,
        deadline=None,
        report_multiple_bugs=False,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(case.values(strategies))
    def test(value: Any) -> None:
        watch(value)

    with suppress(AssertionError):
        test()
    return watch


def measure(engine: Callable[[Case, int], Watch], case: Case, seeds: int) -> tuple[str, float]:
    watches = [engine(case, seed) for seed in range(seeds)]
    smallest = sum(watch.ended_smallest() for watch in watches)
    return f"{smallest}/{seeds}", mean([watch.calls for watch in watches if watch.failures] or [1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--others", action="store_true", help="the cases outside the challenge")
    options = parser.parse_args()
    rows, ratios = [], []
    for case in OTHERS if options.others else CHALLENGE:
        ours = measure(with_mutator, case, options.seeds)
        theirs = measure(with_hypothesis, case, options.seeds)
        ratios.append(ours[1] / theirs[1])
        rows.append([case.name, *ours, *theirs, ratios[-1]])
    rows.append(["geometric mean", None, None, None, None, geometric_mean(ratios)])
    peer = f"Hypothesis {hypothesis.__version__}"
    headers = ["case", "smallest", "calls", f"{peer}: smallest", "calls", "ratio of calls"]
    print(tabulate(rows, headers, "github", floatfmt=("", "", ".1f", "", ".1f", ".2f")))


if __name__ == "__main__":
    main()
