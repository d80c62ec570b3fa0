"""After any edit a cached run equals a cold one, and runs no more cells than it must."""

import re
import shutil
import textwrap

import pytest

pytestmark = pytest.mark.slow

SHOP = """
RATE = 2
half = lambda n: 10 // n

def double(n):
    doubled = n * RATE
    return doubled

def fallback():
    return 1

def sign(n):
    if n > 100:
        return fallback()
    return 1

def label(n):
    '''
    >>> label(0)
    'none'
    '''
    return "some" if n else "none"

def share(n):
    n += 1
    n += 0
    return divide(n)

def divide(n):
    return 6 // n
"""

TESTS = """
import os
from pathlib import Path

import dependency
import helper
import shop

def test_double(three):
    assert shop.double(three) > 3

def test_sign():
    assert shop.sign(1) == 1

def test_share():
    assert shop.share(0) == 6 and shop.half(2) == 5

def test_inputs():
    files = [*Path("cases").glob("*.txt"), Path("../outside.json")]
    numbers = [int(file.read_text()) for file in files]
    numbers += [helper.N, dependency.N, int(os.environ.get("SHOP_N", 0))]
    for n in numbers:
        assert shop.label(n) == ("some" if n else "none")
"""

MUTANTS = {
    "plus": ("n * RATE", "n + RATE"),
    "same": ("return doubled", "return n"),
    "strays": ("n > 100", "True"),
    "silent": ('"some" if n else "none"', '"none"'),
    "shorter": ("n += 1\nn += 0", "pass"),
    "by_zero": ("10 // n", "10 // (n - 2)"),
}


class Shop:
    def __init__(self, project):
        self.project = project
        self.arguments = []

    def edit(self, name, old, new):
        path = self.project.root / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new, 1))

    def append(self, name, text):
        with (self.project.root / name).open("a") as file:
            file.write(textwrap.dedent(text))

    def run(self):
        return self.project.run_named(*self.arguments)

    def rerun(self):
        """The cached run, once it is known to equal a cold one."""
        cached = self.run()
        cold = self.project.run(
            "--only", "named", "--jobs", "1", *self.arguments, out="../cold-report"
        )
        shutil.rmtree(self.project.root / "../cold-report")
        assert (cached.status, cached.without_times()) == (cold.status, cold.without_times())
        return cached


def cells_run(ran):
    assert ran.status in (0, 1), ran
    if "Nothing has changed" in ran.err:
        return 0
    counted = re.search(r"Ran (\d+) cells", ran.err)
    return int(counted[1]) if counted else "all"


@pytest.fixture(scope="module")
def saved(module_project, tmp_path_factory):
    """A project that has run once, and a copy to put it back from: the cache knows its path."""
    place = module_project.root
    module_project.root = place / "project"
    module_project.env["PYTHONPATH"] = ":".join(
        filter(None, [str(place / "library"), module_project.env.get("PYTHONPATH")])
    )
    module_project.write(
        {
            "shop.py": SHOP,
            "test_shop.py": TESTS,
            "helper.py": "N = 0\n",
            "conftest.py": "import pytest\n\n@pytest.fixture\ndef three():\n    return 3\n",
            "pytest.ini": "[pytest]\naddopts = --doctest-modules\n",
            "cases/a.txt": "0",
            "README.md": "A shop.",
            "../outside.json": "0",
            "../library/dependency.py": "N = 0\n",
        }
    ).name_mutants("shop.py", 'source = ["shop.py"]', **MUTANTS)
    first = module_project.run_named()
    assert first.mutant("silent")["status"] == first.mutant("strays")["status"] == "survived"
    copy = tmp_path_factory.mktemp("saved") / "copy"
    shutil.copytree(place, copy)
    return copy, dict(module_project.env), first


@pytest.fixture
def shop(module_project, saved):
    place = module_project.root.parent
    shutil.rmtree(place)
    shutil.copytree(saved[0], place)
    module_project.env = dict(saved[1])
    return Shop(module_project)


def test_a_rerun_runs_nothing_even_after_prose_a_baseline_and_an_acceptance(shop, saved):
    assert shop.run().matrix == saved[2].matrix
    shop.edit("README.md", "shop", "store")
    shutil.copy(shop.project.root / "mutator-report/matrix.json", shop.project.root / "old.json")
    shop.project.write({"mutator-accepted.toml": '[[accepted]]\nmutant = "plus"\nreason = "r"'})
    again = shop.run()
    assert "Nothing has changed" in again.err
    assert again.mutant("plus")["status"] == "accepted"


def test_an_edited_body_runs_only_the_cells_that_reach_it(shop):
    shop.edit("shop.py", "    return doubled", "    doubled -= 2\n    return doubled")
    ran = shop.rerun()
    assert ran.outcomes("plus") == {"test_double": "killed"}
    assert cells_run(ran) == 2


