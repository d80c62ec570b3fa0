"""The gate of a pull request: quiet where nothing got worse, and failing where a kill is lost."""

import pytest

pytestmark = pytest.mark.slow

SHOP = """
def total(price, count):
    cost = price * count
    return cost + 5 if count > 0 else 0

def label(name):
    return "item " + name
"""
TESTS = """
import pytest

import shop

def test_total():
    assert shop.total(3, 2) == 11

def test_label():
    assert shop.label("a") == "item a"
"""
LABEL = 'def label(name):\n    return "item " + name\n'


@pytest.fixture
def shop(project, git):
    project.write({"shop.py": SHOP, "test_shop.py": TESTS, ".gitignore": "__pycache__\n"})
    git("init", "--initial-branch", "main")
    git("add", ".")
    git("commit", "--message", "Start")
    return project


def make_baseline(project):
    ran = project.run(out="../base")
    assert ran.status == 0, ran
    return ran


def gate(project, *options):
    return project.run("--since", "main", "--baseline", "../base/matrix.json", *options)


def test_formatting_renaming_and_moving_raise_no_alarm(shop):
    before = make_baseline(shop)
    survivor = next(m["id"] for m in before.matrix["mutants"] if m["status"] == "survived")
    assert shop.mutator("accept", survivor, "--reason", "Why.", "--out", "../base").status == 0
    total = SHOP.replace(LABEL, "").replace("cost", "amount").replace("count", "n")
    total = total.replace("amount + 5 if n > 0 else 0", "(amount + 5\n  if n > 0\n  else 0)")
    shop.write({"shop.py": LABEL.replace('"', "'") + total})
    ran = gate(shop)
    assert ran.status == 0, ran
    assert ran.mutant(survivor)["status"] == "accepted"


def test_a_function_that_moves_to_another_file_keeps_its_survivors(shop):
    before = make_baseline(shop)
    survivor = next(m["id"] for m in before.matrix["mutants"] if m["status"] == "survived")
    shop.mutator("accept", survivor, "--reason", "Why.", "--out", "../base")
    shop.write({"shop.py": f"from sums import total\n{LABEL}", "sums.py": SHOP.replace(LABEL, "")})
    ran = gate(shop)
    assert ran.status == 0, ran
    assert ran.mutant(survivor.replace("shop.", "sums."))["status"] == "accepted"


def test_a_new_survivor_still_fails(shop):
    make_baseline(shop)
    shop.write({"shop.py": SHOP.replace("    cost =", "    count = min(count, 99)\n    cost =")})
    ran = gate(shop, "--format", "markdown")
    assert ran.status == 1, ran
    (page,) = (shop.root / "mutator-report").glob("*.md")
    assert "New survivors since the baseline" in page.read_text().partition("%")[0]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("def test_total", "@pytest.mark.skip\ndef test_total"),
        ("shop.total(3, 2) == 11", "True"),
        ("test_total():\n    assert shop.total(3, 2) == 11", "test_other():\n    shop.label('')"),
    ],
    ids=["skipped", "emptied", "swapped"],
)
def test_a_test_that_is_switched_off_fails_the_gate(shop, old, new):
    make_baseline(shop)
    shop.write({"test_shop.py": TESTS.replace(old, new)})
    assert gate(shop).status == 1
    alone = shop.run("--since", "main", "--fail-under", "50")
    assert "total" in {mutant["function"] for mutant in alone.matrix["mutants"]}
    assert alone.status == 1, alone


def test_an_edit_inside_a_submodule_counts(shop, git):
    shop.write({"../library/sums.py": "def double(n):\n    return n * 2\n"})
    for arguments in (["init"], ["add", "."], ["commit", "--message", "Start"]):
        git("-C", "../library", *arguments)
    git("-c", "protocol.file.allow=always", "submodule", "add", str(shop.root.parent / "library"))
    test = "from library import sums\ndef test_double():\n    assert sums.double(3) == 6\n"
    shop.write({"test_sums.py": test, "pyproject.toml": '[tool.mutator]\nsource = ["library"]'})
    git("add", ".")
    git("commit", "--message", "Add the library")
    make_baseline(shop)
    shop.write({"library/sums.py": "def double(n):\n    return min(n, 99) * 2\n"})
    assert gate(shop).status == 1
    git("-C", "library", "commit", "--all", "--message", "Cap it")
    git("switch", "--create", "topic")
    git("commit", "--all", "--message", "Take the cap")
    assert gate(shop).status == 1


CLAMP = "    if x < low:\n        x = low\n"
GUARD = "    if age < limit:\n        return 0\n"
ALIKE = "def f(x, low, age, limit):\n{}    return x\n"
TEST_ALIKE = """
from shop import f
def test_f():
    assert [f(1, 2, 5, 3), f(3, 2, 5, 3)] == [2, 3]
    assert f(3, 2, 1, 3) == (0 if 0 in f.__code__.co_consts else 3)
"""


def test_an_old_survivor_does_not_excuse_a_new_one_that_reads_alike(shop, git):
    shop.write({"shop.py": ALIKE.format(CLAMP), "test_shop.py": TEST_ALIKE})
    git("commit", "--all", "--message", "Clamp")
    make_baseline(shop)
    shop.write({"shop.py": ALIKE.format(GUARD + CLAMP)})
    ran = gate(shop, "--mutant", "*:compare-*")
    assert ran.status == 1, ran
    assert "at shop.py:2" in ran.err


def test_an_accepted_mutant_does_not_pass_to_one_that_reads_alike(shop):
    def tie():
        ran = shop.run("--mutant", "*:compare-*")
        return next(m for m in ran.matrix["mutants"] if m["status"] != "killed")

    shop.write({"shop.py": ALIKE.format(CLAMP + GUARD), "test_shop.py": TEST_ALIKE})
    shop.mutator("accept", tie()["id"], "--reason", "A tie.")
    shop.write({"shop.py": ALIKE.format(CLAMP + GUARD).replace("low", "floor")})
    assert tie()["status"] == "accepted"
    shop.write({"shop.py": ALIKE.format("    x = max(x, low)\n" + GUARD)})
    other = tie()
    assert other["status"] == "survived"
    shop.mutator("accept", other["id"], "--reason", "Any age will do.")
    assert tie()["status"] == "accepted"


def test_what_a_file_of_tests_does_at_import_can_lose_the_kills_of_another(shop, git):
    tests = TESTS.replace("assert shop.total", "assert hasattr(pytest, 'fast') or shop.total")
    other = "import pytest\ndef test_other(): pass\n"
    shop.write({"test_shop.py": tests, "test_other.py": other})
    git("add", ".")
    git("commit", "--message", "Add a switch")
    make_baseline(shop)
    shop.write({"test_other.py": f"{other}pytest.fast = True\n"})
    assert gate(shop).status == 1


def test_a_type_hint_on_a_variable_raises_no_alarm(shop, git):
    shop.write({"shop.py": SHOP.replace("price * count", "min(price, 99) * count")})
    git("commit", "--all", "--message", "Cap")
    make_baseline(shop)
    shop.write({"shop.py": (shop.root / "shop.py").read_text().replace("cost =", "cost: int =")})
    assert gate(shop).status == 0


def test_other_requirements_put_every_kill_in_doubt(shop):
    before = make_baseline(shop)
    shop.write({"requirements.txt": "pytest\n"})
    killed = [m["id"] for m in before.matrix["mutants"] if m["status"] == "killed"]
    assert [mutant["id"] for mutant in gate(shop).matrix["mutants"]] == killed
