import ast
import dis
import inspect
import pickle
import re
import sys
import textwrap
import warnings

import pytest

from mutator.mutation import apply_edits
from mutator.rewrite.generated import duplicates, generate

TRICKY = """
import enum
LIMIT = 1 + 1
class Color(enum.Flag):
    RED = 1 << 0
    def mixed(self, *others, weight=0.5) -> "Color":
        return super().mixed(*others, weight=weight) or self
def counter(start):
    print(total := start)
    def step(by=1):
        nonlocal total
        total += by
        total += by
        return total
    return step
def route(message, /):
    match message:
        case {1: a, 2: b} | [a, b, -1] if a is 1:
            return f"{a!r:>{b + 1}} {message['k']}"
        case Point(x=0, y=None) | True:
            pass
        case _:
            raise ValueError("\\d")
async def pump(queue):
    async with queue as items:
        async for item in items:
            if item in {1, 2} and item != 0 and item != 0:
                continue
            try:
                yield [await each for each in item[1:-1] if not each]
            except* (KeyError, OSError):
                await queue.close(force=True)
def last(xs):
    for x in xs:
        xs.pop(); xs.pop()
        continue
    while 1:
        if xs: break
    xs.clear()
    return None
"""
NEWER = """
type Pair[T = int] = tuple[T, T]
def first[T: (int, str), *Ts, **P](pair: Pair[T]) -> T:
    return f"{pair["a" + "b"]:{"<"}{3}} {f"{1 +
        2}"}"
"""


def program(text):
    """The compiled code, as if the text were one line."""
    with warnings.catch_warnings(action="ignore"):
        module = ast.parse(text)
        for node in ast.walk(module):
            if hasattr(node, "lineno"):
                node.lineno = node.end_lineno = node.col_offset = node.end_col_offset = 1
        return described(compile(module, "m.py", "exec"))


def described(code):
    used = {each.arg for each in dis.get_instructions(code) if each.opcode in dis.hasconst}
    kept = [c if n in used or type(c) is str else None for n, c in enumerate(code.co_consts)]
    constants = [described(c) if inspect.iscode(c) else repr(c) for c in kept]
    return code.co_code, code.co_names, code.co_flags, code.co_exceptiontable, *constants


def site_text(source, edit):
    start, end = (source.line_starts[p.line - 1] + p.column for p in (edit.site, edit.site_end))
    return source.text[start:end]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "code",
    [
        pytest.param(TRICKY, id="tricky"),
        pytest.param(inspect.getsource(textwrap.dedent), id="real"),
        pytest.param(
            NEWER, id="3.13", marks=pytest.mark.skipif(sys.version_info < (3, 13), reason="syntax")
        ),
    ],
)
def test_every_mutant_compiles_to_a_program_of_its_own(mutants, code):
    programs = [program(text) for text in [code, *mutants(code)]]
    assert len(set(programs)) == len(programs) > 5


@pytest.mark.parametrize("tokens", [0, 8, 30])
def test_code_too_large_to_compile_whole_loses_no_mutant_and_gains_no_broken_one(
    mutants, monkeypatch, tokens
):
    expected = {program(text) for text in mutants(TRICKY)}
    monkeypatch.setattr(duplicates, "MAX_PIECE_TOKENS", tokens)
    assert {program(text) for text in mutants(TRICKY)} - {program(TRICKY)} == expected


def test_constants_that_are_equal_but_of_other_types_are_other_programs(mutants):
    assert mutants("x = 2 // 2", "arithmetic") == ["x = 2 / 2"]


def test_the_body_mutant_outranks_its_repeats(save):
    assert [m.operator for m in generate(save("def f():\n    return g\n"))] == ["body"]


@pytest.mark.parametrize("header", ["def", "async def"])
def test_a_generator_stays_one(mutants, header):
    found = mutants(f"{header} f(xs):\n    xs.sort()\n    yield xs\n")
    assert len(found) == 3
    for text in found:
        scope = {}
        exec(text, scope)
        assert inspect.isgeneratorfunction(scope["f"]) or inspect.isasyncgenfunction(scope["f"])


def test_code_that_runs_at_import_is_mutated_and_says_where_it_is(save):
    source = save("""
        SIZE = 1
        @dataclass(frozen=True)
        class Box:
            width: int = 2
            def grow(self, by=3):
                def twice(): return 4
                return twice
    """)
    found = {(m.about, m.function) for m in generate(source)}
    assert found >= {
        ("`1` became `2`", "<module>"),
        ("`True` became `False`", "Box"),
        ("`2` became `3`", "Box"),
        ("`3` became `4`", "Box.grow"),
        ("`4` became `5`", "Box.grow.twice"),
    }


