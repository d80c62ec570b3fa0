"""The terminal report. Long sections are cut, and the score comes last so it stays on screen."""

from mutator.analysis.score import survivors
from mutator.matrix import Cell, Matrix, Mutant

from .. import wording
from ..summary import MOST_ROWS, RANKING_HEAD, Overview
from .cells import cell_title, write_cell, write_challenge, write_reason
from .matrices import EVERYTHING, function_matrix, function_table, named_matrix
from .page import Page
from .pictures import draw

FILENAME = "report.txt"

_MOST_NAMED = 24
_MOST_CATCHES = 8
_MOST_PICTURES = 6
_MOST_SURVIVORS = 50
_MOST_NOTES = 10
_MOST_UNSCORED = 5


def render(matrix: Matrix, *, width: int = 100, color: bool = False) -> str:
    page = Page(width=width, color=color)
    view = Overview(matrix)
    page.say(f"Mutator: {wording.run_summary(matrix)}", style="bold")
    for section in (
        _named,
        _generated,
        _ranking,
        _challenges,
        _inputs,
        _suite,
        _survivors,
        _unscored,
        _unusable,
        _real_bugs,
        _warnings,
    ):
        section(page, view)
    page.gap()
    for caveat in wording.caveats(matrix):
        page.say(caveat, style="yellow")
    page.say(f"Mutants: {wording.status_counts(matrix)}")
    page.say(f"Score: {wording.score_line(matrix)}", style="bold")
    return page.text()


def score_only(matrix: Matrix, *, width: int = 100, color: bool = False) -> str:
    """The score, after any sentence that says what it leaves out."""
    page = Page(width=width, color=color)
    for caveat in wording.caveats(matrix):
        page.say(caveat, style="yellow")
    page.say(f"Score: {wording.score_line(matrix)}", style="bold")
    return page.text()


def _named(page: Page, view: Overview) -> None:
    if not view.named:
        return
    page.heading("Named mutants")
    if view.rows and not view.matrix.first_kill:
        named_matrix(page, view)
    pictures_left = _MOST_PICTURES
    for index in view.named[:_MOST_NAMED]:
        mutant, catches = view.matrix.mutants[index], view.grid.catches(index)
        page.gap()
        page.say(
            f"{mutant.id}  {wording.place(mutant)}  {wording.STATUS[mutant.status]}", style="bold"
        )
        if mutant.about:
            page.say(mutant.about, indent=2, most=4)
        _catches(page, view, mutant.id, catches)
        picture = next((cell.picture for cell in catches[:1] if cell.picture), None)
        if picture and pictures_left:
            draw(page, picture, view.matrix.drawings, indent=2, most=16)
            pictures_left -= 1
    page.more(len(view.named), _MOST_NAMED, "named mutant", "`mutator show MUTANT` shows any")


def _catches(page: Page, view: Overview, mutant_id: str, catches: list[Cell]) -> None:
    for cell in catches[:_MOST_CATCHES]:
        page.say(cell_title(view.names[cell.property], cell), indent=2, most=3)
        write_cell(page, view, cell, indent=4, most=12)
    where = wording.command("show", mutant_id)
    page.more(len(catches), _MOST_CATCHES, "property", where, indent=2)


def _generated(page: Page, view: Overview) -> None:
    if view.function_rows():
        page.heading("Generated mutants, by function")
        by_property = view.rows and not view.matrix.first_kill
        (function_matrix if by_property else function_table)(page, view)


def _ranking(page: Page, view: Overview) -> None:
    if view.matrix.first_kill or not view.rows or not view.matrix.mutants:
        return
    page.heading("Properties, best first")
    page.table([RANKING_HEAD], [view.ranking_row(row) for row in view.ranking[:MOST_ROWS]], left=2)
    page.more(len(view.ranking), MOST_ROWS, "row", "`mutator show PROPERTY` shows any")
    page.say(view.ranking_key, style="dim")
    page.gap()
    for row in view.idle[:_MOST_NOTES]:
        page.say(f"{view.label(row)} {wording.verdict_evidence(view.matrix, row)}", most=4)
    page.more(len(view.idle), _MOST_NOTES, "row", f"they killed nothing either; {EVERYTHING}")


