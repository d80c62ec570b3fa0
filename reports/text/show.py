"""One mutant or one property in full, for `mutator show` and `mutator explain`."""

from collections.abc import Sequence

from mutator.analysis.bitsets import members
from mutator.analysis.covered import outside_smallest_set
from mutator.analysis.ranking import Standing, guarded_and_only_run, ranked, standings
from mutator.analysis.score import CAUGHT
from mutator.analysis.suite import analyse_suite
from mutator.errors import UsageError
from mutator.matrix import CATCHES, Cell, Matrix, Mutant, Odds, Picture, Property

from .. import wording
from ..suite_wording import DOMINATOR_MEANS, covered_sentence
from ..summary import Overview
from ..values import compact_arguments
from .cells import cell_title, write_cell, write_challenge, write_reason
from .matrices import EVERYTHING
from .page import Page
from .pictures import draw

_MOST_LINES = 60  # of one value
_MOST_NAMES = 30
_MOST_PICTURES = _MOST_BREAKS = 3
_MOST_COUNTEREXAMPLES = 30


def show_mutant(matrix: Matrix, mutant_id: str, *, width: int = 100, color: bool = False) -> str:
    page, view = Page(width=width, color=color), Overview(matrix)
    index = view.grid.mutant_index.get(mutant_id)
    if index is None:
        raise UsageError(f"The matrix has no mutant {mutant_id!r}. `mutator list` names them.")
    mutant = matrix.mutants[index]
    status = wording.status_word(view.grid, index)
    page.heading(mutant.id)
    page.say(f"{wording.place(mutant)}, in {mutant.function}: {status}")
    if about := wording.description(mutant):
        page.block(about, indent=0, most=_MOST_LINES)
    page.gap()
    page.verbatim(mutant.diff, is_diff=True)
    undecided = [cell for cell in view.grid.cells[index].values() if cell.outcome not in CATCHES]
    _cells(page, view, [*view.grid.catches(index), *undecided])
    page.gap()
    passers = [view.names[matrix.properties[prop].id] for prop in view.grid.passers(index)]
    title = (
        "It ran at import, and these then passed"
        if mutant.ran_at_import
        else "Reached it and passed"
    )
    _names(page, title, passers)
    for prop, odds in mutant.passed_odds.items():
        _passed_odds(page, view.names[matrix.properties[prop].id], odds, matrix.properties[prop])
    if mutant.status in CAUGHT:
        _difficulty(page, view, mutant_id)
    else:
        _explanation(page, view, mutant)
    return page.text()


def show_property(
    matrix: Matrix, property_id: str, *, width: int = 100, color: bool = False
) -> str:
    page, view = Page(width=width, color=color), Overview(matrix)
    index = view.grid.property_index.get(property_id)
    if index is None:
        raise UsageError(f"The matrix has no property {property_id!r}.")
    prop, name = matrix.properties[index], view.names[property_id]
    page.heading(prop.id)
    page.say(f"{prop.file}:{prop.line}, " * bool(prop.file) + prop.kind + ", weak" * prop.weak)
    if prop.source:
        page.gap()
        page.block(prop.source, indent=4, most=_MOST_LINES)
    page.gap()
    if prop.unusable:
        page.say(f"{name} {wording.unusable_reason(prop)}", style="bold")
        page.block(prop.output, indent=4, most=10 * _MOST_LINES)
        return page.text()
    ranking = ranked(standings(view.grid))
    rank, standing = next(
        (rank, each) for rank, each in enumerate(ranking, 1) if each.properties == (prop,)
    )
    page.say(f"{name} {wording.verdict_evidence(matrix, standing)}", style="bold")
    for sentence in filter(
        None, (wording.exhaustive_sentence(prop), wording.WEAK_MEANS * prop.weak)
    ):
        page.say(sentence)
    _challenge(page, view, prop)
    page.say(
        f"Time: {wording.duration(prop.seconds)} for {wording.count(prop.examples, 'example')}"
    )
    if inputs := wording.input_summary(standing, most=_MOST_NAMES):
        page.say(f"Inputs: {inputs}")
    if not matrix.first_kill:
        page.say(f"Rank: {rank:,} of {len(ranking):,}")
        _contribution(page, view, standing)
        _redundancy(page, view, property_id)
        _counterexamples(page, view, index, standing)
        passes = [(m.id, m.passed_odds[index]) for m in matrix.mutants if index in m.passed_odds]
        passes.sort(key=lambda each: -each[1].caught)
        for mutant_id, odds in passes[:_MOST_COUNTEREXAMPLES]:
            _passed_odds(page, mutant_id, odds, prop)
        page.more(len(passes), _MOST_COUNTEREXAMPLES, "mutant", "see `passed_odds` in matrix.json")
    for caveat in wording.caveats(matrix):
        page.gap()
        page.say(caveat, style="yellow")
    return page.text()


