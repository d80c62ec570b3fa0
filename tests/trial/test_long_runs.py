"""A long run is useful before it ends, and what a stopped one has done is not done again."""

import json
import re
import subprocess

import pytest

pytestmark = pytest.mark.slow

LIBRARY = "".join(f"def f{n}(x):\n    return x + {n + 2}\n" for n in range(3))
TESTS = """
import pytest, lib
@pytest.mark.parametrize("x", [1, 2, 3])
def test_two_of_them(x): assert (lib.f0(x), lib.f1(x) > 0) == (x + 2, True)
"""
# The real command, with every run taken for a long one. It keeps each matrix that it saves.
ALWAYS_LONG = """
import itertools, shutil
from mutator.cli import main, publish
from mutator.trial import judging_order

judging_order.Judging._is_long = lambda self, began, count: len(self.final.judged) >= 2
save, numbers = publish.save, itertools.count()

def save_and_copy(matrix, out, formats):
    save(matrix, out, formats)
    shutil.copy(out / "matrix.json", out / f"saved-{next(numbers)}.json")

publish.save = save_and_copy
main()
"""


def test_a_long_run_reports_every_status_first_and_ends_with_the_same_matrix(project):
    usual = project.write({"lib.py": LIBRARY, "test_lib.py": TESTS}).run(out="../usual")
    command = project.command
    project.command = lambda *arguments: [command()[0], "-c", ALWAYS_LONG, *command(*arguments)[4:]]
    long = project.run()
    early = json.loads((project.root / "mutator-report/saved-0.json").read_text())
    assert "Every mutant has its status" in long.err
    assert not early["complete"]
    assert [m["status"] for m in early["mutants"]] == [m["status"] for m in usual.matrix["mutants"]]
    assert len(early["cells"]) < len(usual.matrix["cells"])
    assert long.without_times() == usual.without_times()


def test_a_run_that_is_stopped_while_it_records_goes_on_from_there(project, wait_until, tmp_path):
    gate, reached = tmp_path / "gate", tmp_path / "reached"
    waiting = f"""
        import os, time
        def test_waits():
            while not os.path.exists({str(gate)!r}):
                os.makedirs({str(reached)!r}, exist_ok=True)
                time.sleep(0.02)
    """
    generated = """
        import lib
        from mutator.check import for_all, gen
        @for_all(x=gen.integers())
        def test_third(x): assert lib.f2(x) > x
    """
    project.write({"lib.py": LIBRARY, "test_a.py": generated, "test_b.py": TESTS})
    project.write({"test_z.py": waiting})
    with subprocess.Popen(project.command("run"), cwd=project.root, env=project.env) as first:
        assert wait_until(reached.exists)
        first.terminate()
    gate.touch()
    resumed = project.run()
    # The last answers may still have been on their way.
    assert re.search("An earlier run has recorded [1-4] of the tests", resumed.err)
    assert resumed.without_times() == project.run(out="../cold").without_times()


@pytest.mark.parametrize("kind", ["example", "for_all"])
def test_a_propertys_seconds_are_its_own(project, kind):
    tests = """
        import time, pytest, lib
        from mutator.check import for_all, gen, settings
        @pytest.fixture(scope="session")
        def slow(): time.sleep(0.6)
        def test_example(slow): time.sleep(0.2)
        @settings(runs=10)
        @for_all(x=gen.integers())
        def test_for_all(x): time.sleep(0.02)
    """
    project.write({"lib.py": LIBRARY, "test_lib.py": tests})
    ran = project.run("--mutant", "*f0:body*", "--jobs", 1, "--", "-k", kind)
    assert 0.2 <= ran.prop(f"test_{kind}")["seconds"] < 0.6
