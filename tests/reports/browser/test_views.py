"""The work list, the properties, the source and printing, in headless Chromium."""

import shlex
import subprocess
from pathlib import Path

import pytest
from msgspec.structs import replace
from mutator.reports.html.text import fragment

from mutator.analysis.score import survivors
from mutator.analysis.verdicts import conclude
from mutator.matrix import Break, Challenge, Explanation, Matrix, Witness, load
from tests.reports.samples import SAMPLES
from tests.reports.test_html_samples import AWKWARD, SOURCE, awkward, large, mutant, prop, small

pytestmark = pytest.mark.ci

VIEWS = ("overview", "survivors", "matrix", "properties", "suite", "source")


def surviving(*mutants, sources=None):
    mutants = tuple(replace(each, passed=(0,)) for each in mutants)
    sources = sources or {"sums.py": SOURCE}
    return conclude(
        Matrix(properties=(prop("test_one"),), mutants=mutants, cells=(), sources=sources)
    )


def as_on_paper(page):
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    return page


@pytest.mark.parametrize("sample", SAMPLES)
def test_every_view_of_every_kind_of_run_opens_and_prints(visit, expect, sample):
    page = visit(SAMPLES[sample])
    for view in VIEWS:
        page.click(f"nav [data-view={view}]")
        expect(page.locator("main > section:visible")).to_have_id(view)
        page.evaluate("['before', 'after'].map((when) => dispatchEvent(new Event(when + 'print')))")
    page.evaluate(
        """() => { for (const {key} of JSON.parse(data.textContent).mutants.slice(0, 13)) {
          location.hash = new URLSearchParams({view: "source", mutant: key});
          dispatchEvent(new Event("hashchange"));
        } }"""
    )
    assert page.locator("#panel").is_visible() == bool(SAMPLES[sample].mutants)


def test_a_matrix_of_the_first_format_opens_whole(visit, expect):
    matrix = load(Path(__file__).parents[2] / "cli/released/baseline.json")
    assert matrix.format == 1
    page = visit(matrix, "#view=survivors")
    expect(page.locator("#work-list .card")).to_have_count(len(survivors(matrix)))
    page.click("nav [data-view=matrix]")
    expect(page.locator("#grid tbody .sign.killed").first).to_be_visible()
    expect(page.locator("[role=columnheader]")).to_have_count(len(matrix.mutants))


def test_the_work_list_is_grouped_and_filtered(visit, expect):
    far = mutant("far", 2, "x * 9", file="a.py")
    page = visit(
        surviving(far, mutant("one", 2, "x"), mutant("two", 6, "0"), mutant("six", 6, "6"))
    )
    page.get_by_role("link", name="Survivors").click()
    names = page.locator("#work-list .name")
    worst_first = ["sums.py", "negate", "two", "six", "sums.py::double", "one"]
    expect(names).to_have_text([*worst_first, "a.py", "a.py::double", "far"])
    expect(page.locator(".function code")).to_have_text("mutator retest two six")
    page.get_by_label("Order of survivors").select_option("line")
    expect(names.first).to_have_text("a.py")
    page.get_by_label("Filter survivors").fill("* 9")
    expect(page.locator("#work-shown")).to_have_text("Showing 1 of 4 survivors.")
    page.locator("#survivors .clear").click()
    expect(page.locator("#work-list .card")).to_have_count(4)


def test_a_long_work_list_grows_as_it_is_read_and_prints_whole(visit, expect):
    page = visit(surviving(*(mutant(f"m{n}", 2, str(n)) for n in range(300))), "#view=survivors")
    cards = page.locator("#work-list .card")
    first = cards.count()
    assert first < 100
    cards.last.scroll_into_view_if_needed()
    expect(cards.nth(first + 10)).to_be_attached()
    expect(as_on_paper(page).locator("#work-list .card:visible")).to_have_count(300)


def test_long_results_show_where_they_differ_and_can_be_read_whole(visit, expect):
    original, changed = (f"returned {[*range(300), middle, *range(300)]}" for middle in (777, 888))
    explanation = Explanation(witness=Witness(call="f()", original=original, mutant=changed))
    page = visit(surviving(mutant("m", 2, "0", why="untried", explanation=explanation)))
    page.get_by_role("link", name="Survivors").click()
    expect(page.locator("#work-list dd mark:visible")).to_have_text(["777", "888"])
    assert len(page.inner_text("#work-list .card")) < len(original)
    page.locator("#work-list").get_by_text("These values in full").click()
    assert original in page.inner_text("#work-list .card")


