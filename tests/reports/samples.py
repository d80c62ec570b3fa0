"""Matrices that exercise every part of a report."""

from msgspec.structs import replace

from mutator.matrix import Cell, Explanation, Frame, Odds, Picture, Shard, Witness
from tests.analysis.matrices import drawn, random_rows, with_cells

CHECKS, CALLS, LAW, BROKEN = (
    f"tests/test_calc.py::test_{name}" for name in ("checks", "calls", "law", "broken")
)
TEN_TICKS = f"[{', '.join(['Tick()'] * 10)}]"
OFFERED_TEST = "def test_add():\n    assert add(1, 1) == 2\n"

# What would be markup, a command or a control sequence somewhere, with nothing behind it.
AWKWARD = (
    "=1+1;=2 <b>bold</b> @someone #12 www.example.com [a](b) | \\| ` ``` *x* $(x) 'q' \"d\" %0A,"
    "{0} ]]> &amp; \x1b[31m\x00\x9b\u202e\ud800\uffff\r\n::notice::a\n  ::notice::b ##[group]c 蛇"
)


def everything(**fields):
    """Each status, each outcome and each reason for survival."""
    kill = Cell(
        property=CHECKS,
        mutant="lucky",
        outcome="killed",
        counterexample={"x": "977"},
        odds=Odds(1000, 10),
    )
    witness = Witness(
        call="add(1, 1)", original="returned 2", mutant="returned 0", test=OFFERED_TEST
    )
    unnoticed = Explanation(witness=witness, calls=40, differing_calls=3)
    matrix = drawn(
        {CHECKS: "k.kt....--s.-", CALLS: ".cc.....--x.-", LAW: "........----.", BROKEN: "-" * 13},
        mutants={
            0: {"id": "no-walls", "operator": "named", "about": "Walks off the board."},
            4: {"id": "lucky", "why": "unlucky", "explanation": Explanation(kill=kill)},
            5: {"id": "unseen", "why": "unnoticed", "explanation": unnoticed, "operator": "body"},
            6: {"id": "same", "why": "no_difference", "explanation": Explanation(calls=40)},
            8: {"id": "far", "explanation": Explanation(nearest_line=8)},
            9: {"status": "broke_import", "note": "Traceback:\n  y = a - b\nNameError: b\n"},
            11: {"status": "accepted", "note": "b is always 0"},
            12: {"operator": "named", "id": "missed"},
        },
        properties={
            CHECKS: {"discards": 100, "statistics": {"empty": 25}},
            LAW: {"weak": True},
            BROKEN: {"unusable": "fails", "output": "E   assert 1 == 2"},
        },
        drawings={"start": "o..", "stopped": "..x", "gone": "..."},
        warnings=("The accepted mutant 'old' no longer exists.",),
        **fields,
    )
    start = Frame("start", "start")
    first = replace(
        matrix.cells[0],
        counterexample={"actions": TEN_TICKS},
        original={"actions": "[Up()]"},
        shrinks=4,
        failure="assert in_bounds(head)",
        real_bug={"actions": "[]"},
        picture=Picture((start, Frame("tick", "stopped")), (start, Frame("tick", "gone"))),
    )
    return replace(matrix, cells=(first, *matrix.cells[1:]))


def awkward(text=AWKWARD):
    """`text` wherever users' text can be."""
    witness = Witness(call=text, original=text, mutant=text, test=text)
    common = {"file": text, "function": text, "about": text, "note": text, "replacement": text}
    common["diff"] = f"--- a\n+++ b\n@@ -1 +1 @@\n-{text}\n+{text}\n"
    own = [
        {"operator": "named"},
        {"operator": text},
        {"operator": "body", "why": "unnoticed", "explanation": Explanation(witness=witness)},
        {"operator": "named"},
        {"status": "error"},
    ]
    matrix = drawn(
        {f"{text} 1": "kk..-", f"{text} 2": ".k..-", f"{text} 3": ".....", text: "-----"},
        mutants={
            index: {**common, **each, "id": f"{text} {index}"} for index, each in enumerate(own)
        },
        properties={
            f"{text} 1": {"source": text, "file": text, "statistics": {text: 1}},
            text: {"unusable": "fails", "output": text},
        },
        sources={text: text},
        drawings={"one": text, "other": ""},
        warnings=(text,),
    )
    values = {text: text}
    return with_cells(
        matrix,
        counterexample=values,
        original=values,
        real_bug=values,
        failure=text,
        location=text,
        picture=Picture((Frame(text, "one"),), (Frame(text, "other"),)),
    )


def large(properties=120, mutants=400):
    rows = random_rows(0, properties, mutants, "kc" + "." * 150 + "-" * 50)
    return drawn(
        {f"tests/test_a.py::test_{n // 2}[{n}]": row for n, row in enumerate(rows.values())},
        mutants={
            index: {"function": f"Codec.step_{index % 90}"}
            | ({} if index % 9 else {"operator": "named"})
            for index in range(mutants)
        },
    )


SAMPLES = {
    "everything": everything(),
    "first kill": everything(first_kill=True),
    "cut short": drawn({"p": "k-"}, mutants={1: {"status": "pending"}}, complete=False),
    "empty shard": drawn({"p": ""}, shard=Shard(2, 2, "")),
    "empty": drawn({}),
    "awkward": awkward(),
    "large": large(),
}
