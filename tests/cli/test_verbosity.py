"""How much `run` and `merge` print."""

import pytest

CALL = "max(first_argument_with_a_long_name, second_argument_with_a_long_name, {})"
FILES = {
    "calc.py": f"""
    def limit():
        return 10

    LIMIT = limit()

    def larger(first_argument_with_a_long_name, second_argument_with_a_long_name):
        return {CALL.format(0)}
    """,
    "test_calc.py": """
    import calc

    def test_larger():
        assert calc.larger(1, 2) == 2

    def test_limit():
        assert calc.limit()
    """,
}


@pytest.fixture(scope="module")
def calc(module_project):
    edits = {"floor": (CALL.format(0), CALL.format(1)), "lower": ("10", "9")}
    return module_project.write(FILES).name_mutants("calc.py", **edits)


@pytest.fixture(scope="module")
def usual(calc):
    return calc.run_named("--shard", "1/1", "--format", "text")


def test_by_default_a_run_is_brief_and_the_text_format_is_whole(calc, usual):
    assert "Properties, best first" not in usual.out
    assert "\nNext:\n  mutator explain floor " in usual.out
    whole = (calc.root / "mutator-report/report.txt").read_text()
    assert "Properties, best first" in whole
    assert "Named mutants that no property catches (2):" in whole


def test_a_named_mutant_with_no_about_is_described_by_its_change(calc, usual):
    assert "name, 0)` became `" in calc.mutator("show", "floor").out


def test_code_that_ran_at_import_counts_only_the_tests_that_ran_it_too(usual):
    assert [(m["at_import"], m["run_by"]) for m in usual.matrix["mutants"]] == [
        (False, []),
        (True, [1]),
    ]


def test_verbose_prints_the_text_format(calc, usual):
    merged = calc.mutator("merge", "mutator-report", "-v", "-o", "merged")
    assert merged.out == calc.mutator("report", "-o", "merged").out


def test_quiet_prints_only_the_score_and_the_gates(calc):
    ran = calc.run("--only", "named", "-q", out="quiet")
    assert (ran.status, ran.out) == (1, "Score: 0.0% (0 of 2)\n")
    assert ran.err.splitlines() == [
        "Named mutants that no property catches (2):",
        "  'floor' at calc.py:8: survived",
        "  'lower' at calc.py:3: survived",
    ]


def test_quiet_and_verbose_together_are_refused(calc):
    assert calc.run("-q", "-v").status == 2
