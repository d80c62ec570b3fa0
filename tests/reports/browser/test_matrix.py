"""The matrix, its details and the quiz, in headless Chromium."""

import re

import pytest
from mutator.reports.html.text import fragment

from mutator.analysis.verdicts import conclude
from mutator.matrix import Matrix, Odds
from tests.reports.test_html_samples import large, mutant, prop, small

pytestmark = pytest.mark.ci

KILL = fragment(mutant="triple", property="test_sums.py::test_sum")
ROW_NAMES = "#grid [role=rowheader] .name"
COLUMN_NAMES = "#grid [role=columnheader]"


def outcomes(page):
    return page.eval_on_selector_all(
        "#grid tbody [role=row]",
        "rows => rows.map(row => [...row.querySelectorAll('td a')].map(cell => cell.ariaLabel))",
    )


def arrange(page, choices):
    if page.locator("#arrangement").is_hidden():
        page.get_by_text("Sort and group").click()
    for label, value in choices.items():
        page.get_by_label(label, exact=True).select_option(value)


def named(ids):
    mutants = tuple(mutant(each, 2, "0", passed=(0,)) for each in ids)
    return Matrix(properties=(prop("test_one"),), mutants=mutants, cells=())


def style(locator, name):
    return locator.evaluate("(node, name) => getComputedStyle(node)[name]", name)


def test_the_matrix_shows_each_outcome_by_a_sign_of_its_own(visit):
    page = visit(small())
    assert outcomes(page) == [
        ["passed", "passed", "timed out", "not reached"],
        ["killed", "passed", "crashed", "not reached"],
        ["killed", "not reached", "not reached", "not reached"],
    ]
    assert len(set(page.locator("tbody [role=gridcell]").all_inner_texts())) == 5


def test_a_cell_opens_with_all_its_evidence(visit, expect):
    page = visit(small())
    page.click("#cell_1_0")
    for evidence in (
        "return x * 3",
        "def test_sum(x)",
        "assert 3 == 2",
        "x = 1",
        "x = 8731",
        "50 of 100 fresh examples",
        "mutator replay triple test_sums.py::test_sum",
    ):
        expect(page.locator("#panel")).to_contain_text(evidence)
    expect(page.locator("#panel .added mark")).to_have_text("3")


def test_a_cell_has_its_own_link_and_back_closes_it(visit, expect):
    page = visit(small())
    page.click("#cell_1_2")
    other = visit(small(), "#" + page.url.partition("#")[2])
    expect(other.locator("#panel h2")).to_have_text("test_sum on divide")
    page.go_back()
    expect(page.locator("#panel")).to_be_hidden()


def test_a_link_to_nothing_opens_the_plain_matrix(visit, expect):
    page = visit(small(), "#view=constructor&mutant=%E0%A4%A&property=__proto__")
    expect(page.locator("#grid")).to_be_visible()
    expect(page.locator("#panel")).to_be_hidden()


def test_a_picture_opens_where_the_two_part_and_steps_back(visit, expect):
    page = visit(small(), KILL)
    expect(page.locator(".remark")).to_have_text("Step 2 of 2. This is where they part.")
    expect(page.locator(".sides mark")).to_have_text(["2", "3"])
    page.get_by_label("Previous step").click()
    expect(page.locator(".sides pre")).to_have_text(["x is 1", "x is 1"])
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".remark")).to_have_text("Step 0 of 2. They will part at step 2.")


def test_a_picture_shows_where_a_crash_cut_it_short(visit, expect):
    page = visit(small(), fragment(mutant="divide", property="test_sums.py::test_sum"))
    expect(page.locator(".sides figure").last).to_contain_text("It never got this far.")


def test_filtering(visit, expect):
    page = visit(small())
    page.get_by_label("Filter properties").fill("EVEN")
    page.get_by_label("Filter mutants").fill("double")
    assert outcomes(page) == [["killed", "not reached"]]
    page.get_by_label("Filter properties").fill("")
    page.get_by_label("Filter mutants").fill("triple")
    arrange(page, {"Properties to show": "catching"})
    expect(page.locator(ROW_NAMES)).to_have_text(["test_sum", "test_even"])
    arrange(page, {"Mutants to show": "survivors"})
    expect(page.locator("#grid")).to_have_text("There is nothing to show.")


def test_sorting(visit, expect):
    page = visit(small())
    arrange(page, {"Order of properties": "rank"})
    arrange(page, {"Order of mutants": "name"})
    expect(page.locator(ROW_NAMES)).to_have_text(["test_sum", "test_even", "test_runs"])
    expect(page.locator(COLUMN_NAMES)).to_have_text(["abs", "divide", "identity", "triple"])


