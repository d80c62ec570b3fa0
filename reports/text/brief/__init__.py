"""What a run prints: the things to do first, in a limited number of lines."""

from mutator.analysis.score import score
from mutator.matrix import Matrix

from ... import wording
from ...summary import Overview
from ..page import Page
from .fitting import Section, fit, in_turn, up_to
from .named import Named
from .next_steps import Hints, next_commands
from .problems import problems
from .properties import Properties
from .survivors import Survivors

__all__ = ["Hints", "render", "score_only"]

# Of 50 and 60 lines. The rest is left for the messages before and after the report.
_LINES_FOR_NAMED, _LINES = 42, 52


def render(
    matrix: Matrix, *, width: int = 100, color: bool = False, hints: Hints, lines_taken: int = 0
) -> str:
    """`lines_taken` is how many lines the messages of failed gates will need below it."""
    view = Overview(matrix)
    only_named = len(view.named) == len(matrix.mutants) > 0
    named, survivors = Named(view, width), Survivors(view)
    properties, wrong = Properties(view, only_named=only_named), problems(view)
    commands = next_commands(view, hints, survivors.first or named.first, properties.first)

    def opening(page: Page, size: int) -> None:
        page.say(f"Mutator: {wording.run_summary(matrix)}", style="bold", most=2)
        caught, total = score(matrix.mutants)
        lead = f"The score is {wording.percent(caught / total)}" if total else "There is no score"
        page.say(f"{lead}: {wording.status_counts(matrix)}.", most=3)

    def closing(page: Page, size: int) -> None:
        page.gap()
        page.commands("Next:", commands[: size + 1 + bool(hints.folder)])
        _score(page, matrix)

    sections: list[Section] = [
        *(opening, named.matrix, named.table, survivors.places, survivors.by_line),
        *(properties.lists, properties.challenges, *wrong, closing),
    ]
    listed = min(len(view.named), named.most_listed if only_named else 6)
    # In the order of their worth. A step that does not fit is passed over.
    steps = [
        *in_turn(*(up_to(section, 1) for section in wrong)),
        *up_to(closing, 1),
        *up_to(named.table, listed if only_named else min(named.uncaught, 3)),
        *in_turn(
            up_to(survivors.by_line, 6),
            up_to(survivors.places, 5),
            up_to(named.matrix, 12 * only_named),
            up_to(properties.challenges, 8),
            up_to(properties.lists, 2),
            up_to(closing, 4),
            *(up_to(section, 5) for section in wrong),
        ),
        *up_to(named.table, 2 * named.most_listed if only_named else listed),
        *in_turn(
            up_to(survivors.by_line, 20, start=7), up_to(properties.lists, 4 - 2 * only_named)
        ),
        *up_to(named.matrix, 30 * (only_named or listed == len(view.named))),
        *up_to(named.table, 2 * named.most_listed * (not only_named), start=listed + 1),
    ]
    lines = (_LINES_FOR_NAMED if only_named else _LINES) - lines_taken
    return fit(Page(width=width, color=color), sections, steps, lines)


def score_only(matrix: Matrix, *, width: int = 100, color: bool = False) -> str:
    """The score, and what makes it partial. Other trouble is only counted."""
    page = Page(width=width, color=color)
    counts = {"warning": len(matrix.warnings), "real bug": len(Overview(matrix).real_bugs())}
    if found := [wording.count(number, noun) for noun, number in counts.items() if number]:
        page.say(f"{' and '.join(found)}: see `mutator report`.", style="yellow")
    _score(page, matrix)
    return page.text()


def _score(page: Page, matrix: Matrix) -> None:
    if caveats := wording.caveats(matrix):
        page.say(" ".join(caveats), style="yellow", most=8)
    page.say(f"Score: {wording.score_line(matrix)}", style="bold")
