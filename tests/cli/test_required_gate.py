"""The gate of a pull request: quiet where nothing got worse, and failing where a kill is lost."""

import pytest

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
