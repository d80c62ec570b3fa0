"""Copies of Hypothesis's examples stand in only while their strategies are unchanged."""

import pytest
from hypothesis import strategies as st

from mutator.worker.adapters.hypothesis_reuse import recipe_of_all

LIMIT = 3


def recipe(strategy):
    return recipe_of_all({"x": strategy})


def test_strategies_have_one_recipe_only_if_they_draw_alike():
    def all_different():
        numbers = st.integers(0, 9)
        return [
            st.sets(numbers),
            st.sets(numbers, max_size=2),
            st.frozensets(numbers),
            numbers.map(lambda n: n + 1),
            numbers.map(lambda n: n + 2),
            numbers.map(lambda n: n + 1.0),
            numbers.map(lambda n: n - 1),
            numbers.map(lambda n: abs(n)),
            numbers.map(lambda n: str(n)),
            numbers.map(lambda n, k=1: n + k),
            numbers.map(lambda n, k=2: n + k),
            numbers.filter(lambda n: n % 2),
            numbers.filter(lambda n: n % 3),
        ]

    recipes = list(map(recipe, all_different()))
    assert recipes == list(map(recipe, all_different()))
    assert len(set(recipes) - {None}) == len(recipes)


@pytest.mark.parametrize(
    "function",
    [
        lambda n: n + LIMIT,
        (lambda limit: lambda n: n + limit)(3),
        lambda n: [LIMIT for _ in range(n)],
        lambda n: __import__("os").getpid(),
        lambda n, seen=[]: seen.append(n) or len(seen),
    ],
)
def test_a_function_that_uses_more_than_its_argument_has_no_recipe(function):
    assert recipe(st.integers().map(function)) is None


def test_a_constant_that_a_strategy_reads_changes_the_examples(project):
    tests = """
        import lib
        from hypothesis import given, strategies as st
        @given(st.integers(0, 9).map(lambda n: n * lib.SCALE))
        def test_global(x): assert x < 100
        @given(st.integers(0, 9).map(lambda n, scale=lib.SCALE: n * scale))
        def test_default(x): assert x < 100
        @given(st.sets(st.just(lib.SCALE)))
        def test_element(x): assert sum(x) < 100
        @given(st.integers(0, 9).map(lib.scaled))
        def test_source(x): assert x < 100
    """
    project.write({"lib.py": "SCALE = 2\nscaled = lambda n: n * 3", "test_lib.py": tests})
    ran = project.name_mutants("lib.py", scale=("2", "200"), scaled=("3", "300")).run_named()
    killers = [
        {name for name, outcome in ran.outcomes(mutant).items() if outcome == "killed"}
        for mutant in ("scale", "scaled")
    ]
    assert killers == [{"test_global", "test_default", "test_element"}, {"test_source"}]
