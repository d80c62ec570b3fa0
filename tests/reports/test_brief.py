"""What a run prints by default."""

import re
import shlex

import pytest
from msgspec.structs import replace
from mutator.reports.text import brief
from mutator.reports.text.brief.gates import shortened
from rich.cells import cell_len

from mutator.analysis.gates import distrust, failed_gates
from mutator.cli.lookup import the_one
from mutator.matrix import Challenge
from tests.analysis.matrices import drawn, random_rows, with_cells
from tests.reports.samples import SAMPLES, awkward
from tests.reports.test_every_format import assert_harmless


def render(matrix, **options):
    return brief.render(matrix, **{"hints": brief.Hints(), **options})


def flowed(report):
    return " ".join(report.split())


def troubled(operator):
    """Much of everything, with long names."""
    long = "very_long_" * 12
    rows = random_rows(0, 60, 200, "kcf" + "." * 200)
    rows = {f"t.py::test_{long}{n}": row for n, row in enumerate(rows.values())}
    rows |= {f"t.py::test_idle_{long}{n}": "." * 200 for n in range(30)}
    kinds = [
        *({"unusable": kind, "output": "E  no\n" * 50} for kind in ("fails", "flaky", "gives_up")),
        {"unusable": "skipped"},
        {"exhaustive": True},
        {"challenge": Challenge(answer="not_found", reason=long * 9)},
    ]
    statuses = ["error", "broke_import", "pending", *["survived"] * 5]
    matrix = drawn(
        rows,
        properties={prop: kinds[n % 6] for n, prop in enumerate(rows)},
        mutants={
            n: {"id": f"{long}{n}", "file": f"{long}{n % 9}.py", "function": f"{long}{n % 30}"}
            | {"status": statuses[n % 8], "operator": operator if n % 2 else "named"}
            for n in range(200)
        },
        warnings=tuple(f"{n} {long * 30}" for n in range(100)),
        sampled_from=9999,
    )
    return with_cells(matrix, real_bug={"x": long * 9}, counterexample={"x": long * 9})


MATRICES = SAMPLES | {
    "troubled": troubled("compare"),
    "troubled and all named": troubled("named"),
    "huge text": awkward("蛇x" * 50_000),
}


@pytest.mark.parametrize("sample", MATRICES)
@pytest.mark.parametrize("width", [80, 100])
def test_any_run_fits_with_its_gates_and_ends_with_the_score(sample, width):
    matrix = MATRICES[sample]
    gates = failed_gates(matrix, fail_under=100, baseline=None, strict_properties=True)
    messages, taken = shortened([*gates, *distrust(matrix)], width)
    assert len(messages) == len(gates) + len(distrust(matrix))
    report = render(matrix, width=width, lines_taken=taken)
    lines = report.splitlines()
    assert len(lines) + taken <= (42 if "all named" in sample else 52)
    assert all(cell_len(line) <= width for line in lines if not line.startswith("  mutator "))
    assert lines[-1].startswith("Score: ")
    assert_harmless(report)
    assert (
        re.sub(r"\x1b\[\d+m", "", render(matrix, width=width, lines_taken=taken, color=True))
        == report
    )


def test_with_no_room_at_all_every_kind_of_trouble_is_still_counted():
    report = render(MATRICES["troubled"], lines_taken=100)
    for title in (
        "Unusable properties (45): ",
        "Real bugs (",
        "Not judged (25): ",
        "Broke the import (25): ",
        "Flaky failures (",
        "Warnings (100): ",
        "Skipped or expected to fail (15): ",
        "Challenged 15 properties: 15 not made to fail",
        "The run is incomplete",
    ):
        assert f"\n{title}" in report


@pytest.mark.parametrize(
    "fact",
    [
        "The score is 40.0%: 4 caught (2 killed, 1 crashed, 1 timed out), 5 survived",
        "no-walls test_checks actions=[Tick()] * 10",
        "missed (survived) calc.py:13: `y = a + b` became `y = a - b`",
        "5 of 8 survive in add (calc.py), 1 not reached",
        "unlucky: more examples of test_checks catch it, such as x=977",
        "unnoticed: add(1, 1) returned 2; the mutant returned 0",
        "Never failed (1): test_law (weak)",
        "A weak property is",
        "Most kills: test_checks 2",
        "only crashed or timed out (1): test_calls",
        "test_broken fails without any mutant, so it was left out. E assert 1 == 2",
        "test_checks fails without any mutant on actions=[]",
        "'old' no longer exists",
        "mutator explain missed",
    ],
)
def test_it_tells(fact):
    assert fact in flowed(render(SAMPLES["everything"], lines_taken=-20))


def test_survivors_share_their_line_and_the_function_with_most_comes_first():
    mutants = {n: {"function": "worst", "line": 3} for n in (2, 3)} | {0: {"function": "other"}}
    report = flowed(render(drawn({"p": ".k.."}, mutants=mutants)))
    assert "2 of 2 survive in worst (calc.py) 1 of 1 survive in other (calc.py)" in report
    assert re.search(r"Survivors \(3\) calc.py:3 y = a \+ b m2 [^:]* m3 [^:]* calc.py:1 ", report)


def test_an_item_that_never_failed_is_listed_though_its_test_can_fail():
    rows = {f"t.py::test_it[{n}]": "k" if n else "." for n in range(50)}
    assert "Never failed (1): test_it[0]" in render(drawn(rows))


def test_mutants_whose_names_do_not_fit_get_numbered_columns():
    named = {n: {"id": f"a-rather-elaborate-bug-{n}", "operator": "named"} for n in range(12)}
    report = flowed(render(drawn({"p": "k.c" * 4}, mutants=named)))
    assert "p x . ! x . ! x . ! x . !" in report
    assert "12 a-rather-elaborate-bug-11 p (crashed) x=0" in report


def test_a_suggested_command_names_the_output_folder_and_even_a_long_id():
    ids = ["x" * 300 + "it's-a", "x" * 300 + "b"]
    matrix = drawn({"p": ".."}, mutants={n: {"id": id_} for n, id_ in enumerate(ids)})
    report = render(matrix, hints=brief.Hints(out="my out"))
    *words, name = shlex.split(report.split("Next:\n")[1].split("\n")[0], comments=True)
    assert words == ["mutator", "explain", "-o", "my out"]
    assert the_one(name, ids, "mutant") == ids[0]


def test_the_score_alone_still_says_that_it_is_partial_and_that_there_are_warnings():
    matrix = replace(SAMPLES["cut short"], warnings=("a", "b"))
    assert re.fullmatch(r"2 warnings: .*incomplete.*\nScore: .*\n", brief.score_only(matrix), re.S)