def test_locations_follow_their_lines_and_nothing_runs(shop, saved):
    shop.edit("shop.py", "RATE = 2", "# One.\nRATE = 2")
    shop.edit("shop.py", "def divide", "# Two.\n# Three.\ndef divide")
    shop.edit("test_shop.py", "def test_double", "# Four.\ndef test_double")
    ran = shop.rerun()
    for mutant, prop, moved in [
        ("by_zero", "test_share", 1),
        ("shorter", "test_share", 3),
        ("same", "test_double", 1),
    ]:
        before, after = (r.cell(mutant, prop)["location"].split(":") for r in (saved[2], ran))
        assert int(after[1]) == int(before[1]) + moved
    assert cells_run(ran) == 0


def test_a_function_that_only_the_mutant_strays_into_counts(shop):
    shop.edit("shop.py", "def fallback():\n    return 1", "def fallback():\n    return 2")
    ran = shop.rerun()
    assert ran.outcomes("strays") == {"test_sign": "killed"}
    assert cells_run(ran) == 1


def test_an_edited_test_runs_alone(shop):
    shop.edit("test_shop.py", "> 3", "== 6")
    ran = shop.rerun()
    assert ran.outcomes("plus") == {"test_double": "killed"}
    assert cells_run(ran) == 2


def test_new_tests_run_alone_and_a_deleted_one_leaves_no_kill(shop):
    shop.edit("test_shop.py", "def test_double(three):\n    assert shop.double(three) > 3", "")
    shop.append("test_shop.py", "\ndef test_some():\n    assert shop.label(1) == 'some'\n")
    shop.append("test_new.py", "from shop import sign\ndef test_big():\n    assert sign(101)\n")
    ran = shop.rerun()
    assert ran.mutant("same")["status"] == "not_reached"
    assert ran.outcomes("silent")["test_some"] == "killed"
    assert cells_run(ran) == 2


def test_a_test_that_another_calls_counts_for_both(shop):
    shop.append("test_shop.py", "\ndef test_again():\n    test_double(3)\n")
    shop.run()
    shop.edit("test_shop.py", "> 3", "== 6")
    assert shop.run().outcomes("plus") == {"test_double": "killed", "test_again": "killed"}


def test_an_edited_named_mutant_runs_alone(shop):
    shop.edit("mutants.toml", "n + RATE", "n - RATE")
    ran = shop.rerun()
    assert ran.outcomes("plus") == {"test_double": "killed"}
    assert cells_run(ran) == 1


def test_an_edited_constant_runs_the_tests_whose_code_names_it(shop):
    shop.edit("shop.py", "RATE = 2", "RATE = 1.1")
    ran = shop.rerun()
    assert ran.prop("test_double")["unusable"] is None
    assert cells_run(ran) == 2


def test_a_constant_that_is_read_in_a_roundabout_way_counts_for_all(shop):
    shop.append("test_shop.py", "\ndef test_rate():\n    assert getattr(shop, 'RA' + 'TE')\n")
    shop.run()
    shop.edit("shop.py", "RATE = 2", "RATE = 4")
    assert cells_run(shop.run()) == "all"


def test_a_new_docstring_and_a_new_function_run_nothing(shop):
    shop.edit("shop.py", "def sign(n):\n", "def sign(n):\n    '''Always\n    one.'''\n")
    shop.edit("shop.py", "def fallback", "def unused(n=1):\n    return n\n\ndef fallback")
    assert cells_run(shop.rerun()) == 0


def test_a_new_function_counts_where_it_hides_a_builtin(shop):
    shop.edit("mutants.toml", "n + RATE", "abs(n * RATE)")
    assert shop.run().mutant("plus")["status"] == "survived"
    shop.append("shop.py", "\ndef abs(n):\n    return 0\n")
    assert shop.run().mutant("plus")["status"] == "killed"


def test_going_to_other_sources_and_back_runs_nothing(shop):
    assert shop.project.run("--source", "helper.py", "--jobs", 1).status == 0
    shop.edit("shop.py", "RATE = 2", "# One.\nRATE = 2")
    assert cells_run(shop.run()) == 0


def test_an_edited_doctest_counts(shop):
    shop.edit("shop.py", "label(0)\n    'none'", "label(1)\n    'some'")
    assert shop.run().outcomes("silent")["shop.label"] == "killed"


def test_an_edited_conftest_counts(shop):
    shop.edit("conftest.py", "return 3", "return 4")
    assert shop.run().outcomes("same") == {"test_double": "passed"}


@pytest.mark.parametrize(
    "files",
    [
        {"helper.py": "N = 11\n"},
        {"cases/a.txt": "1"},
        {"cases/new.txt": "1"},
        {"../outside.json": "1"},
        {"../library/dependency.py": "N = 11\n"},
    ],
    ids=lambda files: next(iter(files)),
)
def test_a_file_that_a_test_uses_counts(shop, files):
    shop.project.write(files)
    assert shop.run().outcomes("silent")["test_inputs"] == "killed"


