"""The HTML report as a file. test_html_browser.py has what it does in a browser."""

import json
from html.parser import HTMLParser

import pytest
from mutator.reports.html import render
from mutator.reports.html.text import hunks, in_place

from mutator.matrix import Matrix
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


def test_survivors_come_with_their_reasons():
    text = Document(small()).text
    assert "Unnoticed: negate behaved differently in 8 of 9 calls" in text
    assert "Call negate(3) Original returned -3 Mutant returned 3" in text
    assert "def test_three(): ..." in text
    assert "Not reached: no example runs this code." in text


def test_the_suite_is_analysed():
    text = Document(small()).text
    assert "1 of 3 properties catches all that the suite catches" in text
    assert "test_even catches only a part of what is caught by test_sum" in text


def test_a_first_kill_run_claims_nothing_about_single_properties():
    document = Document(small(first_kill=True))
    assert "ended at its first kill" in document.text
    for claim in ("can fail", "only crashes", "smallest set", "Only catcher"):
        assert claim not in document.text
    assert not any({"kills", "verdict", "facts"} & set(row) for row in document.data["properties"])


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
        "diff --git a/b.py b/b.py\n--- a/b.py\n+++ b/b.py\n@@ -9,2 +9 @@\n keep\n-drop\n"
    )
    assert hunks(diff) == [("a.py:3", ["--- x", "+++ x"]), ("b.py:9", [" keep", "-drop"])]


def test_a_mutant_is_placed_by_characters():
    lines = ["", "s = '🐍🐍🐍🐍' + tail  # end"]
    assert in_place(mutant("m", 2, "NEW"), lines) == ("s = '🐍🐍🐍🐍' ", "NEW", "l  # end")


def test_a_mutant_without_its_source_has_no_place():
    assert in_place(mutant("m", 2, "NEW"), []) is None
