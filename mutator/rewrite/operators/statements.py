"""Operators on statements, clauses and whole functions."""

from collections.abc import Iterator

import libcst as cst

from mutator.rewrite.cst.queries import (
    body_statements,
    excerpt,
    is_literal,
    is_name,
    last_name,
    own_places,
    statements,
)
from mutator.rewrite.cst.tree import Place
from mutator.rewrite.operators.base import (
    Change,
    drop_item,
    drop_lines,
    dropped,
    operator,
    replace,
    replace_token,
)
from mutator.rewrite.operators.expressions import ARITHMETIC, BITWISE

# Plain values to return, by annotation. Returning `None` instead mostly crashes the caller, which
# says little about a property.
_PLAIN_VALUES = {
    "bool": ("True", "False"),
    "int": ("0",),
    "float": ("0.0",),
    "str": ('""',),
    "bytes": ('b""',),
    "list": ("[]",),
    "dict": ("{}",),
    "set": ("set()",),
}


@operator(
    "body",
    cst.FunctionDef,
    examples={
        "def f():\n 'Why.'\n g()\n return a": ["def f():\n 'Why.'\n return None"],
        "def f() -> int: return a": ["def f() -> int: return None", "def f() -> int: return 0"],
        "def f(): yield a": ["def f(): yield from ()"],
        "async def f(): yield a": ["async def f(): return; yield"],
    },
)
def body(node: cst.FunctionDef, place: Place) -> Iterator[Change]:
    old = body_statements(place)
    if any(isinstance(inner.node, cst.Yield) for inner in own_places(place)):
        bodies = ["return; yield" if node.asynchronous else "yield from ()"]
    else:
        bodies = [f"return {value}" for value in ("None", *_plain_values(node))]
    # The decorators tell a property's setter from its getter.
    accessors = {last_name(each.decorator) for each in node.decorators} & {"setter", "deleter"}
    for text in bodies:
        about, identity = f"the body became `{text}`", " ".join([text, *sorted(accessors)])
        yield Change(old[0].start, old[-1].end, text, about, place, old[0], identity)


def _plain_values(function: cst.FunctionDef) -> tuple[str, ...]:
    if not function.returns:
        return ()
    returned = function.returns.annotation
    generic = returned.value if isinstance(returned, cst.Subscript) else returned
    return _PLAIN_VALUES.get(last_name(generic).lower(), ())


@operator(
    "return",
    cst.Return,
    cst.Lambda,
    cst.Yield,
    examples={
        "def f():\n g()\n return a": ["def f():\n g()\n return None"],
        "def f():\n yield a": ["def f():\n yield None"],
        "lambda: a": ["lambda: None"],
        "lambda: None": ["lambda: 0"],
    },
)
def return_value(node: cst.Return | cst.Lambda | cst.Yield, place: Place) -> Iterator[Change]:
    value = node.body if isinstance(node, cst.Lambda) else node.value
    if is_name(value, "None"):
        if isinstance(node, cst.Lambda):
            yield replace(place[node.body], "0")
    elif isinstance(value, cst.BaseExpression) and not is_name(value, "True", "False"):
        yield replace(place[value], "None")


@operator(
    "assign",
    cst.Assign,
    cst.AnnAssign,
    examples={
        "a = f()": ["a = None"],
        "a: int = b": ["a: int = None"],
        "a = None": ['a = ""'],
        "a = 1": [],
        "a.b = f()": [],
    },
)
def assign(node: cst.Assign | cst.AnnAssign, place: Place) -> Iterator[Change]:
    if node.value is None:
        return
    if is_name(node.value, "None"):
        yield replace(place[node.value], '""')
    elif not is_literal(node.value) and _introduces_name(node, place):
        yield replace(place[node.value], "None")


def _introduces_name(node: cst.Assign | cst.AnnAssign, place: Place) -> bool:
    """Whether an assignment is the first mention of one of its variables in its function.

    Dropping such an assignment could only raise a NameError.
    """
    targets = (
        [each.target for each in node.targets] if isinstance(node, cst.Assign) else [node.target]
    )
    unpacked = [
        part
        for target in targets
        for part in (place[target].walk() if _unpacks(target) else [place[target]])
    ]
    first = place.tree.first_mentions
    return any(
        isinstance(part.node, cst.Name) and first.get((part.function, part.node.value)) is part
        for part in unpacked
    )


def _unpacks(target: cst.BaseExpression) -> bool:
    return isinstance(target, cst.Tuple | cst.List)


@operator(
    "augment",
    cst.AugAssign,
    examples={"a += b": ["a -= b", "a = b"], "a |= b": ["a &= b", "a = b"]},
)
def augment(node: cst.AugAssign, place: Place) -> Iterator[Change]:
    symbol = place[node.operator].text.removesuffix("=")
    yield replace_token(place, node.operator, (ARITHMETIC | BITWISE)[symbol] + "=")
    yield replace_token(place, node.operator, "=")


@operator(
    "statement",
    cst.Expr,
    cst.Assign,
    cst.AnnAssign,
    cst.AugAssign,
    cst.Del,
    cst.Raise,
    cst.Assert,
    cst.Return,
    cst.Break,
    cst.Continue,
    examples={
        "f()": ["pass"],
        "a.b = c": ["pass"],
        "a = b\na = c": ["a = b\npass"],
        "a += b; del c": ["pass; del c", "a += b; pass"],
        "if a: raise b": ["if a: pass"],
        "f()\nf()": ["pass\nf()"],
        "def f():\n yield a\n g()": ["def f():\n yield a\n pass"],
    },
)
def statement(node: cst.BaseSmallStatement, place: Place) -> Iterator[Change]:
    if _is_worth_dropping(node, place) and not _repeats_previous(place):
        yield Change(place.start, place.end, "pass", dropped(place.text), place)


