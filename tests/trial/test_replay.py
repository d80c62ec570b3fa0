import pytest

LIBRARY = """
    def halve(n):
        return n // 2

    def drain(n):
        while n:
            n -= 1
        return n
"""
TESTS = """
    import lib
    from hypothesis import given, strategies as st
    from mutator.check import for_all, gen

    @for_all(n=gen.integers(0, 99))
    def test_ours(n):
        assert 2 * lib.halve(n) in (n, n - 1)

    @given(st.integers(0, 99))
    def test_theirs(n):
        assert 2 * lib.halve(n) in (n, n - 1)

    @for_all(n=gen.integers(0, 9))
    def test_drains(n):
        assert lib.drain(n) == 0

    def test_plain():
        assert lib.halve(8) == 4
        assert lib.drain(3) == 0
"""


@pytest.fixture(scope="module")
def judged(module_project):
    module_project.write({"lib.py": LIBRARY, "test_lib.py": TESTS}).name_mutants(
        "lib.py",
        thirds=("n // 2", "n // 3"),
        raises=("n // 2", "n // (n - n)"),
        hangs=("n -= 1", "pass"),
        same=("n // 2", "n >> 1"),
    )
    module_project.run_named()
    return module_project


@pytest.mark.parametrize("prop", ["test_ours", "test_theirs"])
def test_replay_shows_the_counterexample_failing_with_a_traceback(judged, prop):
    ran = judged.mutator("replay", "thirds", prop)
    assert ran.status == 0
    assert "n = 2\n" in ran.out
    assert ">       assert 2 * lib.halve(n) in (n, n - 1)" in ran.out


def test_the_traceback_shows_the_mutated_line(judged):
    ran = judged.mutator("replay", "raises", "test_plain")
    assert ">       return n // (n - n)" in ran.out
    assert "ZeroDivisionError" in ran.out


@pytest.mark.parametrize("prop", ["test_plain", "test_drains"])
def test_a_timeout_shows_where_it_hangs(judged, prop):
    ran = judged.mutator("replay", "hangs", prop)
    assert "OutOfTime" in ran.out
    assert "while n:" in ran.out


def test_pdb_opens_at_the_failure(judged):
    ran = judged.mutator("replay", "thirds", "test_ours", "--pdb", stdin="p 1000 + n\nc\n")
    assert "(Pdb) 1002" in ran.out


def test_a_survivor_has_nothing_to_replay(judged):
    ran = judged.mutator("replay", "same")
    assert ran.status == 2
    assert "no counterexample to replay" in ran.err
