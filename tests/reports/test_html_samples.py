"""The matrices that the HTML report is tested on."""

import pytest
from msgspec.structs import replace

from mutator.analysis.verdicts import conclude
from mutator.matrix import (
    Cell,
    Explanation,
    Frame,
    Matrix,
    Mutant,
    Odds,
    Picture,
    Property,
    Witness,
    load,
    to_json,
)

SOURCE = "def double(x):\n    return x * 2\n\n\ndef negate(x):\n    return -x\n"

# Ends a script, a comment and an attribute; is a URL's syntax; and holds control characters.
AWKWARD = "</script><!--\"'><img src=x id=planted>&view=source#%41+ \x1b[31m\x00\u202e{{ 7 * 7 }}"


def mutant(name, line, replacement, **fields):
    old = SOURCE.splitlines()[line - 1]
    new = f"    return {replacement}"
    defaults = {
        "file": "sums.py",
        "function": "double" if line < 5 else "negate",
        "diff": f"--- a/sums.py\n+++ b/sums.py\n@@ -{line} +{line} @@\n-{old}\n+{new}\n",
        "status": "survived",
    }
    place = {"line": line, "column": 11, "end_line": line, "end_column": len(old)}
    return Mutant(id=name, replacement=replacement, **place, **(defaults | fields))


def prop(name, **fields):
    defaults = {"kind": "for_all", "source": f"def {name}(x): ...", "examples": 100}
    return Property(id=f"test_sums.py::{name}", **(defaults | fields))


def cell(name, mutant_id, outcome, **fields):
    fields = {"counterexample": {"x": "1"}} | fields
    return Cell(property=f"test_sums.py::{name}", mutant=mutant_id, outcome=outcome, **fields)


def small(**fields):
    frames = (Frame("start", "zero"), Frame("load", "one"), Frame("double", "two"))
    witness = Witness(
        call="negate(3)", original="returned -3", mutant="returned 3", test="def test_three(): ..."
    )
    matrix = Matrix(
        properties=(
            prop("test_runs", weak=True),
            prop("test_broken", unusable="fails", output="assert 1 == 2"),
            prop("test_sum", discards=300, statistics={"small": 90}),
            prop("test_even"),
        ),
        mutants=(
            mutant("triple", 2, "x * 3", about="One too many.", passed=(0,)),
            mutant(
                "identity",
                6,
                "x",
                passed=(0, 2),
                why="unnoticed",
                explanation=Explanation(witness=witness, calls=9, differing_calls=8),
            ),
            mutant("divide", 2, "x / 0"),
            mutant("abs", 6, "abs(x)"),
        ),
        cells=(
            cell(
                "test_sum",
                "triple",
                "killed",
                original={"x": "8731"},
                shrinks=4,
                failure="assert 3 == 2",
                location="test_sums.py:7",
                odds=Odds(tried=100, caught=50),
                picture=Picture(frames, (*frames[:2], Frame("double", "three"))),
            ),
            cell("test_even", "triple", "killed"),
            cell("test_sum", "divide", "crashed", picture=Picture(frames, frames[:2])),
            cell("test_runs", "divide", "timeout"),
        ),
        sources={"sums.py": SOURCE},
        drawings={"zero": "x is 0", "one": "x is 1", "two": "x is 2", "three": "x is 3"},
    )
    return conclude(replace(matrix, **fields))


def awkward(text=AWKWARD):
    """The same text in every field that a user can write."""
    picture = Picture((Frame(text, "__proto__"),), (Frame(text, text),))
    kill = cell(
        text,
        text,
        "killed",
        counterexample={text: text},
        original={text: text},
        real_bug={text: text},
        failure=text,
        location=text,
        picture=picture,
    )
    witness = Witness(call=text, original=text, mutant=text, test=text)
    explained = {"why": "unlucky", "explanation": Explanation(kill=kill, witness=witness)}
    texts = {"file": text, "function": text, "about": text}
    matrix = Matrix(
        properties=(
            prop(text, file=text, statistics={text: 1}),
            prop(f"left out {text}", unusable="fails", output=text),
        ),
        mutants=(
            mutant(text, 2, text, **texts),
            mutant(f"survivor {text}", 2, text, passed=(0,), **texts, **explained),
            mutant(f"accepted {text}", 2, text, status="accepted", note=text, **texts),
        ),
        cells=(kill,),
        sources={text: SOURCE + text},
        drawings={"__proto__": text, text: f"{text}!"},
        warnings=(text,),
    )
    return conclude(matrix)


def large(mutants=5000, properties=500):
    """Property p kills mutant m if p is m modulo their number; all the others pass."""
    everyone = tuple(range(properties))
    matrix = Matrix(
        properties=tuple(prop(f"test_{p}") for p in everyone),
        mutants=tuple(
            mutant(
                f"m{m}",
                2,
                f"x * {m}",
                function=f"f{m // 25}",
                operator="number",
                passed=everyone[: m % properties] + everyone[m % properties + 1 :],
            )
            for m in range(mutants)
        ),
        cells=tuple(cell(f"test_{m % properties}", f"m{m}", "killed") for m in range(mutants)),
        sources={"sums.py": SOURCE},
    )
    return conclude(matrix)


@pytest.mark.parametrize("matrix", [small(), awkward(), large(60, 7)], ids=["small", "text", "big"])
def test_the_samples_are_matrices_that_a_run_could_write(matrix, tmp_path):
    path = tmp_path / "matrix.json"
    path.write_bytes(to_json(matrix))
    assert load(path) == matrix