@pytest.mark.parametrize("name", ['a b\'; echo "$(c)" `d` *', "-o", "tab\there"])
def test_a_shell_reads_the_commands_as_they_were_meant(visit, name):
    page = visit(surviving(mutant(name, 2, "0")), "#view=survivors")
    commands = page.locator("#work-list .command code").all_text_contents()
    script = "\n".join(['mutator() { printf "%s|" "$@"; echo; }', *commands])
    ran = subprocess.run(["bash", "-c", script], capture_output=True, text=True, check=True)
    subject = ["--", name] if name.startswith("-") else [name]
    assert [line.split("|")[:-1] for line in ran.stdout.splitlines()] == [
        ["explain", *subject],
        ["retest", *subject],
        ["accept", "--reason", "WHY IT IS EQUIVALENT", *subject],
    ]


def test_the_commands_of_a_real_survivor_run(visit, project):
    test = "from sums import double\n\ndef test_zero():\n    assert double(0) == 0\n"
    project.write({"sums.py": SOURCE, "test_sums.py": test})
    project.name_mutants("sums.py", triple=("x * 2", "x * 3")).run_named()
    page = visit(load(project.root / "mutator-report/matrix.json"), "#view=survivors")
    for command in page.locator("#work-list .command code").all_text_contents():
        ran = project.mutator(*shlex.split(command)[1:])
        assert ran.status == 0, ran
    assert project.run_named().mutant("triple")["status"] == "accepted"


def test_the_properties_sort_by_a_heading_and_filter_by_verdict(visit, expect):
    page = visit(small(), "#view=properties")
    names = page.locator("#ranking .name")
    page.get_by_role("button", name="Timeouts").click()
    expect(names.first).to_have_text("test_runs")
    page.get_by_role("button", name="Timeouts").click()
    expect(names.last).to_have_text("test_runs")
    expect(page.locator("[aria-sort=ascending]")).to_have_text("Timeouts")
    page.get_by_label("Kind of property").select_option("can_fail")
    expect(names).to_have_text(["test_sum", "test_even"])


def test_a_clicked_property_stays_where_it_was(visit, expect):
    page = visit(large(400, 400), "#view=properties")
    link = page.locator("#ranking").get_by_text("test_250", exact=True)
    link.hover()
    before = link.bounding_box()["y"]
    link.click()
    expect(page.locator("#ranking .is-open")).to_contain_text("test_250")
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    assert link.bounding_box()["y"] == pytest.approx(before, abs=2)
    page.reload()
    expect(link).to_be_in_viewport()


def test_the_rest_of_a_long_list_can_be_opened(visit, expect):
    page = visit(large(4, 60), fragment(mutant="m0"))
    last = page.locator("#panel").get_by_text("test_59")
    expect(last).to_be_hidden()
    page.locator("#panel").get_by_text("47 more").click()
    last.click()
    expect(page.locator("#panel h2")).to_have_text("test_59 on m0")


def test_a_challenge_shows_its_bug(visit, expect):
    found = Break(function="double", diff=mutant("m", 2, "x * 7").diff, counterexample={"x": "5"})
    challenge = Challenge(answer="can_fail", reason="", breaks=(found,), indifferent=("negate",))
    matrix = surviving(mutant("m", 2, "0"))
    page = visit(replace(matrix, properties=(replace(*matrix.properties, challenge=challenge),)))
    page.get_by_role("link", name="Properties").click()
    expect(page.locator("#ranking")).to_contain_text("Challenged: it can fail.")
    page.locator("#ranking a").click()
    expect(page.locator("#panel .added mark")).to_have_text("7")
    for evidence in ("A bug in double", "x = 5", "whatever was done to:negate"):
        expect(page.locator("#panel")).to_contain_text(evidence)


