import pytest

from mutator.mutation import apply_edits
from mutator.rewrite.cst.tree import Tree
from mutator.rewrite.generated import OPERATORS, generate

EXAMPLES = [
    pytest.param(operator, before, after, id=f"{operator.name}: {before!r}")
    for operator in OPERATORS
    for before, after in operator.examples.items()
]


@pytest.mark.parametrize(("operator", "before", "after"), EXAMPLES)
def test_an_operator_does_what_its_examples_say(save, operator, before, after):
    changes = [
        change
        for place in Tree(save(before)).places
        if isinstance(place.node, operator.node_types)
        for change in operator.propose(place.node, place)
    ]
    assert sorted(apply_edits(before, [change]) for change in changes) == sorted(after)


def test_every_operator_has_its_own_name_an_example_and_a_row_in_the_manual(pytestconfig):
    manual = (pytestconfig.rootpath / "docs" / "operators.md").read_text(encoding="utf-8")
    assert len({operator.name for operator in OPERATORS}) == len(OPERATORS)
    for operator in OPERATORS:
        assert any(operator.examples.values())
        assert f"| `{operator.name}` |" in manual


@pytest.mark.parametrize(
    ("operator", "before", "after"),
    [
        ("condition", "if(a):f()", "if True:f()"),
        ("operand", "if(a)and b:f()", "if b:f()"),
        ("condition", "x = a if(b)else c", "x = a if True else c"),
        ("negation", "x = a if not(b)else c", "x = a if (b)else c"),
        ("arithmetic", "x = -a ** b", "x = -(a * b)"),
        ("bound", "x = a[0 ** b:0]", "x = a[0 ** b:-1]"),
        ("unwrap", "x = abs(a\n + b)", "x = (a\n + b)"),
        ("unwrap", "x = sorted(a for a in b)", "x = (a for a in b)"),
        ("operand", "x = f'{a or {b}}'", "x = f'{ {b}}'"),
        ("keyword", "f(\n a,  # one\n b=c,  # two\n)", "f(\n a,  # one\n)"),
        ("keyword", "f(\n a=b,\n # why\n c=d,\n)", "f(\n # why\n c=d,\n)"),
        ("operand", "x = (\n a  # one\n and b\n)", "x = (\n a  # one\n)"),
        ("operand", "x = (\n a\n or b\n and c\n)", "x = (\n a\n or c\n)"),
        ("operand", "f(\n a\n and b,\n c,\n)", "f(\n a,\n c,\n)"),
        ("operand", "x = a \\\n and b\ny = 1", "x = a\ny = 1"),
        ("decorator", "@a\n# why\ndef f(): g()", "# why\ndef f(): g()"),
        ("number", "try: f()\nexcept E :x = 1", "try: f()\nexcept E :x = 2"),
        ("number", "\fé = 'ü'; x = 1", "\fé = 'ü'; x = 2"),
    ],
)
def test_an_edit_fits_its_surroundings(mutants, operator, before, after):
    assert after in mutants(before, operator)


@pytest.mark.parametrize(
    ("operator", "before", "after"),
    [
        ("bound", "range(5)", ["range(1, 5)", "range(4)", "range(6)"]),
        ("bound", "range(2, 5)", ["range(3, 5)", "range(2, 4)", "range(2, 6)"]),
        ("bound", "range(a, *b)", []),
        ("bound", "a[None:None]", []),
        ("pair", "a.split(b, maxsplit=c)", ["a.rsplit(b, maxsplit=c)"]),
        ("pair", "a.split()", []),
        ("unwrap", "a = b.replace(c, d)", ["a = b"]),
        ("unwrap", "a = title(b), b.pop()", []),
        ("argument", "f(a + b)", []),
        ("arithmetic", "a @ b", ["a * b"]),
        ("operand", "a and b and a", ["b and a", "a and a", "a and b"]),
        ("number", "a if 7 else b", []),
        ("number", "x = 7 if a else b", ["x = 8 if a else b"]),
        ("string", "match a:\n case _ if 'b': f()", []),
        ("return", "def f(): g(); yield from a; return", []),
        ("statement", "def f():\n if a: return\n b = c", ["def f():\n if a: pass\n b = c"]),
    ],
)
def test_an_operator_makes_these_mutants_and_no_others(mutants, operator, before, after):
    assert sorted(mutants(before, operator)) == sorted(after)


@pytest.mark.parametrize("kind", [int, float, str, bytes, list, dict, set])
def test_a_body_also_returns_the_empty_value_of_its_annotation(mutants, kind):
    returned = []
    for text in mutants(f"def f() -> {kind.__name__}: return g()", "body"):
        exec(text, scope := {})
        returned.append(repr(scope["f"]()))
    assert returned == ["None", repr(kind())]


@pytest.mark.parametrize(
    ("operator", "code", "about"),
    [
        ("keyword", "f(ab=c)", "`ab=c` was dropped"),
        ("unwrap", "f(a.strip())", "`.strip()` was dropped"),
        ("bound", "a[b:]", "`b` became `b + 1`"),
        ("string", "x = ''", "`''` became `'XX'`"),
    ],
)
def test_a_mutant_quotes_the_code_that_it_changes(save, operator, code, about):
    assert about in [each.about for each in generate(save(code)) if each.operator == operator]
