import re

import pytest

from mutator.check import for_all, gen
from mutator.check.draws import Example
from mutator.check.under_pytest import saved_examples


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
    entries = dict.fromkeys(gen.text().sample(50), saved_examples.Entry("0123abcd", "1:"))
    saved_examples.update(tmp_path / "file", entries)
    assert saved_examples.read(tmp_path / "file") == entries


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"\xff\xfe",
        b'# mutator counterexamples, format 2\n"test_a" 0123abcd 1:2\n',
        b"# mutator counterexamples, format 1\n<<<<<<< HEAD\n",
        b'# mutator counterexamples, format 1\n"test_a" 0123abcd 1:-2\n',
    ],
)
def test_an_unreadable_file_counts_as_empty(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    assert saved_examples.read(tmp_path / "file") == {}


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