def test_a_variable_counts_only_if_a_test_reads_it(shop):
    shop.project.env["SHOP_UNREAD"] = "1"
    assert cells_run(shop.run()) == 0
    shop.project.env["SHOP_N"] = "1"
    assert shop.run().outcomes("silent")["test_inputs"] == "killed"


def test_a_setting_counts(shop):
    shop.edit("pytest.ini", "--doctest-modules", "-k 'not double'")
    assert shop.run().mutant("same")["status"] == "not_reached"


def test_a_newly_installed_distribution_counts(shop):
    shop.project.write({"../library/other-1.0.dist-info/METADATA": "Name: other\nVersion: 1.0\n"})
    assert cells_run(shop.run()) == "all"


def test_a_damaged_cache_is_made_again(shop, saved):
    shop.project.write({"mutator-report/mutator-cache.sqlite": "not a database " * 100})
    assert shop.run().without_times() == saved[2].without_times()


def test_hypothesis_cells_last_until_an_edited_string_changes_their_examples(project):
    source = """
    def shout(s):
        return s.upper()

    def greet(s):
        greeting = "Hello "
        return greeting + s
    """
    tests = """
    from hypothesis import given, strategies as st
    import words

    @given(st.text())
    def test_shout(s):
        assert words.shout(s) == s.upper()

    @given(st.text())
    def test_greet(s):
        assert words.greet(s).endswith(s)
    """
    project.write({"words.py": source, "test_words.py": tests})
    project.name_mutants("words.py", quiet=("s.upper()", "s"), mute=("greeting + s", "greeting"))
    words = Shop(project)
    words.arguments = ["--runs", "30"]
    words.run()
    words.edit("words.py", "    return greeting", "    greeting *= True\n    return greeting")
    assert cells_run(words.run()) == 1
    words.edit("words.py", "Hello", "Howdy")  # Hypothesis draws from the literals of local modules
    assert words.rerun().outcomes("mute") == {"test_greet": "killed"}


def test_a_mutant_that_breaks_collection_follows_its_test_file_and_no_other_function(project):
    library = "def cases():\n    return [1]\ndef other():\n    return 1\n"
    tests = """
        import pytest, lib
        @pytest.mark.parametrize("n", lib.cases())
        def test_case(n): pass
    """
    other = "import lib\ndef test_other(): lib.other()\ndef test_nothing(): pass"
    project.write({"lib.py": library, "test_a.py": tests, "test_b.py": other})
    shop = Shop(project.name_mutants("lib.py", none=("[1]", "None")))
    assert shop.run().outcomes("none")["test_case[1]"] == "crashed"
    shop.edit("lib.py", "return 1", "return 2")
    assert cells_run(shop.rerun()) == 1
    shop.edit("test_a.py", "lib.cases()", "lib.cases() or [1]")
    assert shop.rerun().mutant("none")["status"] == "survived"


# The files, a mutant of lib.py, and then an edit that changes what becomes of it.
FAR_REACHING_EDITS = {
    "a constant that another module looks up": (
        {
            "codes.py": "GONE = 410\ndef gone():\n    return GONE\n",
            "lib.py": "from codes import GONE\ndef good(name):\n    return globals()[name] < 300\n",
            "test_lib.py": "import lib\ndef test_good(): assert not lib.good('GO' + 'NE')",
        },
        ("globals()[name] < 300", "globals()[name] <= 300"),
        ("codes.py", "410", "300"),
    ),
    "a new constant that is worked out from the mutant": (
        {
            "lib.py": "SIZES = {'s': 1}\ndef size(k):\n    return SIZES[k]\n",
            "test_lib.py": "import lib\ndef test_size(): assert lib.size('s')",
        },
        ("{'s': 1}", "{}"),
        ("lib.py", "def size", "USUAL = SIZES['s']\ndef usual():\n    return USUAL\ndef size"),
    ),
    "a new test that breaks the collection of its file": (
        {
            "lib.py": "def table():\n    return {'b': 2}\nTABLE = table()\n",
            "test_lib.py": "import pytest, lib\ndef test_old(): pass\n",
        },
        ("{'b': 2}", "{}"),
        (
            "test_lib.py",
            "def test_old",
            "@pytest.mark.parametrize('n', [lib.TABLE['b']])\ndef test_new(n): pass\ndef test_old",
        ),
    ),
}


@pytest.mark.parametrize(
    ("files", "mutant", "edit"), FAR_REACHING_EDITS.values(), ids=FAR_REACHING_EDITS
)
def test_an_edit_reaches_cells_whose_code_does_not_name_it(project, files, mutant, edit):
    shop = Shop(project.write(files).name_mutants("lib.py", m=mutant))
    before = shop.run().mutant("m")["status"]
    shop.edit(*edit)
    assert shop.rerun().mutant("m")["status"] != before


def test_a_class_body_that_changes_what_other_tests_see_counts(shop):
    shop.append(
        "test_shop.py", "\nclass TestNothing:\n    helper.N = 1\n    def test_it(self): pass\n"
    )
    assert shop.run().outcomes("silent")["test_inputs"] == "killed"