def _is_worth_dropping(node: cst.BaseSmallStatement, place: Place) -> bool:
    if place in place.tree.holds_only_yield:
        return False  # the function would stop being a generator
    if _is_whole_body(place):
        return False  # that is the `body` operator's mutant
    if isinstance(node, cst.Return):
        return node.value is None or is_name(node.value, "None")
    if isinstance(node, cst.Assign | cst.AnnAssign):
        return node.value is not None and not _introduces_name(node, place)
    return True


def _is_whole_body(place: Place) -> bool:
    on_a_line = isinstance(place.parent.node, cst.SimpleStatementLine)
    block = place.parent.parent if on_a_line else place.parent
    short = len(block.children) <= 2 and len(place.parent.children) <= 2
    function = block.parent
    in_function = isinstance(function.node, cst.FunctionDef)
    return short and in_function and body_statements(function) == [place]


def _repeats_previous(place: Place) -> bool:
    """Whether a node equals the one before it. Dropping either would give the same program."""
    alone = isinstance(place.parent.node, cst.SimpleStatementLine) and not place.previous
    previous = place.parent.previous if alone else place.previous
    return previous is not None and previous.tokens == place.tokens and previous.text == place.text


@operator(
    "jump",
    cst.Break,
    cst.Continue,
    examples={
        "for a in b: break": ["for a in b: continue"],
        "for a in b: continue": ["for a in b: break"],
    },
)
def jump(node: cst.Break | cst.Continue, place: Place) -> Iterator[Change]:
    yield replace(place, "continue" if isinstance(node, cst.Break) else "break")


@operator("loop", cst.For, examples={"for a in b: f()": ["for a in (): f()"]})
def loop(node: cst.For, place: Place) -> Iterator[Change]:
    if not node.asynchronous:
        yield replace(place[node.iter], "()")


@operator(
    "case",
    cst.Match,
    cst.MatchOr,
    examples={
        "match a:\n case 1: f()\n case _: g()\n": [
            "match a:\n case _: g()\n",
            "match a:\n case 1: f()\n",
        ],
        "match a:\n case 1: f()": ["pass"],
        "match a:\n case 1 | 2: f()": [
            "pass",
            "match a:\n case 2: f()",
            "match a:\n case 1: f()",
        ],
    },
)
def case(node: cst.Match | cst.MatchOr, place: Place) -> Iterator[Change]:
    if isinstance(node, cst.MatchOr):
        yield from _each_dropped(place, [place[each.pattern] for each in node.patterns])
        return
    for arm in node.cases:
        pattern = place[arm.pattern].text
        about = dropped(f"case {pattern}")
        if len(node.cases) == 1:
            yield Change(
                place.start, place.end, "pass", about, place, identity=pattern, anchor=place[arm]
            )
        elif not _repeats_previous(place[arm]):
            site = place[arm.guard] if arm.guard else statements(place[arm.body])[0]
            yield drop_lines(place[arm], about)._replace(
                site=site, identity=pattern, anchor=place[arm]
            )


def _each_dropped(owner: Place, items: list[Place]) -> Iterator[Change]:
    spans = [(item.start, item.end) for item in items]
    return (drop_item(owner, spans, index) for index in range(len(items)))


@operator(
    "handler",
    cst.ExceptHandler,
    cst.ExceptStarHandler,
    examples={
        "try: f()\nexcept A as e: g()": ["try: f()\nexcept () as e: g()"],
        "try: f()\nexcept: g()": ["try: f()\nexcept (): g()"],
        "try: f()\nexcept* (A, B): g()": [
            "try: f()\nexcept* (B): g()",
            "try: f()\nexcept* (A): g()",
        ],
    },
)
def handler(node: cst.ExceptHandler | cst.ExceptStarHandler, place: Place) -> Iterator[Change]:
    # Catching fewer exceptions matters only to tests that ran the handler, so that is the site.
    site = statements(place[node.body])[0]
    if node.type is None:
        end = place.start + len("except")
        yield Change(end, end, " ()", "`except` catches nothing", place, site)
    elif isinstance(node.type, cst.Tuple) and _several_plain(node.type):
        kinds = [place[each.value] for each in node.type.elements]
        for change in _each_dropped(place[node.type], kinds):
            yield change._replace(site=site)
    else:
        caught = place[node.type]
        about = f"`except {excerpt(caught.text)}` catches nothing"
        yield Change(caught.start, caught.end, "()", about, caught, site)


def _several_plain(kinds: cst.Tuple) -> bool:
    return len(kinds.elements) > 1 and all(type(each) is cst.Element for each in kinds.elements)


@operator(
    "decorator",
    cst.Decorator,
    examples={
        "@a\n@b\ndef f(): g()": ["@b\ndef f(): g()", "@a\ndef f(): g()"],
        "@a\nclass B: c = d": ["class B: c = d"],
    },
)
def decorator(node: cst.Decorator, place: Place) -> Iterator[Change]:
    if not _repeats_previous(place):
        yield drop_lines(place, dropped(place.text))._replace(site=place[node.decorator])


OPERATORS = (return_value, assign, augment, jump, statement, loop, case, handler, decorator)
