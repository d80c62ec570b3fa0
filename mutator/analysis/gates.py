"""Decides whether a run fails, and says why.

A gate is a condition that the results must meet, such as `--fail-under`. A run also fails if its
results cannot be trusted.
"""

from collections.abc import Iterator, Sequence

from mutator.analysis.index import Grid
from mutator.analysis.regressions import regressions
from mutator.analysis.score import CAUGHT, score
from mutator.analysis.verdicts import idle, is_lone_shard, is_whole
from mutator.matrix import Matrix, Mutant

_MOST_LISTED = 20

_TROUBLE = {"fails": "fail", "flaky": "are flaky", "gives_up": "give up"}


def failed_gates(
    matrix: Matrix, *, fail_under: float | None, baseline: Matrix | None, strict_properties: bool
) -> list[str]:
    """One message for each gate that failed, with the mutants or properties on indented lines."""
    return [
        *_named_gate(matrix, baseline),
        *(_score_gate(matrix, fail_under) if fail_under is not None else ()),
        *(_property_gate(matrix) if strict_properties else ()),
        *(_baseline_gate(matrix, baseline) if baseline is not None else ()),
    ]


def distrust(matrix: Matrix) -> list[str]:
    """The reasons why the result is incomplete or cannot be trusted."""
    grid = Grid(matrix)
    reasons = []
    for kind, trouble in _TROUBLE.items():
        ids = [repr(prop.id) for prop in matrix.properties if prop.unusable == kind]
        reasons += _listed(f"Properties that {trouble} without any mutant", ids)
    if not grid.usable and (matrix.complete or matrix.properties):  # else none is known yet
        reasons.append("There are no usable properties, so nothing could catch a mutant.")
    if not matrix.mutants and not is_lone_shard(matrix) and not matrix.request.since:
        reasons.append("There are no mutants. `mutator list` shows what would be mutated.")
    reasons += _listed("Source files that were left out", list(map(str, matrix.left_out)))
    pending = sum(mutant.status == "pending" for mutant in matrix.mutants)
    if pending:
        reasons.append(
            f"The run is incomplete: {pending} of {len(matrix.mutants)} mutants pending."
        )
    elif not matrix.complete:
        reasons.append("The run is incomplete: it was stopped before its end.")
    unjudged = [
        _placed(mutant)
        for index, mutant in enumerate(matrix.mutants)
        if mutant.status == "error" and not _only_discarded_or_skipped(grid, index)
    ]
    return reasons + _listed("Mutants that could not be judged", unjudged)


def _only_discarded_or_skipped(grid: Grid, mutant: int) -> bool:
    """Whether the mutant made every property discard or skip, which is not the run's fault."""
    outcomes = {cell.outcome for cell in grid.cells[mutant].values()}
    return bool(outcomes) and outcomes <= {"starved", "skipped"} and not grid.passers(mutant)


def _named_gate(matrix: Matrix, baseline: Matrix | None) -> list[str]:
    uncaught = _uncaught_named(matrix)
    if baseline is not None:
        known = {mutant.id for mutant in _uncaught_named(baseline)}
        uncaught = [mutant for mutant in uncaught if mutant.id not in known]
    lines = [f"{_placed(mutant)}: {mutant.status.replace('_', ' ')}" for mutant in uncaught]
    return _listed("Named mutants that no property catches", lines)


def _uncaught_named(matrix: Matrix) -> list[Mutant]:
    excused = (*CAUGHT, "accepted", "pending")
    return [mutant for mutant in matrix.mutants if mutant.named and mutant.status not in excused]


def _score_gate(matrix: Matrix, fail_under: float) -> Iterator[str]:
    result = score(matrix.mutants)
    if result.percent is not None and result.percent < fail_under:
        # Rounded down, or a near miss would read "80.00% is under 80%".
        shown = 10_000 * result.caught // result.total / 100
        yield (
            f"The score, {shown:g}% ({result.caught} of {result.total} mutants), "
            f"is under --fail-under {fail_under:g}."
        )


def _property_gate(matrix: Matrix) -> list[str]:
    answers = {prop.id: prop.challenge for prop in matrix.properties}
    lines = [
        repr(prop) + (f": {repr(answer.reason)[1:-1]}" if (answer := answers[prop]) else "")
        for prop in idle(matrix, weak=False)
    ]
    if is_whole(matrix):
        return _listed("Properties that killed no mutant and are not marked `weak`", lines)
    # A gate that cannot be checked must not pass in silence. `distrust` reports a run cut short.
    if lines and matrix.first_kill:
        return ["--require-can-fail needs the full matrix. Run without --first-kill."]
    if lines and matrix.sampled_from:
        return ["--require-can-fail needs the full matrix. Run without --sample."]
    if lines and matrix.request.since:
        return ["--require-can-fail needs the full matrix. Run without --since."]
    if lines and is_lone_shard(matrix):
        return ["--require-can-fail needs the full matrix. Ask for it when the shards are merged."]
    return []


def _baseline_gate(matrix: Matrix, baseline: Matrix) -> list[str]:
    worse = regressions(matrix, baseline)
    lost = [
        _placed(mutant) + "".join(f", which {prop!r} caught" for prop in caught_by[:1])
        for mutant, caught_by in worse.lost_kills
    ]
    new = [_placed(mutant) for mutant in worse.new_survivors]
    return _listed("New survivors since the baseline", new) + _listed(
        "Lost kills since the baseline", lost
    )


def _placed(mutant: Mutant) -> str:
    # `repr` keeps control characters in users' names out of the terminal.
    return f"{mutant.id!r} at {repr(mutant.file)[1:-1]}:{mutant.line}"


def _listed(heading: str, lines: Sequence[str]) -> list[str]:
    """A list with one message, the heading above its lines. It is empty if there are no lines."""
    if not lines:
        return []
    more = [f"and {len(lines) - _MOST_LISTED} more"] if len(lines) > _MOST_LISTED else []
    return ["\n  ".join([f"{heading} ({len(lines)}):", *lines[:_MOST_LISTED], *more])]
