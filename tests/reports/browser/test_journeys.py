"""Each reader's work from start to finish, on the reports of real runs."""

import re
import shlex

import pytest

from tests.conftest import Project
from tests.reports.browser.drivers import Chromium, launched_chromium, launched_firefox
from tests.reports.browser.reader import Reader

pytestmark = pytest.mark.ci

SIZES = {"projector": (1280, 720), "phone": (390, 844), "sideways": (844, 390)}
ROWS = "#grid [role=rowheader] .name"

SHOP = {
    "pyproject.toml": '[project]\nname = "corner-shop"\n[tool.mutator]\nsource = ["shop"]\n',
    "shop/__init__.py": "",
    "shop/stock.py": """\
        SHELVES = 4


        def is_low(count: int) -> bool:
            return count < 3
        """,
    "shop/prices.py": """\
        def total(price: int, count: int) -> int:
            return price * count


        def shipping(weight: int) -> int:
            if weight > 10:
                return 7
            return 3
        """,
    "test_shop.py": """\
        from shop.prices import shipping, total
        from shop.stock import is_low


        def test_total():
            assert total(3, 4) == 12


        def test_total_is_positive():
            assert total(3, 4) > 0


        def test_shipping_costs_something():
            assert shipping(1) > 0 and shipping(50) > 0


        def test_low_stock():
            assert is_low(2) and not is_low(3)


        def test_only_calls():
            total(1, 1)
        """,
}


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    """The addresses of the demo's report and of a small project's."""
    shop = Project(tmp_path_factory.mktemp("shop")).write(SHOP)
    lesson = Project(tmp_path_factory.mktemp("lesson"))
    for ran in (shop.run("--explain"), lesson.mutator("demo", ".")):
        assert ran.status == 0, ran
    return [(each.root / "mutator-report/report.html").as_uri() for each in (lesson, shop)]


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def driver(request, tmp_path_factory):
    if request.param == "chromium":
        with launched_chromium() as browser:
            yield Chromium(browser)
    else:
        with launched_firefox(tmp_path_factory.mktemp("profile")) as firefox:
            yield firefox


@pytest.fixture(params=["mouse", "keyboard"])
def reader(request, driver):
    driver.errors.clear()
    yield Reader(driver, by_mouse=request.param == "mouse")
    assert driver.errors == []


def assert_nothing_is_wider_than_the_screen(reader):
    overflowing = "all.filter((node) => node.scrollWidth > node.clientWidth).map(({id}) => id)"
    assert reader.ask("html, .prose, #listing, #panel", overflowing) == []


def hidden_cells(reader):
    return len(reader.texts("#grid tbody .hidden"))


@pytest.mark.parametrize("size", SIZES)
def test_a_class_reads_the_matrix_and_plays_a_counterexample(reader, reports, size):
    reader.driver.open(reports[0], *SIZES[size])
    assert re.search("column is a mutant.*row is a property.*open any cell", reader.text("#guide"))
    assert reader.texts(".axis b") == ["Mutants", "Properties"]
    assert reader.sees_whole(".axis b, #guide > p:first-of-type, #cell_6_5")
    names = [name.replace("\n", "") for name in reader.texts(ROWS)]
    assert names[1] == "test_invariant[snake-in-bounds]"
    assert len(set(names)) == len(names)
    assert reader.texts(".totals .count") == ["2", "3", "2", "3", "1", "2"]

    before = reader.position("#cell_1_1")
    reader.open_cell(1, 1)
    assert reader.text("#panel h2") == "test_invariant[snake-in-bounds] on no-walls"
    assert reader.position("#cell_1_1") == before
    assert reader.has_focus("#panel")
    assert "actions = [TICK] * 10" in reader.text("#panel")
    assert [board.count(">") for board in reader.texts("#panel .sides pre")] == [1, 1]
    assert reader.ask(".sides pre", "all.every((pre) => pre.scrollWidth <= pre.clientWidth)")
    assert reader.sees_whole("#panel .sides mark:nth-of-type(-n + 3)")
    assert_nothing_is_wider_than_the_screen(reader)

    reader.use("[aria-label='Previous step']") if reader.by_mouse else reader.press("ArrowLeft")
    assert reader.text(".remark") == "Step 9 of 10. They will part at step 10."
    reader.use("#panel button", "Enlarge")
    assert reader.text("#enlarged .remark").startswith("Step 9 of 10.")
    reader.use("#enlarged .close") if reader.by_mouse else reader.press("Escape")
    assert not reader.texts("#enlarged")
    reader.close_details()
    assert reader.has_focus("#grid")

    reader.open_cell(6, 0)
    original, mutant = reader.texts("#panel .sides pre")
    assert ("O O ^" in original, "O O <" in mutant) == (True, True)
    reader.close_details()

    reader.type_in("[name=properties]", "turn")
    assert reader.text("#cell_0_-1 .name").endswith("[turn-not-reversed]")
    assert len(reader.texts(ROWS)) == 2


