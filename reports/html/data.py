"""Builds the JSON that the page's script reads: the matrix, with its text ready to display.

Mutants refer to properties by their row, and to functions and cells by their index in those lists.
"""

import base64
from collections.abc import Mapping, Sequence
from functools import cache

from mutator.analysis.index import Function, Grid
from mutator.analysis.ranking import Standing, guarded_and_only_run, ranked
from mutator.analysis.score import SURVIVING
from mutator.matrix import Explanation, Mutant

from .. import wording
from ..escaping import printable, printable_lines, shell_word
from .evidence import (
    CellTable,
    Json,
    cell_json,
    challenge_json,
    odds_json,
    without_empty,
    witness_json,
)
from .overview import page_status, why_of
from .quiz import without_hints
from .text import block, hunks, link_key, short_change

_MOST_CLASSES = 1000  # of a property's examples

_STATUS_WORDS = dict([*wording.STATUS.items(), *wording.CAUGHT_HOW.items(), ("caught", "caught")])
_CAUGHT_REASONS = {
    "killed": "Killed: a property's check failed.",
    "crashed": "Caught: it crashed, but no check failed.",
    "timeout": "Caught: it timed out, but no check failed.",
}


class PageData:
    def __init__(self, grid: Grid, standings: Sequence[Standing], names: Mapping[str, str]) -> None:
        self._grid, self._matrix = grid, grid.matrix
        self._standings, self._names = standings, names
        self._functions = wording.function_names(grid.functions)
        self._function_index = {function: index for index, function in enumerate(self._functions)}
        self._rows = {prop: row for row, prop in enumerate(grid.usable)}
        self._lines = {file: source.split("\n") for file, source in self._matrix.sources.items()}
        self._cells = CellTable()
        self._without_hints = cache(without_hints)

    def build(self, files: Sequence[str]) -> Json:
        """`files` are the sources in the order to show them."""
        matrix = self._matrix
        rank = {each.properties[0].id: place for place, each in enumerate(ranked(self._standings))}
        mutants = [self._mutant(index, mutant) for index, mutant in enumerate(matrix.mutants)]
        return {
            "firstView": "matrix" if all(each.named for each in matrix.mutants) else "overview",
            "absent": wording.absent_cell(matrix),
            "judgesProperties": not matrix.first_kill,
            "statusWords": _STATUS_WORDS,
            "weakMeans": wording.WEAK_MEANS.replace("`", ""),
            "functions": [printable(name) for name in self._functions.values()],
            "properties": [
                self._property(index)
                | ({} if matrix.first_kill else self._judgement(standing))
                | {"rank": rank[matrix.properties[index].id]}
                for index, standing in zip(self._grid.usable, self._standings, strict=True)
            ],
            "mutants": mutants,
            "cells": self._cells.entries,
            "sources": [
                {"file": printable(file), "lines": printable_lines(matrix.sources[file])}
                for file in files
            ],
            "drawings": [(key, block(drawing)) for key, drawing in matrix.drawings.items()],
        }

    def _property(self, index: int) -> Json:
        prop = self._matrix.properties[index]
        # One bit a mutant: passes are by far the most common cells.
        passed = self._grid.passed[index].to_bytes(len(self._matrix.mutants) // 8 + 1, "little")
        quiz_source = self._without_hints(prop.source)
        return {
            "key": link_key(prop.id),
            "word": shell_word(prop.id),
            "name": printable(self._names[prop.id]),
            "id": printable(prop.id),
            "place": printable(f"{prop.file}:{prop.line}") if prop.file else "",
            "source": block(prop.source),
            "quizSource": block(quiz_source) if quiz_source != prop.source else None,
            "weak": prop.weak,
            "passed": base64.b64encode(passed).decode(),
        } | without_empty(
            {
                "exhaustive": wording.exhaustive_sentence(prop),
                "challenge": prop.challenge and challenge_json(prop.challenge),
            }
        )

    def _judgement(self, standing: Standing) -> Json:
        guarded, only_run = (
            [self._function_index[function] for function in group]
            for group in guarded_and_only_run(self._grid, standing)
        )
        return {
            "verdict": wording.VERDICT[standing.verdict],
            "evidence": wording.verdict_evidence(self._matrix, standing),
            "kills": standing.killed.bit_count(),
            "guards": guarded,
            "onlyRuns": only_run,
            "inputs": printable(wording.input_summary(standing, _MOST_CLASSES)) or None,
            "time": wording.duration(standing.seconds),
        }

    def _mutant(self, index: int, mutant: Mutant) -> Json:
        grid, properties = self._grid, self._matrix.properties
        status = page_status(grid, index)
        run_by = [self._rows[prop] for prop in mutant.run_by if prop in self._rows]
        return {
            "key": link_key(mutant.id),
            "word": shell_word(mutant.id),
            "name": printable(mutant.id),
            "file": printable(mutant.file),
            "line": mutant.line,
            "function": self._function_index[Function(mutant.file, mutant.function)],
            "named": mutant.named,
            "operator": printable(mutant.operator),
            "about": block(wording.description(mutant)),
            "change": short_change(mutant, self._lines.get(mutant.file, [])),
            "hunks": hunks(mutant.diff, mutant.file),
            "status": status,
            "survives": mutant.status in SURVIVING,
            "reason": block(self._reason(mutant, status)),
            "catchers": grid.catchers[index].bit_count(),
            "cells": {
                self._rows[prop]: self._cells.add(cell, properties[prop].examples)
                for prop, cell in grid.cells[index].items()
            },
            **({"runBy": run_by} if mutant.ran_at_import else {}),
            **without_empty(self._evidence(mutant)),
        }

    def _reason(self, mutant: Mutant, status: str) -> str:
        if status in _CAUGHT_REASONS and not mutant.note:
            return _CAUGHT_REASONS[status]
        reason = wording.status_reason(mutant, self._names)
        is_untold = mutant.ran_at_import and status in SURVIVING and "at import" not in reason
        return reason + " This code ran at import." * is_untold

    def _evidence(self, mutant: Mutant) -> Json:
        properties = self._matrix.properties
        explanation = mutant.explanation or Explanation()
        kill, witness = explanation.kill, explanation.witness
        killer = self._grid.property_index.get(kill.property) if kill else None
        return {
            "why": mutant.status in SURVIVING and why_of(mutant),
            "kill": kill and cell_json(kill, 1 if killer is None else properties[killer].examples),
            "witness": witness and witness_json(witness),
            "caughtBy": [printable(name) for name in mutant.caught_by],
            "passedOdds": {
                self._rows[prop]: odds_json(
                    odds, wording.passed_odds_sentence(odds, properties[prop].examples)
                )
                for prop, odds in mutant.passed_odds.items()
                if prop in self._rows
            },
        }
