"""A property draws on the constants of the code that it calls, and a mutant may change those."""

import re
import subprocess
import sys

SHOP = """
    BULK = 12

    def shipping(total):
        if total >= 5000:
            return 0
        return 490

    def is_bulk(count):
        return count >= BULK * 100

    def greeting(name):
        if name == "admin":
            return "Hi"
        return "Hello"

    def unrelated():
        return 77777
"""
TESTS = """
    import pytest
    from mutator.check import for_all, gen
    from shop import greeting, is_bulk, shipping

    @for_all(total=gen.integers(min_value=0))
    def test_shipping(total):
        assert shipping(total) == (490 if total < 5000 else 0)

    @for_all(count=int)
    def test_bulk(count):
        assert is_bulk(count) == (count > 1199)

    @pytest.mark.parametrize("row", ["a", "b"])
    @for_all(name=str)
    def test_greeting(row, name):
        assert greeting(name) in ("Hi", "Hello")
"""


def plain_pytest_fails(project, diff):
    def git_apply(*options):
        subprocess.run(
            ["git", "apply", *options], input=diff, text=True, cwd=project.root, check=True
        )

    git_apply()
    command = [sys.executable, "-B", "-m", "pytest", "-qx", "--prop-no-store"]
    status = subprocess.run(command, cwd=project.root, env=project.env, capture_output=True)
    git_apply("-R")
    return status.returncode != 0


def test_an_exact_oracle_kills_the_mutants_next_to_its_limit(project):
    project.write({"shop.py": SHOP, "test_shop.py": TESTS})
    project.name_mutants(
        "shop.py",
        above=("total >= 5000", "total > 5000"),
        more=("5000", "5001"),
        less=("5000", "4999"),
        at_import=("BULK = 12", "BULK = 13"),
        product=("count >= BULK * 100", "count > BULK * 100"),
    )
    ran = project.run_named()
    assert {mutant["status"] for mutant in ran.matrix["mutants"]} == {"killed"}, ran
    assert ran.cell("less", "test_shipping")["counterexample"] == {"total": "4999"}


def test_a_mutant_gets_the_examples_that_plain_pytest_gives_it(project):
    project.write({"shop.py": SHOP, "test_shop.py": TESTS})
    project.name_mutants(
        "shop.py",
        # Only its own constant finds this one.
        back_door=('return "Hello"', 'return 0 if name == "sesame" else "Hello"'),
        # The recorded "admin" would find this one, but it no longer has that constant.
        hidden=('name == "admin"', "name[::-1] == 'nimda' and 1 / 0"),
    )
    for options in ([], ["--reference"]):
        ran = project.run_named(*options)
        assert ran.outcomes("back_door")["test_greeting[b]"] == "killed"
        assert ran.mutant("hidden")["status"] == "survived"
    assert plain_pytest_fails(project, ran.mutant("back_door")["diff"])
    assert not plain_pytest_fails(project, ran.mutant("hidden")["diff"])


def test_a_real_bug_that_only_the_mutants_constants_find_is_a_catch_and_is_named(project):
    source = "def cap(n):\n    return -1 if n * n == 49_028_004 else min(abs(n), 7000)\n"
    tests = """
        from mutator.check import for_all, gen
        from shop import cap

        @for_all(n=gen.integers(min_value=0))
        def test_cap(n):
            assert cap(n) >= 0
    """
    project.write({"shop.py": source, "test_shop.py": tests})
    ran = project.name_mutants("shop.py", higher=("7000", "7001")).run_named()
    cell = ran.cell("higher", "test_cap")
    assert (cell["outcome"], cell["real_bug"]) == ("killed", {"n": "7002"})


UNREACHED = """
    def rare(x):
        return 111

    def kind(x):
        if hash(str(x)) == hash("no integer"):
            return rare(x)
        return "odd" if x * x == 81_018_001 else "plain"
"""


def test_a_constant_in_code_that_never_runs_counts_and_the_cache_knows_it(project):
    tests = """
        from mutator.check import for_all
        from shop import kind

        @for_all(x=int)
        def test_kind(x):
            assert kind(x) in ("plain", "odd")
    """
    project.write({"shop.py": UNREACHED, "test_shop.py": tests})
    project.name_mutants("shop.py", wrong=('"odd"', "0"))
    first = project.run_named()
    assert first.mutant("wrong")["status"] == "not_reached"
    project.write({"shop.py": UNREACHED.replace("111", "9001")})
    cached = project.run_named()
    assert cached.mutant("wrong")["status"] == "killed"
    assert cached.without_times() == project.run_named("--no-cache").without_times()


def test_a_trial_runs_the_examples_of_plain_pytest_whatever_unrelated_code_says(project):
    tests = """
        from mutator.check import collect, for_all
        from shop import greeting, shipping

        @for_all(total=int, name=str)
        def test_both(total, name):
            assert shipping(total) < 500 and greeting(name)
            collect(ascii((total, name)))
    """
    project.write({"shop.py": SHOP.replace("77777", "88888"), "test_shop.py": tests})
    command = [sys.executable, "-B", "-m", "pytest", "-q"]
    plain = subprocess.run(
        command, cwd=project.root, env=project.env, capture_output=True, text=True
    )
    project.write({"shop.py": SHOP})
    project.name_mutants("shop.py", free=("490", "0"))
    statistics = project.run_named().prop("test_both")["statistics"]
    assert set(statistics) == set(re.findall(r" 1% (.*)", plain.stdout))
    assert any("5000" in example for example in statistics)


def test_exhaustive_written_and_interactive_examples_take_part(project):
    source = """
        def double(n):
            return n + n

        def is_small(n):
            return n < 2
    """
    tests = """
        from mutator.check import example, for_all, gen
        from shop import double, is_small

        @for_all(n=gen.integers(0, 9))
        def test_digits(n):
            assert double(n) == 2 * n

        @example(n=int("9" * 30))
        @for_all(n=gen.booleans())
        def test_written(n):
            assert double(n) == 2 * n

        @for_all(data=gen.data())
        def test_data(data):
            n = data.draw(gen.integers(0, 50), label="n")
            assert double(n) == 2 * n

        @for_all(n=gen.below(50).filter(is_small))
        def test_filtered(n):
            assert n < 2
    """
    project.write({"shop.py": source, "test_shop.py": tests})
    project.name_mutants("shop.py", capped=("n + n", "min(n + n, 20)"), wider=("n < 2", "n <= 2"))
    ran = project.run_named()
    exhaustive = [ran.prop(name)["exhaustive"] for name in ("test_digits", "test_data")]
    assert (exhaustive, ran.prop("test_digits")["examples"]) == ([True, False], 10)
    assert ran.outcomes("capped")["test_digits"] == "passed"
    assert ran.cell("capped", "test_written")["counterexample"] == {"n": "9" * 30}
    assert ran.cell("capped", "test_data")["counterexample"] == {"data": "data(n=11)"}
    assert ran.cell("wider", "test_filtered")["counterexample"] == {"n": "2"}
    assert "assert 20 ==" in project.mutator("replay", "capped", "test_written").out
