import subprocess

import pytest
from msgspec.structs import replace
from mutator.reports import wording

from mutator.analysis.index import Function
from tests.reports.samples import SAMPLES


@pytest.mark.parametrize(
    "word", ["plain", "t.py::test[a b]", "it's $HOME `x` *", "a\nb\x1b1\u202e'", "##[a]", "", "-x"]
)
def test_a_shell_reads_a_replay_command_back_exactly(word):
    command = wording.replay_command("m", word)
    assert wording.printable(command) == command
    script = f'mutator() {{ printf %s "${{@: -1}}"; }}; {command}'
    assert subprocess.check_output(["bash", "-c", script]).decode() == word


def test_an_id_that_looks_like_an_option_follows_two_dashes():
    assert wording.replay_command("-m", "p") == "mutator replay -- -m p"


def test_a_short_name_is_the_shortest_tail_that_is_unique():
    expected = {
        "a/t.py::test_alone[x/y::z]": "test_alone[x/y::z]",
        "a/t.py::One::test_twice": "One::test_twice",
        "a/t.py::Two::test_twice": "Two::test_twice",
        "a/t.py::test_same": "a/t.py::test_same",
        "b/a/t.py::test_same": "b/a/t.py::test_same",
    }
    assert wording.short_names(expected) == expected


def test_a_function_is_named_with_its_file_only_if_it_has_a_namesake():
    functions = [Function("p/a.py", "f"), Function("p/b.py", "f"), Function("p/b.py", "g")]
    assert list(wording.function_names(functions).values()) == ["a.py::f", "b.py::f", "g"]


@pytest.mark.parametrize(
    ("share", "text"), [(0, "0.0%"), (1e-5, "under 0.1%"), (0.99999, "over 99.9%"), (1, "100.0%")]
)
def test_a_share_is_never_rounded_to_none_or_all(share, text):
    assert wording.percent(share) == text


def test_changed_lines_are_told_from_file_headers_that_look_like_them():
    diff = (
        "--- a/a.py\n+++ b/a.py\n@@ -1,2 +1,2 @@\n if x:\n--- y\n+++ y\n"
        "--- a/b.py\n+++ b/b.py\n@@ -1 +0,0 @@\n-z\n\\ No newline at end of file\n"
    )
    mutant = replace(SAMPLES["everything"].mutants[0], diff=diff)
    assert wording.changed_lines(mutant) == ["- -- y", "+ ++ y", "- z"]
