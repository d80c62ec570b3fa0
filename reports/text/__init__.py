"""The whole text report, which leaves out no mutant, property or warning. `brief` is the short one.

The score comes last, so that it stays on the screen.
"""

from mutator.analysis.score import survivors
from mutator.analysis.tallies import files_by_survivors, functions_by_survivors
from mutator.matrix import Matrix

from .. import wording
from ..summary import RANKING_HEAD, Overview
from ..values import compact_arguments
from .cells import cell_title, short_note, write_cell, write_challenge, write_reason
from .matrices import function_table, named_matrix
from .page import Page
from .pictures import draw

FILENAME = "report.txt"

_MOST_CATCHES = 8  # of one named mutant; the matrix above them has all


def render(matrix: Matrix, *, width: int = 100, color: bool = False) -> str:
    page = Page(width=width, color=color)
    view = Overview(matrix)
    page.say(f"Mutator: {wording.run_summary(matrix)}", style="bold")
    for section in (
        _named,
        _generated,
        _survivors,
        _ranking,
        _challenges,
        _inputs,
        _suite,
        _unscored,
        _unusable,
        _real_bugs,
        _warnings,
        _failed_gates,
    ):
        section(page, view)
    page.gap()
    for caveat in wording.caveats(matrix):
        page.say(caveat, style="yellow")
    page.say(f"Mutants: {wording.status_counts(matrix)}")
    page.say(f"Score: {wording.score_line(matrix)}", style="bold")
    return page.text()


def _named(page: Page, view: Overview) -> None:
    if not view.named:
        return
    page.heading("Named mutants")
    if view.rows and not view.matrix.first_kill:
        named_matrix(page, view)
    for index in view.named:
        mutant, catches = view.matrix.mutants[index], view.grid.catches(index)
        status = wording.status_word(view.grid, index)
        page.gap()
        page.say(f"{mutant.id}  {wording.place(mutant)}  {status}", style="bold")
        page.say(wording.description(mutant), indent=2, most=4)
        for cell in catches[:_MOST_CATCHES]:
            page.say(cell_title(view.names[cell.property], cell), indent=2, most=3)
            write_cell(page, view, cell, indent=4, most=12)
        page.more(
            len(catches), _MOST_CATCHES, "property", wording.command("show", mutant.id), indent=2
        )
        for picture in [cell.picture for cell in catches[:1] if cell.picture]:
            draw(page, picture, view.matrix.drawings, indent=2, most=16)


def _generated(page: Page, view: Overview) -> None:
    generated = [mutant for mutant in view.matrix.mutants if not mutant.named]
    files = files_by_survivors(generated)
    if files:
        page.heading("Generated mutants, most survivors first")
        rows = [[tally.file, str(tally.caught), str(len(tally.survivors))] for tally in files]
        page.table([["file", "caught", "survived"]], rows)
        page.gap()
        function_table(page, view, functions_by_survivors(generated))


def _survivors(page: Page, view: Overview) -> None:
    alive = survivors(view.matrix)
    if not alive:
        return
    page.heading(f"Survivors ({len(alive):,})")
    for mutant in alive:
        page.say(f"{wording.place(mutant)}  {mutant.id}", style="bold", most=4)
        page.diff(wording.changed_lines(mutant), indent=4, most=6)
        write_reason(page, view, mutant, indent=2, most=4)
        page.gap()
    if any(mutant.explanation is None and mutant.why is None for mutant in alive):
        page.say(
            "`mutator explain MUTANT` finds out why one survived; `run --explain`, why all did."
        )
    else:
        page.say(
            "`mutator show MUTANT` gives all the evidence, and a test to paste if there is one."
        )


def _ranking(page: Page, view: Overview) -> None:
    if view.matrix.first_kill or not view.rows or not view.matrix.mutants:
        return
    page.heading("Properties, best first")
    page.table([RANKING_HEAD], [view.ranking_row(row) for row in view.ranking], left=2)
    page.say(view.ranking_key, style="dim")
    page.gap()
    for row in view.idle:
        page.say(f"{view.label(row)} {wording.verdict_evidence(view.matrix, row)}", most=4)
    for prop in view.matrix.properties:
        if prop.exhaustive and not prop.unusable:
            page.say(f"{view.names[prop.id]}: {wording.exhaustive_sentence(prop)}", most=4)


def _challenges(page: Page, view: Overview) -> None:
    answers = {prop.id: prop.challenge for prop in view.matrix.properties if prop.challenge}
    if answers:
        page.heading("Challenges")
    for prop, challenge in answers.items():
        write_challenge(page, view.names[prop], challenge, breaks=0)


def _inputs(page: Page, view: Overview) -> None:
    rows = [row for row in view.rows if row.discards or row.statistics]
    if view.matrix.first_kill or not rows:
        return
    page.heading("Discards and statistics")
    for row in sorted(rows, key=lambda row: -row.discard_share):
        page.say(f"{view.label(row)}: {wording.input_summary(row, most=6)}", indent=2, most=4)


def _suite(page: Page, view: Overview) -> None:
    if findings := view.findings():
        page.heading("The suite")
        for sentence, items in findings:
            page.say(sentence)
            for item in items:
                page.say(item, indent=2, most=6)
            page.gap()


def _unscored(page: Page, view: Overview) -> None:
    for status in ("error", "broke_import", "accepted"):
        mutants = [mutant for mutant in view.matrix.mutants if mutant.status == status]
        if mutants:
            page.heading(f"Left out of the score: {wording.STATUS[status]} ({len(mutants):,})")
        for mutant in mutants:
            page.say(f"{wording.place(mutant)}  {mutant.id}", most=4)
            page.say(short_note(mutant), indent=2, most=3)


def _unusable(page: Page, view: Overview) -> None:
    unusable = [prop for prop in view.matrix.properties if prop.unusable]
    if broken := [prop for prop in unusable if prop.unusable != "skipped"]:
        page.heading(f"Unusable properties ({len(broken):,})")
    for prop in broken:
        page.say(f"{prop.id} {wording.unusable_reason(prop)}", style="red", most=4)
        if prop.output:
            page.block(prop.output, indent=4, most=30)
        page.gap()
    if skipped := [view.names[prop.id] for prop in unusable if prop.unusable == "skipped"]:
        page.heading(f"Skipped or expected to fail ({len(skipped):,})")
    for name in skipped:
        page.say(name, indent=2, most=4)


def _real_bugs(page: Page, view: Overview) -> None:
    if cells := view.real_bugs():
        page.heading("Real bugs: these examples fail without any mutant")
    for cell in cells:
        page.say(cell.property, style="red", most=4)
        page.say(compact_arguments(cell.real_bug or {}), indent=4, most=12)


def _warnings(page: Page, view: Overview) -> None:
    if view.matrix.warnings:
        page.heading("Warnings")
    for warning in view.matrix.warnings:
        page.block(warning, indent=2, most=12)


def _failed_gates(page: Page, view: Overview) -> None:
    if view.matrix.failed_gates:
        page.heading("This run failed")
    for message in view.matrix.failed_gates:
        page.block(message, indent=2, most=30)