def test_kills_are_counted_among_the_mutants_that_are_shown(visit, expect):
    page = visit(small())
    arrange(page, {"Order of properties": "rank"})
    page.get_by_label("Filter mutants").fill("negate")
    expect(page.locator(ROW_NAMES)).to_have_text(["test_sum", "test_runs", "test_even"])
    expect(page.locator("#grid tbody .tally")).to_have_text(["0", "0", "0"])


def test_function_totals_open_into_mutants_grouped_by_function(visit, expect):
    page = visit(small())
    arrange(page, {"Grouping": "totals"})
    assert outcomes(page)[1] == [
        "killed 1 of the 2 that it reached",
        "killed 0 of the 1 that it reached",
    ]
    page.click("#cell_1_1")
    expect(page.locator(".band")).to_have_text(["double", "negate"])
    expect(page.locator(COLUMN_NAMES)).to_have_text(["triple", "divide", "identity", "abs"])


def test_the_quiz_hides_every_result_until_it_is_opened(visit, expect):
    page = visit(small())
    arrange(page, {"Order of properties": "rank"})
    page.get_by_label("Quiz").check()
    expect(page.locator("[role=gridcell]")).to_have_text(["?"] * 16)
    expect(page.locator(ROW_NAMES).first).to_have_text("test_runs")
    assert not re.search("of 4 caught|Survivors 2|only crashes", page.inner_text("body"))

    page.click("#cell_1_0")
    expect(page.locator("#grid .killed")).to_have_count(1)
    page.locator(COLUMN_NAMES).get_by_text("divide").click()
    expect(page.locator("#panel")).to_contain_text("x / 0")
    assert not re.search("killed|crashed", page.inner_text("#panel"), re.IGNORECASE)
    page.get_by_text("Reveal its column").click()
    assert [row[2] for row in outcomes(page)] == ["timed out", "crashed", "not reached"]
    assert outcomes(page)[2][0] == "hidden"


def test_a_link_can_open_straight_into_the_quiz(visit):
    page = visit(small(), f"{KILL}&quiz=on&view=survivors&rows=rank&kind=caught")
    assert outcomes(page) == [["hidden"] * 4] * 3
    assert "killed" not in page.inner_text("#panel").lower()
    page.get_by_text("Reveal this cell").click()
    assert outcomes(page)[1][0] == "killed"
    page.get_by_text("Reveal all").click()
    assert outcomes(page) == outcomes(visit(small()))


def test_a_property_opens_with_its_verdict_unless_the_run_stopped_at_first_kills(visit, expect):
    link = fragment(property="test_sums.py::test_runs")
    expect(visit(small(), link).locator("#panel")).to_contain_text("It never failed a check")
    page = visit(small(first_kill=True), link)
    expect(page.locator("#panel")).to_contain_text("def test_runs")
    assert not re.search("never failed|only crashes|kills", page.inner_text("#workspace"))


def test_it_follows_the_systems_theme_until_told_otherwise(visit):
    page = visit(small())
    light = style(page.locator("html"), "backgroundColor")
    page.emulate_media(color_scheme="dark")
    page.reload()
    assert style(page.locator("html"), "backgroundColor") != light
    page.get_by_label("Dark").uncheck()
    assert style(page.locator("html"), "backgroundColor") == light


def test_the_projector_switch_enlarges_the_cells(visit):
    page = visit(small())
    before = page.locator("#cell_0_0").bounding_box()
    page.get_by_label("Projector").check()
    assert page.locator("#cell_0_0").bounding_box()["height"] > 1.2 * before["height"]


def test_an_empty_matrix_opens(visit, expect):
    page = visit(Matrix(properties=(), mutants=(), cells=()))
    page.locator("#grid").press("Enter")
    expect(page.locator("#grid")).to_have_text("There is nothing to show.")


def test_a_huge_matrix_builds_only_what_is_near_and_keeps_its_headers_in_sight(visit, expect):
    page = visit(large(), "#view=matrix")
    page.locator("#grid").press("Control+End")
    last = page.locator("#cell_499_4999")
    expect(last).to_be_in_viewport()
    expect(last.locator("a")).to_have_attribute("aria-label", "killed")
    expect(page.locator("#cell_499_-1")).to_be_in_viewport()
    expect(page.locator("#cell_-1_4999")).to_be_in_viewport()
    assert page.locator("[role=gridcell]").count() < 4000

    page.goto(
        page.url.partition("#")[0] + fragment(mutant="m2750", property="test_sums.py::test_250")
    )
    expect(page.locator("#cell_250_2750.cursor")).to_be_in_viewport()
    page.locator("#grid").hover()
    page.mouse.wheel(-1_000_000, -1_000_000)
    expect(page.locator("#cell_0_0")).to_be_in_viewport()


