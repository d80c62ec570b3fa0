"""Passing examples a second of CPU time, for `mutator.check` and Hypothesis on the same inputs.

python benchmarks/engine.py
"""

from collections.abc import Callable
from dataclasses import astuple, dataclass, is_dataclass
from time import process_time
from typing import Any

import hypothesis
from hypothesis import strategies
from tabulate import tabulate

from mutator.check import check, gen

RUNS = 100  # the default of both
SECONDS = 1.5


@dataclass
class Account:
    number: int
    owner: str
    balance: float
    is_open: bool


WORKLOADS: dict[str, Callable[[Any], Any]] = {
    "integers": lambda g: g.integers(),
    "lists": lambda g: g.lists(g.integers()),
    "text": lambda g: g.text(),
    "dataclasses": lambda g: g.from_type(Account),
    "recursive trees": lambda g: g.recursive(g.integers(), lambda tree: g.tuples(tree, tree)),
}

Body = Callable[[Any], None]


def with_mutator(values: Any, body: Body, seed: int) -> None:
    check(values, body, runs=RUNS, seed=seed)


def with_hypothesis(values: Any, body: Body, seed: int) -> None:
    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=RUNS,
        database=None,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(values)
    def test(value: Any) -> None:
        body(value)

    test()


def atoms(value: Any) -> int:
    """Numbers and characters, to show that neither engine wins by making less."""
    if is_dataclass(value) and not isinstance(value, type):
        return atoms(astuple(value))
    if isinstance(value, list | tuple):
        return sum(map(atoms, value))
    return len(value) if isinstance(value, str) else 1


def measure(engine: Callable[[Any, Body, int], None], values: Any) -> tuple[float, float]:
    engine(values, lambda value: None, 0)  # imports and caches are not the steady state
    examples = size = seed = 0
    spent = 0.0
    while spent < SECONDS:
        seen: list[Any] = []
        seed, start = seed + 1, process_time()
        engine(values, seen.append, seed)
        spent += process_time() - start
        examples, size = examples + len(seen), size + atoms(seen)
    return examples / spent, size / examples


def main() -> None:
    rows = []
    for name, values in WORKLOADS.items():
        ours = measure(with_mutator, values(gen))
        theirs = measure(with_hypothesis, values(strategies))
        rows.append([name, *ours, *theirs, ours[0] / theirs[0]])
    peer = f"Hypothesis {hypothesis.__version__}"
    headers = ["input", "examples/s", "mean atoms", f"{peer}: examples/s", "mean atoms", "ratio"]
    print(tabulate(rows, headers, "github", floatfmt=("", ",.0f", ".1f", ",.0f", ".1f", ".0f")))


if __name__ == "__main__":
    main()