def show_challenge(
    matrix: Matrix, property_id: str, *, width: int = 100, color: bool = False
) -> str:
    page, view = Page(width=width, color=color), Overview(matrix)
    _challenge(page, view, matrix.properties[view.grid.property_index[property_id]])
    return page.text()


def show_retested(
    matrix: Matrix, ids: Sequence[str], *, width: int = 100, color: bool = False
) -> str:
    page, view = Page(width=width, color=color), Overview(matrix)
    indices = [view.grid.mutant_index[id_] for id_ in ids]
    indices.sort(key=lambda index: matrix.mutants[index].status not in CAUGHT)
    for index in indices[:_MOST_NAMES]:
        mutant = matrix.mutants[index]
        by = "".join(f" by {view.names[cell.property]}" for cell in view.grid.catches(index)[:1])
        is_kill = wording.status_word(view.grid, index) == "killed"
        word = "killed" if is_kill else "caught" if by else wording.STATUS[mutant.status]
        page.say(f"{mutant.id}: {word}{by}")
    page.more(len(indices), _MOST_NAMES, "mutant", EVERYTHING)
    page.say(f"Score: {wording.score_line(matrix)}", style="bold")
    return page.text()


def _passed_odds(page: Page, name: str, odds: Odds, prop: Property) -> None:
    page.say(f"{name}: {wording.passed_odds_sentence(odds, prop.examples)}", indent=2)


def _challenge(page: Page, view: Overview, prop: Property) -> None:
    if prop.challenge:
        page.gap()
        breaks = prop.challenge.breaks
        write_challenge(page, view.names[prop.id], prop.challenge, breaks=_MOST_BREAKS)
        page.gap()
        page.more(len(breaks), _MOST_BREAKS, "bug", "see `challenge` in matrix.json")
        if toml := next((each.toml for each in breaks if each.toml), ""):
            page.gap()
            page.say(
                "To keep one as a named mutant, add this to a file of `mutants`:", style="bold"
            )
            page.gap()
            page.verbatim(toml)
        page.gap()


def _cells(page: Page, view: Overview, cells: Sequence[Cell]) -> None:
    drawn: list[Picture] = []
    for cell in cells:
        page.gap()
        page.say(cell_title(view.names[cell.property], cell), style="bold")
        write_cell(page, view, cell, indent=2, most=_MOST_LINES)
        if cell.original is not None:
            steps = wording.count(cell.shrinks, "step")
            page.say(f"Shrunk in {steps} from: {compact_arguments(cell.original)}", indent=2)
        if cell.real_bug is not None:
            bug = compact_arguments(cell.real_bug)
            page.say(f"A real bug: it fails without any mutant on {bug}", indent=2, style="red")
        if cell.picture and cell.picture not in drawn and len(drawn) < _MOST_PICTURES:
            draw(page, cell.picture, view.matrix.drawings, indent=2, most=_MOST_LINES)
            drawn.append(cell.picture)
        if cell.outcome in CATCHES:
            page.verbatim(wording.replay_command(cell.mutant, cell.property), indent=2)