def test_the_whole_of_a_slanted_heading_takes_a_click(visit):
    page = visit(named(["first-long-heading", "second-long-heading", "third-long-heading"]))
    hits = page.eval_on_selector_all(
        f"{COLUMN_NAMES} a",
        """links => links.map((link) => [...link.textContent].every((_, at) => {
          const letter = new Range();
          letter.setStart(link.firstChild, at);
          letter.setEnd(link.firstChild, at + 1);
          const {x, y, width, height} = letter.getBoundingClientRect();
          return document.elementFromPoint(x + width / 2, y + height / 2) === link;
        }))""",
    )
    assert hits == [True] * 3


def test_the_highlight_stays_on_the_cell_that_the_details_describe(visit, expect):
    page = visit(small(), KILL)
    arrange(page, {"Order of properties": "rank", "Order of mutants": "name"})
    expect(page.locator("#grid .open")).to_have_id("cell_0_3")
    expect(page.locator("#grid .in-line")).to_have_text(["triple", re.compile("test_sum")])
    page.get_by_label("Filter properties").fill("even")
    expect(page.locator("#grid :is(.open, .in-line)")).to_have_count(0)
    page.reload()
    expect(page.locator(ROW_NAMES)).to_have_text(["test_even"])


@pytest.mark.parametrize(
    ("typed", "found"),
    [("turn", ["next_turn", "leftTurn"]), ("ret", ["early-return"]), ("_tu next", ["next_turn"])],
)
def test_a_filter_matches_the_starts_of_words(visit, expect, typed, found):
    page = visit(named(["next_turn", "early-return", "leftTurn"]))
    page.get_by_label("Filter mutants").fill(typed)
    expect(page.locator(COLUMN_NAMES)).to_have_text(found)


def test_names_that_differ_only_in_the_middle_are_cut_apart(visit):
    names = [f"test_{'same_' * 12}{part}{'_end' * 12}" for part in ("one", "two", "too")]
    matrix = Matrix(properties=tuple(map(prop, names)), mutants=small().mutants[3:], cells=())
    page = visit(matrix, size=(390, 844))
    shown = [name.replace("\n", "") for name in page.locator(ROW_NAMES).all_inner_texts()]
    assert [re.search("one|two|too", name)[0] for name in shown] == ["one", "two", "too"]
    is_cut = "names => names.some((name) => name.scrollWidth > name.clientWidth)"
    assert not page.eval_on_selector_all(ROW_NAMES, is_cut)


def test_opening_a_cell_of_a_wide_matrix_neither_moves_nor_covers_it(visit, expect):
    page = visit(large(200, 40), "#view=matrix")
    for cell in ("#cell_3_30", "#cell_3_2"):
        before = page.locator(cell).bounding_box()
        page.dblclick(cell)
        expect(page.locator("#panel h2")).to_have_text(f"test_3 on m{cell.split('_')[-1]}")
        assert page.locator(cell).bounding_box() == before
        page.click(cell, trial=True, timeout=5000)
        page.keyboard.press("Escape")


def test_a_pass_tells_of_luck_of_imports_and_of_proofs(visit, expect):
    mutants = (
        mutant("rare", 2, "0", passed=(0, 1), passed_odds={0: Odds(1000, 5), 1: Odds(1000, 0)}),
        mutant("table", 2, "1", passed=(0, 1), at_import=True, run_by=(1,)),
    )
    properties = (prop("test_some"), prop("test_all", exhaustive=True))
    page = visit(conclude(Matrix(properties=properties, mutants=mutants, cells=())))
    assert outcomes(page) == [["passed by luck", "ran at import"], ["passed", "passed"]]
    for cell, evidence in {
        "0_0": "5 of 1,000 fresh examples caught it",
        "1_0": "0 of 1,000 fresh examples caught it",
        "0_1": "ran at import, not in this property",
        "1_1": "a pass is a proof for those inputs",
    }.items():
        page.click(f"#cell_{cell}")
        expect(page.locator("#panel")).to_contain_text(evidence)


def test_a_picture_too_wide_for_a_phone_opens_at_the_difference(visit, expect):
    wide = {"two": "." * 200 + "2" + "." * 200, "three": "." * 200 + "3" + "." * 200}
    page = visit(small(drawings=small().drawings | wide), KILL, size=(390, 844))
    for mark in page.locator(".sides mark").all():
        expect(mark).to_be_in_viewport()
    expect(page.locator(".sides mark")).to_have_text(["2", "3"])
