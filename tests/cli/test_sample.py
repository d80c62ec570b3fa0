"""A part of a long run says something about the whole."""

import pytest

from mutator.analysis.score import Score, interval

pytestmark = pytest.mark.slow

LIBRARY = "".join(f"def f{n}(x):\n    return x + {n + 2}\n" for n in range(12))
TESTS = """
import lib
def test_half(): assert [getattr(lib, f"f{n}")(1) for n in range(6)] == [*range(3, 9)]
"""


def test_a_sample_is_spread_out_and_says_how_sure_and_how_long(project):
    ran = project.write({"lib.py": LIBRARY, "test_lib.py": TESTS}).run("--sample", 12, "--jobs", 1)
    matrix = ran.matrix
    assert (ran.status, len(matrix["mutants"])) == (0, 12)
    assert {mutant["status"] for mutant in matrix["mutants"]} == {"killed", "not_reached"}
    assert f"This is a sample of 12 of {matrix['sampled_from']} mutants." in ran.out
    assert "With 95% confidence, the score of all generated mutants is" in ran.out
    assert f"All {matrix['sampled_from']} mutants would take about" in ran.err
    assert project.run("--sample", 12, "--require-can-fail").status == 2


@pytest.mark.parametrize(
    ("result", "bounds"), [(Score(81, 263), (0.2553, 0.3662)), (Score(0, 20), (0, 0.1611))]
)
def test_the_interval_is_wilsons(result, bounds):
    assert interval(result) == pytest.approx(bounds, abs=1e-4)


def test_a_slow_test_is_named_and_progress_goes_on_while_it_runs(project):
    slow = "\nimport time\ndef test_slow(): time.sleep(float(open('wait').read()))"
    project.write({"lib.py": LIBRARY, "test_lib.py": TESTS + slow, "wait": "30"})
    stopped = project.run("--max-time", 8, "--jobs", 1)
    assert "Recording: 1 of 2, about" in stopped.err
    assert (stopped.status, "no usable properties" in stopped.err) == (3, False)
    ran = project.write({"wait": "1.1"}).run("--mutant", "*f0:body*", "--jobs", 1)
    assert "test_lib.py::test_slow takes 1." in ran.err
