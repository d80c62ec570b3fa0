"""The HTML report as a file. The tests in browser/ have what it does in a browser."""

import json
from html.parser import HTMLParser

import pytest
from mutator.reports.html import render
from mutator.reports.html.quiz import without_hints
from mutator.reports.html.text import hunks, short_change

from mutator.matrix import LeftOut, Matrix
from tests.reports.samples import SAMPLES, everything
from tests.reports.test_html_samples import AWKWARD, awkward, large, mutant, small


class Document(HTMLParser):
    def __init__(self, matrix):
        super().__init__()
        self.tags, self.attributes, self.words, self.data = [], [], [], None
        self.feed(render(matrix))
        self.text = " ".join(self.words)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, text):
        if self.cdata_elem is None:
            self.words += text.split()
        elif self.attributes[-1] == ("id", "data"):
            self.data = json.loads(text)


def test_it_refers_to_nothing_outside_itself():
    links = [value for name, value in Document(small()).attributes if name in ("href", "src")]
    assert links
    assert all(link.startswith(("#", "data:")) for link in links)


def test_the_same_matrix_gives_the_same_file():
    assert render(small()) == render(small())


def test_properties_are_ranked_by_their_kills():
    ranking = Document(small()).text.partition("Properties, ranked")[2]
    names = ["test_sum", "test_even", "test_runs"]
    assert sorted(names, key=ranking.index) == names
    assert "discarded 75.0% of 400 inputs; 90.0% small" in ranking


def test_an_unusable_property_has_no_row_and_is_explained():
    document = Document(small())
    assert "test_broken" not in [prop["name"] for prop in document.data["properties"]]
    assert "test_broken fails without any mutant" in document.text
    assert "assert 1 == 2" in document.text


def test_survivors_come_with_their_reasons_even_without_scripts():
    text = Document(small()).text
    assert "Unnoticed: negate behaved differently in 8 of 9 calls" in text
    assert "negate(3) original: returned -3 mutant: returned 3" in text
    assert "Not reached: no example runs this code." in text


def test_the_suite_is_analysed():
    text = Document(small()).text
    assert "1 of 3 properties catches all that the suite catches" in text
    assert "test_even catches 1, kills 1; covered by test_sum" in text
    assert "test_runs weak catches 1, only by crashes or timeouts ; covered by test_sum" in text
    assert "A weak property is" in text.partition("A smallest set")[2]


def test_a_first_kill_run_claims_nothing_about_single_properties():
    document = Document(small(first_kill=True))
    assert "ended at its first kill" in document.text
    for claim in ("can fail", "only crashes", "smallest set", "Only catcher"):
        assert claim not in document.text
    assert not any({"kills", "verdict", "guards"} & set(row) for row in document.data["properties"])


def test_an_incomplete_run_says_so_and_draws_no_conclusion_from_a_missing_kill():
    document = Document(small(complete=False))
    assert "The run is incomplete" in document.text
    for claim in ("only crashes", "smallest set", "Only catcher"):
        assert claim not in document.text
    assert document.data["absent"] == "not reached or not run"


def test_an_empty_matrix_is_a_report_too():
    assert "no mutants" in Document(Matrix(properties=(), mutants=(), cells=())).text


def test_users_text_adds_no_markup():
    assert Document(awkward()).tags == Document(awkward("plain")).tags


@pytest.mark.parametrize("text", [AWKWARD, "lone \ud800 surrogate"], ids=["controls", "surrogate"])
def test_the_file_holds_nothing_unprintable(text):
    assert render(awkward(text)).replace("\n", "").isprintable()


def test_a_pass_costs_less_than_a_byte():
    few, many = (len(render(large(400, properties))) for properties in (100, 200))
    a_property_alone = (len(render(large(8, 200))) - len(render(large(8, 100)))) / 100
    assert many - few - 100 * a_property_alone < 400 * 100


def test_hunks_keep_code_that_looks_like_a_header():
    diff = (
        "--- a/a.py\n+++ b/a.py\n@@ -3 +3 @@\n--- x\n+++ x\n\\ No newline at end of file\n"
        "diff --git a/b.py b/b.py\n--- a/b.py\n+++ b/b.py\n@@ -9,2 +9 @@\n keep\n-\tdrop\n"
    )
    assert hunks(diff) == [
        {"file": "a.py", "start": 3, "lines": ["--- x", "+++ x"]},
        {"file": "b.py", "start": 9, "lines": [" keep", "-    drop"]},
    ]


def test_a_diff_of_one_file_is_of_the_mutants_file_however_it_is_quoted():
    diff = '--- "a/\\303\\251.py"\n+++ "b/\\303\\251.py"\n@@ -1 +1 @@\n-a\n+b\n'
    assert [hunk["file"] for hunk in hunks(diff, "é.py")] == ["é.py"]


@pytest.mark.parametrize(
    ("replacement", "lines", "heading"),
    [
        ("NEW", ["", "s = '🐍🐍🐍🐍' + tail  # end"], "+ tai → NEW"),
        ("", ["", "    return x * 2"], "no x * 2"),
        ("NEW", [], "number"),
    ],
)
def test_a_heading_tells_the_change(replacement, lines, heading):
    assert short_change(mutant("m", 2, replacement, operator="number"), lines) == heading


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ('def f():\n    """Cannot\n    fail."""\n    g()  # weak\n', "def f():\n    g()\n"),
        (
            "@pytest.mark.weak\n@for_all\ndef f():\n    # weak\n    g()",
            "@for_all\ndef f():\n    g()",
        ),
        ("@mark.weak(\n    'why')\ndef f():\n    g('#')", "def f():\n    g('#')"),
        ('    def f():\n        """Weak.\n"""\n        g()', "    def f():\n        g()"),
        ('def f(): "Weak."', ""),
        (">>> f()  # weak", ""),
    ],
)
def test_a_quiz_shows_a_property_without_its_hints(source, shown):
    assert without_hints(source) == shown


@pytest.mark.parametrize(
    ("fields", "name"),
    [
        ({"project": "shop", "folder": "apps/till"}, "shop"),
        ({"folder": "apps/till"}, "till"),
        ({"sources": {"src/shop/a.py": "", "src/shop/b.py": ""}}, "shop"),
        ({"sources": {"a.py": "", "b.py": ""}}, "Mutation report"),
    ],
)
def test_the_page_has_the_projects_name(fields, name):
    assert f"<title>{name} · Mutator</title>" in render(small(**fields))


def test_the_score_tells_failed_checks_from_crashes():
    text = Document(small()).text
    assert "2 of 4 mutants caught 1 killed by a failed check 1 only crashed 1 survived" in text


def test_the_overview_starts_with_what_went_wrong():
    left_out = (LeftOut("big.py", None, "too large"),)
    text = Document(everything(failed_gates=("The score is low.",), left_out=left_out)).text
    first = text.partition("Look at these first")[2].partition("Functions with")[0]
    for trouble in ("score is low", "A real bug", "1 property could not", "big.py: too large"):
        assert trouble in first


@pytest.mark.parametrize("sample", SAMPLES)
def test_every_kind_of_run_has_a_page_with_all_its_mutants(sample):
    assert len(Document(SAMPLES[sample]).data["mutants"]) == len(SAMPLES[sample].mutants)