def _challenges(page: Page, view: Overview) -> None:
    answers = {prop.id: prop.challenge for prop in view.matrix.properties if prop.challenge}
    if answers:
        page.heading("Challenges")
    for prop, challenge in list(answers.items())[:MOST_ROWS]:
        write_challenge(page, view.names[prop], challenge, breaks=0)
    page.more(len(answers), MOST_ROWS, "property", "`mutator show PROPERTY` shows any")


def _inputs(page: Page, view: Overview) -> None:
    rows = [row for row in view.rows if row.discards or row.statistics]
    if view.matrix.first_kill or not rows:
        return
    page.heading("Discards and statistics")
    for row in sorted(rows, key=lambda row: -row.discard_share)[:_MOST_NOTES]:
        page.say(f"{view.label(row)}: {wording.input_summary(row, most=6)}", indent=2, most=4)
    page.more(len(rows), _MOST_NOTES, "row", "`mutator show PROPERTY` shows any")


def _suite(page: Page, view: Overview) -> None:
    if findings := view.findings():
        page.heading("The suite")
        for sentence, items in findings:
            page.say(sentence)
            for item in items:
                page.say(item, indent=2, most=4)
            page.gap()


def _survivors(page: Page, view: Overview) -> None:
    alive = survivors(view.matrix)
    if not alive:
        return
    page.heading(f"Survivors ({len(alive):,})")
    for mutant in alive[:_MOST_SURVIVORS]:
        page.say(f"{wording.place(mutant)}  {mutant.id}", style="bold", most=4)
        page.diff(wording.changed_lines(mutant), indent=4, most=6)
        write_reason(page, view, mutant, indent=2, most=4)
        page.gap()
    page.more(len(alive), _MOST_SURVIVORS, "survivor", EVERYTHING)
    if any(mutant.explanation is None and mutant.why is None for mutant in alive):
        page.say(
            "`mutator explain MUTANT` finds out why one survived; `run --explain`, why all did."
        )
    else:
        page.say(
            "`mutator show MUTANT` gives all the evidence, and a test to paste if there is one."
        )


def _unscored(page: Page, view: Overview) -> None:
    for status in ("error", "broke_import", "accepted"):
        mutants = [mutant for mutant in view.matrix.mutants if mutant.status == status]
        if mutants:
            page.heading(f"Left out of the score: {wording.STATUS[status]} ({len(mutants):,})")
        for mutant in mutants[:_MOST_UNSCORED]:
            page.say(f"{wording.place(mutant)}  {mutant.id}", most=4)
            page.say(_short_note(mutant), indent=2, most=3)
        page.more(len(mutants), _MOST_UNSCORED, "mutant", EVERYTHING)


def _short_note(mutant: Mutant) -> str:
    if mutant.status == "broke_import":
        return mutant.note.strip().rpartition("\n")[2]  # a traceback's last line is the error
    return " ".join(mutant.note.split()) or wording.status_reason(mutant)


def _unusable(page: Page, view: Overview) -> None:
    unusable = [prop for prop in view.matrix.properties if prop.unusable]
    if broken := [prop for prop in unusable if prop.unusable != "skipped"]:
        page.heading(f"Unusable properties ({len(broken):,})")
    for prop in broken[:_MOST_NOTES]:
        page.say(f"{prop.id} {wording.unusable_reason(prop)}", style="red", most=4)
        if prop.output:
            page.block(prop.output, indent=4, most=30)
        page.gap()
    page.more(len(broken), _MOST_NOTES, "property", "`mutator show PROPERTY` shows any")
    if skipped := [view.names[prop.id] for prop in unusable if prop.unusable == "skipped"]:
        page.gap()
        page.say(f"Skipped or expected to fail: {wording.some(skipped, _MOST_NOTES)}.", most=8)


def _real_bugs(page: Page, view: Overview) -> None:
    cells = view.real_bugs()
    if not cells:
        return
    page.heading("Real bugs: these examples fail without any mutant")
    for cell in cells[:_MOST_NOTES]:
        page.say(cell.property, style="red", most=4)
        page.say(wording.arguments(cell.real_bug or {}), indent=4, most=12)
    page.more(len(cells), _MOST_NOTES, "example", "see `real_bug` in matrix.json")


def _warnings(page: Page, view: Overview) -> None:
    if warnings := view.matrix.warnings:
        page.heading("Warnings")
        for warning in warnings[:MOST_ROWS]:
            page.block(warning, indent=2, most=12)
        page.more(len(warnings), MOST_ROWS, "warning", "see `warnings` in matrix.json")
