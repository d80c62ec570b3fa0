"""Checks a sample of a finished matrix against plain pytest. It exits with 1 on a disagreement.

python -m benchmarks.audit PROJECT_DIR [--sample 100] [--statuses-only] [--reference] [--controls N]
"""

import random
import sys
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click

from mutator.errors import UsageError
from mutator.matrix import Mutant, load

from ..measuring import say
from .cells import audit_cells
from .controls import run_controls
from .findings import DISAGREEMENTS, Finding, print_findings
from .original import Original
from .plain import DoesNotApply
from .project import WORKERS, Project
from .reference import compare_with_reference
from .statuses import audit_status, writes_outside

_PATH = click.Path(exists=True, path_type=Path)


def draw_sample(mutants: Sequence[Mutant], size: int, seed: int) -> list[Mutant]:
    """One from each function in turn, or a single large table would fill the sample."""
    taken: Counter[tuple[str, str]] = Counter()

    def turn(mutant: Mutant) -> int:
        taken[mutant.file, mutant.function] += 1
        return taken[mutant.file, mutant.function]

    return sorted(random.Random(seed).sample(mutants, len(mutants)), key=turn)[:size]


def compare_with_pytest(
    project: Project, sample: Sequence[Mutant], *, statuses_only: bool
) -> dict[str, list[Finding]]:
    original = Original(project)

    def audit(mutant: Mutant) -> tuple[Finding, list[Finding]]:
        if writes_outside(mutant):
            return Finding("not checked", mutant.id, "", "Mutator had to stop a write"), []
        try:
            status = audit_status(project, original, mutant, stop_at_failure=statuses_only)
        except DoesNotApply as error:
            return Finding("differs", mutant.id, "", f"its diff does not apply: {error}"), []
        return status, [] if statuses_only else list(audit_cells(project, original, mutant))

    statuses: list[Finding] = []
    cells: list[Finding] = []
    with ThreadPoolExecutor(WORKERS) as pool:
        for number, (status, findings) in enumerate(pool.map(audit, sample), start=1):
            say(f"{number}/{len(sample)} {status.mutant}: {status.kind}")
            statuses.append(status)
            cells += findings
    return {"statuses": statuses} | ({"cells": cells} if cells else {})


@click.command(help=__doc__)
@click.argument("root", type=_PATH, metavar="PROJECT_DIR")
@click.option("--matrix", "matrix_file", type=_PATH, help="Read this, not the project's last run.")
@click.option("--sample", "size", type=click.IntRange(0), default=100, help="How many mutants.")
@click.option("--seed", default=0, help="Of the sample.")
@click.option("--mutant", "ids", multiple=True, help="Sample from these ids only. Repeatable.")
@click.option("--python", type=_PATH, default=sys.executable, help="With Mutator and pytest.")
@click.option("--statuses-only", is_flag=True, help="Check no cells, and stop at a first failure.")
@click.option("--reference", is_flag=True, help="Also compare with `mutator run --reference`.")
@click.option("--controls", type=click.IntRange(0), default=0, help="Also run this many controls.")
def main(
    root: Path,
    matrix_file: Path | None,
    size: int,
    seed: int,
    ids: tuple[str, ...],
    python: Path,
    statuses_only: bool,
    reference: bool,
    controls: int,
) -> None:
    try:
        matrix = load(matrix_file or root / "mutator-report/matrix.json")
    except UsageError as error:
        raise click.UsageError(str(error)) from None
    project = Project(root.resolve(), matrix, python.absolute())
    judged = [m for m in matrix.mutants if m.status != "pending" and (not ids or m.id in ids)]
    sample = draw_sample(judged, size, seed)
    checks: dict[str, list[Finding]] = {}
    if sample:
        checks |= compare_with_pytest(project, sample, statuses_only=statuses_only)
    if sample and reference:
        say("Running the sample with --reference")
        checks["--reference"] = list(compare_with_reference(project, sample))
    if controls:
        say("Running the controls on busy cores")
        checks["controls"] = list(run_controls(project, controls))
    print_findings(checks)
    kinds = [{finding.kind for finding in findings} for findings in checks.values()]
    if any(found.intersection(DISAGREEMENTS) for found in kinds):
        sys.exit(1)
    if not kinds or not all("agrees" in found for found in kinds):
        sys.exit("A check had nothing that it could compare.")


if __name__ == "__main__":
    main()