@pytest.mark.parametrize(
    ("code", "operator", "sites"),
    [
        ("x = (a and b)", "logic", ["a and b"]),
        ("x = a and b", "operand", ["a", "b"]),
        ("x = c or a == b", "compare", ["a == b"]),
        ("x = c or f(a=b)", "keyword", ["f(a=b)"]),
        ("@a.b\ndef f(): g()", "decorator", ["a.b"]),
        ("def f():\n 'Doc.'\n g()\n h()", "body", ["g()"]),
        ("def f():\n @a\n def g(): ...", "body", ["g(): ..."]),
        ("try: f()\nexcept E: g(); h()", "handler", ["g()"]),
        ("match a:\n case B(): f()\n case C() if d: g()", "case", ["f()", "d"]),
        ("match a:\n case [1]: f()", "number", ["match a:\n case [1]: f()"]),
    ],
)
def test_a_site_is_what_must_run_for_the_change_to_matter(save, code, operator, sites):
    source = save(code)
    found = [m.edits[0] for m in generate(source) if m.operator == operator]
    assert [site_text(source, edit) for edit in found] == sites


def test_results_are_in_source_order_and_survive_pickling(save):
    source = save(TRICKY)
    mutations = generate(source)
    starts = [m.edits[0].start for m in mutations]
    assert starts == sorted(starts)
    assert pickle.loads(pickle.dumps(mutations)) == generate(pickle.loads(pickle.dumps(source)))


def test_ids_are_unique_and_need_no_quotes(save):
    paths = ["a/b.py", "a/c/__init__.py", "-a b's [1].py"]
    ids = [m.id for path in paths for m in generate(save(TRICKY, path))]
    assert len(set(ids)) == len(ids)
    assert all(re.fullmatch(r"\w[\w.]*:[a-z]+-[0-9a-f]{6}(-\d+)?", each) for each in ids)
    assert any(each.startswith("a.b.Color.mixed:body-") for each in ids)


def test_mutants_of_identical_lines_are_numbered_in_order(save):
    first, *twins = (m.id for m in generate(save("f(1)\n" * 3)) if m.operator == "number")
    assert twins == [f"{first}-2", f"{first}-3"]


@pytest.mark.parametrize("code", ["f(1, 1)", "f(1)\ng(1)"])
def test_mutants_that_differ_in_their_line_or_column_need_no_number(save, code):
    one, other = (m.id for m in generate(save(code)) if m.operator == "number")
    assert not other.startswith(one)


def test_ids_stay_when_other_lines_change(save):
    before = "def f(a):\n    if a < 1:\n        g(a + 1)\n    return a\n"
    after = (
        "import os\ndef f(a):\n    a.check(a < 1)\n    with a:\n"
        "        if a < 1:  # why\n            g(a + 1)\n    return a\n"
    )
    old, new = ({(m.id, m.about) for m in generate(save(code))} for code in (before, after))
    assert old < new


@pytest.mark.parametrize(
    ("code", "operator", "count"),
    [
        pytest.param(f"T = {list(range(2000))}", "number", 2000, id="table"),
        pytest.param("if a: f()\n" + "elif b: f()\n" * 300, "condition", 602, id="elif"),
        pytest.param("x = " + " + ".join(["a"] * 900), "arithmetic", 899, id="sum"),
        pytest.param("x = a" + ".b(c=d)" * 400, "keyword", 400, id="methods"),
        pytest.param("def f(a):\n" + " a.b()\n a.c()\n" * 1000, "statement", 2000, id="function"),
    ],
)
def test_large_code_is_mutated_throughout(save, code, operator, count):
    source = save(code)
    found = [m for m in generate(source, whole_tables=True) if m.operator == operator]
    assert len(found) == count
    assert compile(apply_edits(source.text, found[-1].edits), "m.py", "exec")


def test_a_large_table_gives_a_sample_that_outlasts_an_edit_to_another_row(save):
    def table(last):
        rows = "".join(f"    ({n}, -{n + 1}),\n" for n in [*range(300), last])
        return [m.id for m in generate(save(f"SMALL = [1, 2]\nLARGE = [\n{rows}]\n"))]

    before, after = table(300), table(999)
    small = [m.id for m in generate(save("SMALL = [1, 2]\n"))]
    assert set(small) < set(before)
    assert 20 <= len(before) - len(small) <= 21  # and perhaps the assignment's own
    assert len(set(before) - set(after)) <= 1


def test_code_with_a_constant_slice_has_mutants(mutants):
    assert mutants("y = x[1:] + z", "arithmetic") == ["y = x[1:] - z"]