@pytest.mark.parametrize("size", SIZES)
def test_a_class_takes_the_quiz(reader, reports, size):
    reader.driver.open(reports[0], *SIZES[size])
    reader.open_cell(1, 1)
    switches = reader.position(".switches")
    for switch in ("#quiz", "#projector", "#dark"):
        reader.use(switch)
        assert reader.position(".switches") == switches
    unopened = hidden_cells(reader)
    assert unopened == len(reader.texts("#grid tbody [role=gridcell]"))

    reader.open_cell(1, 1, times=2)
    assert "Killed" in reader.text("#panel .reason")
    assert hidden_cells(reader) == unopened - 1
    reader.close_details()

    reader.open_cell(-1, 2)
    assert "It is caught by 2 properties." in reader.text("#panel")
    reader.use("#panel button", "Reveal its column")
    reader.close_details()
    assert reader.texts(".totals .sign") == ["?", "?", "2", "?", "?", "?"]
    assert len(reader.texts("#grid tbody .killed")) == 3

    reader.use("#reset")
    assert hidden_cells(reader) == unopened
    for _ in range(5):  # to before the quiz began
        reader.go_back()
        assert hidden_cells(reader) == unopened
        assert not re.search("check failed|caught by", " ".join(reader.texts("#panel")))

    reader.type_in("[name=properties]", "law")
    reader.open_cell(0, -1)
    assert "def test_replay_law" in reader.text("#panel")
    everything = reader.text("body") + reader.driver.run("location.hash")
    assert not re.search("weak|looks deep|never failed", everything)

    reader.driver.reload()
    assert reader.ask(".switches input", "all.map((box) => box.checked)") == [True] * 3
    reader.close_details()
    assert hidden_cells(reader) == 6
    reader.use("#quiz")
    assert reader.position(".switches") == switches
    assert len(reader.texts("#grid tbody .passed")) == 6


@pytest.mark.parametrize("size", SIZES)
def test_a_maintainer_finds_what_to_fix_first(reader, reports, size):
    reader.driver.open(reports[1], *SIZES[size])
    assert reader.driver.run("document.title") == "corner-shop · Mutator"
    assert reader.sees_whole(".score strong")
    assert reader.texts("#worst-functions .name") == ["shipping", "<module>"]
    assert reader.texts("#worst-files .name") == ["shop/prices.py", "shop/stock.py"]
    assert_nothing_is_wider_than_the_screen(reader)

    reader.use("#worst-functions a", "shipping")
    assert reader.texts("#work-list :is(h3, h4) .name") == ["shop/prices.py", "shipping"]
    reader.choose("[name=why]", "Untried")
    card = "#work-list .card:first-of-type"
    assert "def shipping(weight: int) -> int:" in reader.text(f"{card} .diff")
    assert reader.texts(f"{card} .diff mark")
    assert re.search(r"Untried.*Call shipping\(1[01]\) Original returned", reader.text(card))
    assert_nothing_is_wider_than_the_screen(reader)
    mutant = reader.text(f"{card} h5 .name")
    reader.use(f"{card} [aria-label='Copy mutator retest']")
    reader.wait_until(lambda: "Copied" in reader.text(card))
    assert shlex.split(reader.paste_in("#survivors [name=text]")) == ["mutator", "retest", mutant]

    reader.use(f"{card} .place")
    assert "if weight > 10:" in reader.text("#listing > .code-line.current")
    assert reader.sees_whole(".written.current")
    assert "survived" in reader.text("#source-legend")
    assert_nothing_is_wider_than_the_screen(reader)
    for _ in range(10):
        reader.use("#next-survivor")
        if "SHELVES" in reader.text(".written.current"):
            break
    reader.driver.reload()
    assert reader.ask("#source [name=file]", "node.value") == "shop/stock.py"
    assert "ran at import" in reader.text(".written.current")


@pytest.mark.parametrize("size", SIZES)
def test_a_maintainer_finds_the_tests_that_add_nothing(reader, reports, size):
    reader.driver.open(reports[1], *SIZES[size])
    reader.use("nav a", "Properties")
    reader.choose("#properties [name=order]", "Worst first")
    assert reader.texts("#ranking .name")[0] == "test_only_calls"
    reader.type_in("#properties [name=text]", "total")
    assert reader.texts("#ranking .name") == ["test_total_is_positive", "test_total"]
    assert_nothing_is_wider_than_the_screen(reader)

    reader.use("#ranking a", "test_total_is_positive")
    assert "Guards total" in reader.text("#panel")
    assert "<module>" not in reader.text("#panel dl")
    assert reader.text("#ranking .is-open .name") == "test_total_is_positive"
    reader.close_details()
    assert reader.has_focus("#ranking tr:first-child a")

    reader.use("nav a", "Suite")
    assert re.findall(r"(test_\w+) catches.*? covered by (\w+)", reader.text("#outside"))[0] == (
        "test_total_is_positive",
        "test_total",
    )
    assert "test_only_calls" in reader.text("#outside")
    assert "A dominator is" in reader.text("#suite")
    assert_nothing_is_wider_than_the_screen(reader)
    reader.go_back()
    assert reader.texts("#ranking .name") == ["test_total_is_positive", "test_total"]
