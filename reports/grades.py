"""The results of a class: a table of submissions and bugs, and feedback for each student."""

import csv
import io
import re
from collections.abc import Sequence
from typing import NamedTuple

from mutator.analysis.index import Grid
from mutator.analysis.score import CAUGHT
from mutator.matrix import Matrix

from .csv import spreadsheet_text
from .phrases import count, short_names
from .text.page import Page
from .values import compact_arguments
from .wording import unusable_reason

FILENAME = "grades.csv"
HEAD = ("submission", "caught")

_WIDTH = 100
_MOST_CATCHERS = 5
_LIBRARY_FRAME = re.compile(r"^(/|<|\w:).*:\d+: in .*\n( .*\n)*", re.MULTILINE)


class Grade(NamedTuple):
    submission: str
    matrix: Matrix | None
    trouble: str = ""  # why there is no matrix

    def catches(self, mutants: Sequence[str]) -> list[bool]:
        judged = self.matrix.mutants if self.matrix else ()
        caught = {mutant.id for mutant in judged if mutant.status in CAUGHT}
        return [mutant in caught for mutant in mutants]


def as_csv(grades: Sequence[Grade], mutants: Sequence[str]) -> str:
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow([*HEAD, *map(spreadsheet_text, mutants)])
    for grade in grades:
        marks = list(map(int, grade.catches(mutants)))
        writer.writerow([spreadsheet_text(grade.submission), sum(marks), *marks])
    return output.getvalue()


def as_table(grades: Sequence[Grade], mutants: Sequence[str], *, width: int, color: bool) -> str:
    """The bugs' columns are numbered, so that many fit."""
    page, numbers = Page(width=width, color=color), [str(n + 1) for n in range(len(mutants))]
    rows = [
        [grade.submission, str(sum(marks)), *("x" if mark else "." for mark in marks)]
        for grade in grades
        for marks in [grade.catches(mutants)]
    ]
    page.table([[*HEAD, *numbers]], rows)
    page.gap()
    page.say(", ".join(map(" ".join, zip(numbers, mutants, strict=True))) + ". x is caught.")
    for grade in grades:
        if not grade.matrix or any(prop.unusable for prop in grade.matrix.properties):
            extent = "has tests that were left out" if grade.matrix else "could not be run"
            page.say(f"{grade.submission} {extent}. Its feedback says why.")
    return page.text()


def feedback(grade: Grade, mutants: Sequence[str]) -> str:
    """It has only a bug's name and the inputs that catch it: any other text may quote its code."""
    page, marks = Page(width=_WIDTH, color=False), grade.catches(mutants)
    page.heading(grade.submission)
    page.say(f"Your properties caught {sum(marks)} of {count(len(mutants), 'bug')}.")
    if not grade.matrix:
        page.heading("They could not be run")
        page.block(grade.trouble, indent=0, most=40)
        return page.text()
    grid, properties = Grid(grade.matrix), grade.matrix.properties
    names = short_names(prop.id for prop in properties)
    if unusable := [prop for prop in properties if prop.unusable]:
        page.heading("These earn nothing: a property must pass on the correct code")
    for prop in unusable:
        page.say(f"{names[prop.id]} {unusable_reason(prop)}")
        page.block(_LIBRARY_FRAME.sub("", prop.output), indent=2, most=20)
    page.heading("Bugs")
    for name, is_caught in zip(mutants, marks, strict=True):
        index = grid.mutant_index[name]
        missed = "Your properties ran it, and passed." if grid.passers(index) else "None ran it."
        page.say(f"{name}: caught" if is_caught else f"{name}: missed. {missed}")
        for cell in grid.catches(index)[:_MOST_CATCHERS]:
            on = f" on {compact_arguments(cell.counterexample)}" * bool(cell.counterexample)
            page.say(f"{names[cell.property]}: {cell.outcome}{on}", indent=2, most=4)
    if idle := [names[properties[n].id] for n in grid.usable if not grid.caught[n]]:
        page.heading("These caught none of the bugs")
        page.say(", ".join(idle))
    return page.text()
