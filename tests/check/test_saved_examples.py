import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

from mutator.check import for_all, gen
from mutator.check.draws import Example
from mutator.check.under_pytest import saved_examples
from mutator.check.under_pytest.saved_examples import Entry


def failing(*names, limit=10, values="gen.below(1000)"):
    return "".join(
        f"@for_all(n={values})\ndef test_{name}(n):\n    assert n < {limit}\n" for name in names
    )


def stored(project):
    return list(saved_examples.read(project.store))


@for_all(draws=gen.lists(gen.integers(min_value=0)), size=gen.integers(1, 100))
def test_an_example_survives_encoding(draws, size):
    example = Example(tuple(draws), size)
    assert saved_examples.decode(saved_examples.encode(example)) == example


def test_any_test_name_survives_the_file(tmp_path):
    entries = {name: [Entry("0123abcd", "1:")] for name in gen.text().sample(50)}
    saved_examples.update(tmp_path / "file", entries)
    assert saved_examples.read(tmp_path / "file") == entries


HEADER = "# mutator counterexamples, format 1\n"
TWO = HEADER + '"test_a" 0123abcd 1:2\n"test_b" 0123abcd 1:3\n'
NEW = {"test_c": [Entry("0123abcd", "1:4")]}


@pytest.mark.parametrize(
    "content",
    [
        TWO.encode("utf-8-sig"),
        TWO.encode("utf-16"),
        TWO.replace("\n", " \r\n").encode(),
        TWO.replace(" 0", "\t0").removeprefix(HEADER).rstrip().encode(),
        (TWO + TWO).encode(),
    ],
)
def test_a_file_that_an_editor_has_saved_loses_no_case(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    saved_examples.update(tmp_path / "file", NEW)
    assert (tmp_path / "file").read_text() == TWO + '"test_c" 0123abcd 1:4\n'


def test_a_line_that_is_not_understood_stays_where_it_is(tmp_path):
    lines = (
        b'<<<<<<< HEAD\n"test_z" 0123abcd 1:2\n=======\n"test_a" 0123abcd 1:-2\n\xff\n>>>>>>> b\n'
    )
    (path := tmp_path / "file").write_bytes(HEADER.encode() + lines)
    saved_examples.update(path, NEW)
    assert path.read_bytes() == HEADER.encode() + lines + b'"test_c" 0123abcd 1:4\n'
    saved_examples.update(path, {"test_c": [], "test_z": []})
    assert b"1:-2\n\xff" in path.read_bytes()


def test_a_file_of_a_newer_format_is_left_alone_and_named(project):
    project.write(failing("a"))
    project.store.write_text(newer := TWO.replace("format 1", "format 3"))
    assert "needs a newer Mutator" in project.pytest(status=1)
    assert project.store.read_text() == newer


def test_both_sides_of_a_merge_conflict_are_tried(project):
    project.write(failing("a").replace("n < 10", "n != 777"))
    generators = saved_examples.digest(gen.Gen(None, "for_all", ("n", gen.below(1000))))
    ours, theirs = (f'"test_a" {generators} 1:{n}\n' for n in (5, 777))
    project.store.write_text(f"{HEADER}<<<<<<< HEAD\n{ours}=======\n{theirs}>>>>>>> b\n")
    output = project.pytest(status=1)
    assert "stored counterexample" in output
    assert "test_it.counterexamples:2 is no counterexample" in output
    assert project.store.read_text() == f"{HEADER}<<<<<<< HEAD\n=======\n{theirs}>>>>>>> b\n"


SEVERAL = """
    def test_several():
        errors = []
        for limit in LIMITS:
            @for_all(n=gen.below(1000))
            def small(n):
                assert n < limit
            try:
                small()
            except AssertionError as error:
                errors.append(error)
        if errors:
            raise ExceptionGroup("properties", errors)
"""


def test_each_property_that_a_test_calls_is_stored_and_replayed(project):
    project.write(SEVERAL.replace("LIMITS", "(10, 20)"))
    commands = dict.fromkeys(re.findall("Replay: pytest (.*)", project.pytest(status=1)))
    assert stored(project) == ["test_several > small", "test_several > small#2"]
    assert "format 2" in project.store.read_text()
    for command, n in zip(commands, (10, 20), strict=True):
        replayed = re.findall(r"Replayed .* with (.*)", project.pytest(*shlex.split(command)))
        assert set(replayed) == {f"n={n}"}
    project.write(SEVERAL.replace("LIMITS", "(10,)"))
    assert "stored counterexample" in project.pytest(status=1)
    project.write(SEVERAL.replace("LIMITS", "(1000,)"))
    project.pytest(status=0)
    assert not project.store.exists()


def test_a_failure_that_the_test_expects_is_not_stored_and_one_in_a_subtest_is(project):
    project.write("""
        @for_all(n=gen.below(1000))
        def small(n):
            assert n < 10

        def test_expects():
            with pytest.raises(AssertionError):
                small()

        def test_parts(subtests):
            with subtests.test():
                small()
    """)
    project.pytest(status=1)
    assert stored(project) == ["test_parts > small"]


def test_what_the_released_version_stored_and_printed_gives_the_same_values(project):
    released = Path(__file__).parent / "released"
    project.write((released / "properties.txt").read_text())
    shutil.copy(released / "stored.txt", project.store)
    reports = json.loads((released / "reports.json").read_text())
    output = project.pytest("--prop-verbose", "--prop-shrink-limit=0", "--tb=no", status=1)
    first_inputs = dict(re.findall(r"test_it.py::(\w+)\n  input 1: (.*)", output))
    assert first_inputs == {name: report["values"] for name, report in reports.items()}
    assert project.store.read_text() == (released / "stored.txt").read_text()
    own = reports["test_own_shrinker"]
    assert f"with {own['values']}" in project.pytest(*shlex.split(own["replay"]), status=1)


def test_a_stored_case_runs_first_is_shrunk_again_and_goes_once_it_passes(project):
    project.write(failing("a"))
    project.pytest(status=1)
    written = project.store.stat()

    project.write("\n\n" + failing("a"))
    output = project.pytest("--prop-verbose", "--prop-seed=5", status=1)
    assert "failed on its stored counterexample" in output
    assert "input 1: n=10\n" in output
    assert project.store.stat().st_mtime_ns == written.st_mtime_ns

    project.write(failing("a", limit=4))
    assert "stored counterexample" in project.pytest(status=1)
    assert project.store.read_text().endswith(":4\n")

    project.write(failing("a", limit=1000))
    project.pytest(status=0)
    assert not project.store.exists()


def test_a_case_is_not_used_with_other_generators(project):
    project.write(failing("a"))
    project.pytest(status=1)
    project.write(failing("a", values="gen.below(999)"))
    assert "failed on run" in project.pytest(status=1)


def test_deleted_tests_lose_their_cases_only_after_an_unfiltered_run(project):
    project.write(failing("a", "b", "c"))
    project.pytest(status=1)
    project.write(failing("a", "b"))
    for narrowed in (["-k", "test_a"], ["test_it.py::test_a"], ["--collect-only"], ["-x"]):
        project.pytest(*narrowed)
        assert stored(project) == ["test_a", "test_b", "test_c"]
    project.pytest(status=1)
    assert stored(project) == ["test_a", "test_b"]

    project.write("raise ImportError")
    project.pytest("--continue-on-collection-errors", status=1)
    assert stored(project) == ["test_a", "test_b"]

    (project.root / "test_it.py").unlink()
    project.pytest()
    assert not project.store.exists()


def test_the_store_can_be_turned_off_and_a_mutant_trial_leaves_it_alone(project):
    project.write(failing("a", "b"))
    project.pytest(status=1)
    before = project.store.read_bytes()
    project.write(failing("a", "c"))
    assert "stored counterexample" not in project.pytest("--prop-no-store", status=1)
    project.write("from mutator.check import takeover\ntakeover.driver = id", "conftest.py")
    project.pytest(status=0)
    assert project.store.read_bytes() == before


def test_xdist_workers_share_one_seed_and_lose_no_case(project):
    project.write(failing("gone"))
    project.pytest(status=1)
    project.write(failing(*"abcdef") + "@for_all\ndef test_z(n: int): collect('seen')")
    output = project.pytest("-n2", "--prop-seed=random", plugins=["mutator.plugin", "xdist.plugin"])
    assert stored(project) == [f"test_{name}" for name in "abcdef"]
    assert len(set(re.findall(r"with seed (\d+)", output))) == 1
    assert "100% seen" in output