def test_the_source_opens_on_the_worst_file_and_shows_every_line_of_a_mutant(visit, expect):
    diff = (
        "--- a/sums.py\n+++ b/sums.py\n@@ -1,2 +1,3 @@\n-def double(x):\n-    return x * 2\n"
        "+def double(y):\n+    x = y\n+    return x\n"
    )
    long = replace(mutant("long", 1, "", diff=diff), end_line=2)
    page = visit(surviving(long, sources={"__init__.py": "", "sums.py": SOURCE}), "#view=source")
    assert "file=sums.py" in page.url
    page.get_by_text("Next survivor").click()
    expect(page.locator("#listing > .code-line.current .line-number")).to_have_text(["1", "2"])
    added = page.locator("[data-line='2'] + .written .added code")
    expect(added).to_have_text(["def double(y):", "x = y", "return x"])


def test_next_survivor_goes_round_and_takes_the_open_details_along(visit, expect):
    page = visit(small(), fragment(view="source", mutant="triple"))
    for name in ("identity", "abs", "identity"):
        page.get_by_text("Next survivor").click()
        expect(page.locator("#panel h2")).to_have_text(name)
    page.locator("#listing").press("p")
    expect(page.locator("#survivor-place")).to_have_text("2 of 2")
    page.get_by_label("Mutants to write out").select_option("none")
    expect(page.locator(".written .name")).to_have_text(["abs"])


def test_closing_the_details_leaves_the_source_where_it_is(visit, expect):
    lines = SOURCE + "\n" * 200 + "far = 1\n"
    diff = "--- a/sums.py\n+++ b/sums.py\n@@ -207 +207 @@\n-far = 1\n+far = 2\n"
    far = replace(mutant("far", 2, "2", diff=diff), line=207, end_line=207)
    matrix = surviving(mutant("near", 2, "0"), far, sources={"sums.py": lines})
    page = visit(matrix, fragment(view="source", at="near"))
    sign = page.get_by_label("far: survived")
    sign.click()
    page.keyboard.press("Escape")
    expect(sign).to_be_focused()
    expect(sign).to_be_in_viewport()


def test_users_text_stays_text_in_every_view(visit, expect):
    page = visit(awkward())
    page.click("#cell_0_0")
    page.reload()
    shown = AWKWARD.encode("unicode_escape").decode()
    expect(page.locator("#panel h2")).to_have_text(f"{shown} on {shown}")
    expect(page.locator(".sides pre")).to_have_text([shown, f"{shown}!"])
    for view in ("overview", "properties", "suite", "survivors", "source"):
        page.click(f"nav [data-view={view}]")
        page.locator(f"#{view} :is([data-mutant], [data-property])").first.click()
        expect(page.locator("#panel h2")).to_contain_text(shown)
        expect(page.locator("img")).to_have_count(0)
    page.click("nav [data-view=overview]")
    page.locator("#worst-functions a").click()
    expect(page.get_by_label("Function", exact=True)).not_to_have_value("")


def test_paper_gets_every_file_and_every_folded_list(visit, expect):
    page = visit(small(sources={"sums.py": SOURCE, "other.py": "OTHER = 1\n"}), "#view=source")
    printed = as_on_paper(page).inner_text("#source")
    assert (printed.count("def negate(x):"), printed.count("OTHER = 1")) == (1, 1)

    page = visit(large(100, 60), "#view=suite")
    unfolded = page.locator("#suite a:visible")
    on_screen = unfolded.count()
    assert on_screen < as_on_paper(page).locator("#suite a").count() == unfolded.count()
    page.emulate_media(media="screen")
    expect(unfolded).to_have_count(on_screen)


@pytest.mark.parametrize(("mutants", "properties", "cut"), [(90, 60, False), (700, 60, True)])
def test_paper_gets_every_cell_or_is_told_what_was_cut(visit, expect, mutants, properties, cut):
    page = as_on_paper(visit(large(mutants, properties), "#view=matrix"))
    expect(page.locator("#grid")).to_be_hidden()
    printed = page.locator("#matrix .printed")
    assert (printed.locator("tbody [role=gridcell]").count() < mutants * properties) == cut
    assert printed.locator("> p", has_text="of 700 columns are printed").count() == cut
    assert printed.locator("table").first.bounding_box()["width"] <= 700
