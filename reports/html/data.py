"""Builds the JSON that the page's script reads: the matrix, with its text ready to display.

Mutants refer to properties and functions by their index in those lists.
"""

import base64
from collections.abc import Mapping, Sequence

from mutator.analysis.index import Function, Grid
from mutator.analysis.ranking import Standing, guarded_and_only_run, ranked
from mutator.analysis.score import SURVIVING
from mutator.matrix import Arguments, Cell, Frame, Mutant

from .. import wording
from ..escaping import printable, printable_lines
from .text import block, hunks, in_place, link_key

Json = dict[str, object]

_MOST_NAMES = 20  # in one list of functions or of classes


def page_data(grid: Grid, standings: Sequence[Standing], names: Mapping[str, str]) -> Json:
    matrix = grid.matrix
    functions = wording.function_names(grid.functions)
    function_index = {function: index for index, function in enumerate(functions)}
    row_index = {prop: row for row, prop in enumerate(grid.usable)}
    rank = {each.properties[0].id: place for place, each in enumerate(ranked(standings))}
    lines = {file: source.split("\n") for file, source in matrix.sources.items()}
    return {
        "absent": wording.absent_cell(matrix),
        "judgesProperties": not matrix.first_kill,
        "statusWords": wording.STATUS,
        "functions": [printable(name) for name in functions.values()],
        "properties": [
            _property(grid, index, names)
            | ({} if matrix.first_kill else _judgement(grid, standing, functions))
            | {"rank": rank[matrix.properties[index].id]}
            for index, standing in zip(grid.usable, standings, strict=True)
        ],
        "mutants": [
            _mutant(mutant, names)
            | {
                "function": function_index[Function(mutant.file, mutant.function)],
                "inPlace": in_place(mutant, lines.get(mutant.file, [])),
                "catchers": grid.catchers[index].bit_count(),
                "cells": {
                    row_index[prop]: _cell(cell, matrix.properties[prop].examples)
                    for prop, cell in grid.cells[index].items()
                },
            }
            for index, mutant in enumerate(matrix.mutants)
        ],
        "sources": [
            {"file": printable(file), "lines": printable_lines(source)}
            for file, source in matrix.sources.items()
        ],
        "drawings": [(key, block(drawing)) for key, drawing in matrix.drawings.items()],
    }


def _property(grid: Grid, index: int, names: Mapping[str, str]) -> Json:
    prop = grid.matrix.properties[index]
    # One bit a mutant: passes are by far the most common cells.
    passed = grid.passed[index].to_bytes(len(grid.matrix.mutants) // 8 + 1, "little")
    return {
        "key": link_key(prop.id),
        "name": printable(names[prop.id]),
        "id": printable(prop.id),
        "place": printable(f"{prop.file}:{prop.line}") if prop.file else "",
        "source": block(prop.source),
        "weak": prop.weak,
        "passed": base64.b64encode(passed).decode(),
    }


def _judgement(grid: Grid, standing: Standing, functions: Mapping[Function, str]) -> Json:
    guarded, only_run = (
        wording.some([functions[function] for function in group], _MOST_NAMES)
        for group in guarded_and_only_run(grid, standing)
    )
    challenge = standing.properties[0].challenge
    facts = {
        "Challenged": f"It {wording.challenge_sentence(challenge)}" if challenge else "",
        "Guards": guarded,
        "Only runs": only_run,
        "Inputs": wording.input_summary(standing, _MOST_NAMES),
        "Time": wording.duration(standing.seconds),
    }
    return {
        "verdict": wording.VERDICT[standing.verdict],
        "evidence": wording.verdict_evidence(grid.matrix, standing),
        "kills": standing.killed.bit_count(),
        "facts": [(label, printable(fact)) for label, fact in facts.items() if fact],
    }


def _mutant(mutant: Mutant, names: Mapping[str, str]) -> Json:
    lucky_kill = mutant.explanation and mutant.explanation.kill
    return {
        "key": link_key(mutant.id),
        "name": printable(mutant.id),
        "file": printable(mutant.file),
        "line": mutant.line,
        "named": mutant.named,
        "operator": printable(mutant.operator),
        "about": block(mutant.about),
        "hunks": hunks(mutant.diff),
        "status": mutant.status,
        "survives": mutant.status in SURVIVING,
        "reason": block(wording.status_reason(mutant, names)),
        "picture": _picture(lucky_kill) if lucky_kill else None,
    }


def _cell(cell: Cell, examples: int) -> Json:
    details = {
        "outcome": cell.outcome,
        "counterexample": _arguments(cell.counterexample),
        "original": _arguments(cell.original),
        "realBug": _arguments(cell.real_bug),
        "shrinks": cell.shrinks and wording.count(cell.shrinks, "step"),
        "stoppedEarly": cell.stopped_early,
        "failure": cell.failure and block(cell.failure),
        "location": printable(cell.location),
        "odds": cell.odds and wording.odds_sentence(cell.odds, examples),
        "picture": _picture(cell),
        "replay": wording.replay_command(cell.mutant, cell.property),
    }
    return {name: value for name, value in details.items() if value}


def _arguments(arguments: Arguments | None) -> list[tuple[str, str]]:
    return [(printable(name), block(value)) for name, value in (arguments or {}).items()]


def _picture(cell: Cell) -> Json | None:
    if cell.picture is None:
        return None
    return {"original": _frames(cell.picture.original), "mutant": _frames(cell.picture.mutant)}


def _frames(frames: Sequence[Frame]) -> list[tuple[str, str]]:
    return [(printable(frame.caption), frame.drawing) for frame in frames]