def _difficulty(page: Page, view: Overview, mutant_id: str) -> None:
    suite = analyse_suite(view.grid)
    if suite is None:
        return
    _names(page, "No property tells it from", _others_of(mutant_id, suite.alike_mutants))
    if any(mutant_id in group for group in suite.dominators):
        page.say(f"It is a dominator. {DOMINATOR_MEANS}")


def _explanation(page: Page, view: Overview, mutant: Mutant) -> None:
    page.gap()
    write_reason(page, view, mutant, indent=0, most=_MOST_LINES)
    kill = mutant.explanation.kill if mutant.explanation else None
    witness = mutant.explanation.witness if mutant.explanation else None
    if kill and kill.picture:
        draw(page, kill.picture, view.matrix.drawings, indent=2, most=_MOST_LINES)
    page.gap()
    if witness and witness.test:
        page.say("This test passes on the original and kills the mutant:", style="bold")
        page.gap()
        page.verbatim(witness.test)
    elif mutant.why == "no_difference":
        page.say("If it is equivalent:")
        accept = wording.command("accept --reason TEXT", mutant.id)
        page.verbatim(accept, indent=2)
    elif mutant.explanation is None:
        page.say("To find out why:")
        page.verbatim(wording.command("explain", mutant.id), indent=2)


def _contribution(page: Page, view: Overview, standing: Standing) -> None:
    killed, crashed, timed_out, reached = (
        bits.bit_count()
        for bits in (standing.killed, standing.crashed, standing.timed_out, standing.reached)
    )
    page.say(
        f"Of {wording.count(reached, 'mutant')} reached: "
        f"{killed:,} killed, {crashed:,} crashed, {timed_out:,} timed out"
    )
    guarded, only_run = guarded_and_only_run(view.grid, standing)
    _names(page, "Guards", [view.function_names[function] for function in guarded])
    _names(page, "Only runs", [view.function_names[function] for function in only_run])
    _names(page, "Caught by it alone", view.grid.mutant_ids(standing.unique))


def _redundancy(page: Page, view: Overview, property_id: str) -> None:
    suite = analyse_suite(view.grid)
    if suite is None:
        return
    page.say(f"In the smallest set: {'yes' if property_id in suite.smallest_set else 'no'}")
    for covered in outside_smallest_set(view.grid, suite):
        if covered.property == property_id and covered.by:
            page.say(f"It {covered_sentence(covered, view.names, _MOST_NAMES)}")
    equal = _others_of(property_id, suite.equal_properties)
    relations = {
        "Equal to": equal,
        "Implied by": dict(suite.implications).get(property_id, ()),
        "Implies": [
            weaker
            for weaker, stronger in suite.implications
            if not {property_id, *equal}.isdisjoint(stronger)
        ],
    }
    for relation, others in relations.items():
        _names(page, f"{relation}, on these mutants", [view.names[prop] for prop in others])


def _counterexamples(page: Page, view: Overview, prop: int, standing: Standing) -> None:
    mutants = sorted(
        members(standing.caught),
        key=lambda mutant: (
            not view.matrix.mutants[mutant].named,
            not standing.unique >> mutant & 1,
            not standing.killed >> mutant & 1,
        ),
    )
    for mutant in mutants[:_MOST_COUNTEREXAMPLES]:
        cell = view.grid.cells[mutant][prop]
        page.gap()
        page.say(cell_title(cell.mutant, cell), style="bold")
        write_cell(page, view, cell, indent=2, most=12)
    page.gap()
    page.more(len(mutants), _MOST_COUNTEREXAMPLES, "mutant", EVERYTHING)


def _others_of(member: str, groups: Sequence[Sequence[str]]) -> list[str]:
    return [other for group in groups if member in group for other in group if other != member]


def _names(page: Page, title: str, names: Sequence[str]) -> None:
    if names:
        page.say(f"{title} ({len(names):,}): {wording.some(names, _MOST_NAMES)}")
