import re
import shlex

import pytest

from mutator import plugin
from mutator.check.under_pytest import hooks

FAILING = """
    @pytest.mark.parametrize("limit", [10], ids=["it's ten"])
    @for_all(n=gen.integers(50, 999).map(lambda n: n - 50), text=str)
    def test_small(limit, n, text):
        with label("the bound"):
            assert n < limit
"""
LOGGING = """
    @for_all
    def test_a(n: int): ...

    @settings(runs=3)
    @for_all
    def test_b(n: int):
        collect("every")
"""


def test_a_failure_is_reported_in_full_and_its_command_replays_it(project):
    project.write(FAILING)
    output = project.pytest("--prop-seed=3", "--prop-verbose-shrink", status=1)
    assert "assert 10 < 10" in output
    assert re.search(r"test_small \(test_it.py:4\) failed on run \d+ of 100 with seed 3", output)
    assert re.search(r"Original:\nE +n = \d+\nE +text = ", output)
    assert re.search(r"Shrunk \(\d+ shrinks?\):\nE +n = 10\nE +text = ''", output)
    assert "Label: the bound" in output
    assert re.search(r"shrink \d+: n=10, text=''", output)
    assert "mutator/check" not in output
    project.store.unlink()
    command = shlex.split(re.search("Replay: pytest (.*)", output)[1])
    assert "with n=10, text=''" in project.pytest(*command, status=1)
    assert not project.store.exists()


def test_giving_up_flakiness_and_the_limit_are_each_reported(project):
    project.write("""
        @for_all
        def test_picky(n: int):
            assume(False)

        calls = []

        @for_all
        def test_flaky(n: int):
            calls.append(n)
            if len(calls) == 1:
                pytest.fail("once", pytrace=False)

        @for_all(xs=gen.lists(gen.below(100), length=50))
        def test_long(xs):
            return sum(xs) < 1000
    """)
    output = project.pytest("--prop-shrink-limit=2", status=1)
    assert "0 of 100 runs passed and 1001 were discarded" in output
    assert "Flaky: test_flaky" in output
    assert "Shrinking stopped early" in output
    assert re.findall(r"test_\w+", project.store.read_text()) == ["test_long"]


def test_draws_depend_on_the_seed_and_the_name_alone(project):
    def inputs_of_b(*args):
        return re.findall("input .*", project.pytest("--prop-verbose", *args).split("::test_b")[1])

    project.write(LOGGING)
    inputs = inputs_of_b("--prop-runs=9")
    assert len(inputs) == 9
    assert inputs_of_b("--prop-runs=9", "-k", "test_b", "--rootdir=..") == inputs
    assert inputs_of_b("--prop-runs=9", "--prop-seed=1") != inputs


def test_classes_are_always_printed_and_plain_counts_on_request(project):
    project.write(LOGGING)
    output = project.pytest(status=0)
    assert "100% every" in output
    assert "Passed 100 runs" not in output
    assert "Passed 100 runs (0 discarded)" in project.pytest("--prop-stats", status=0)


KINDS = """
    import asyncio, unittest

    @pytest.fixture
    def seen():
        values = []
        yield values
        assert len(values) == 100

    @pytest.mark.parametrize("bound", [1, 2])
    @for_all(n=gen.integers(max_value=0))
    def test_fixture(seen, n, bound):
        seen.append(n)
        assert n < bound

    class TestMethods:
        @for_all
        def test_method(self, n: int, seen):
            seen.append(n)

        @staticmethod
        @for_all
        def test_static(later: "Later"):
            assert isinstance(later, Later)

    class Case(unittest.TestCase):
        @for_all
        def test_case(self, text: str):
            self.assertIsInstance(text, str)

    @for_all(n=int)
    async def test_async(n, seen):
        seen.append(await asyncio.to_thread(abs, n))

    Later = __import__("enum").Enum("Later", "A B")
"""


@pytest.mark.parametrize("plugins", [["mutator.plugin"], []])
def test_fixtures_parameters_methods_and_async_work_even_without_the_plugin(project, plugins):
    project.write(KINDS)
    output = project.pytest("--import-mode=importlib", "-Werror", plugins=plugins, status=0)
    assert "6 passed" in output


@pytest.mark.parametrize("mode", ["strict", "auto"])
def test_an_async_body_shares_the_loop_of_its_async_fixtures(project, mode):
    project.write("""
        import asyncio, pytest_asyncio

        @pytest_asyncio.fixture
        async def loop():
            return asyncio.get_running_loop()

        @pytest.mark.asyncio
        @for_all(n=int)
        async def test_same_loop(n, loop):
            assert await asyncio.to_thread(lambda: loop) is asyncio.get_running_loop()

        @for_all(n=int)
        async def test_fails(n):
            assert n < 3
    """)
    options = f"--asyncio-mode={mode}", "-oasyncio_default_fixture_loop_scope=function", "-Werror"
    output = project.pytest(*options, plugins=["mutator.plugin", "pytest_asyncio.plugin"])
    assert "1 failed, 1 passed" in output
    assert "assert 3 < 3" in output


def test_a_project_that_has_no_property_never_loads_the_engine(project):
    (project.root / "conftest.py").write_text("def pytest_mutator_picture(item, arguments): ...")
    (project.root / "test_plain.py").write_text(
        "import sys, pytest\n"
        "@pytest.mark.weak\n"
        "def test_plain(): assert 'mutator.check' not in sys.modules"
    )
    assert "1 passed" in project.pytest("--strict-markers")


def test_the_plugin_looks_for_the_files_that_the_engine_writes():
    assert plugin._STORE_SUFFIX == hooks.STORE_SUFFIX


@pytest.mark.parametrize("option", ["--prop-runs=0", "--prop-seed=x", "--prop-replay=1:x"])
def test_a_bad_option_is_a_usage_error(project, option):
    assert f"argument {option.split('=')[0]}: '" in project.pytest(option, status=4)
