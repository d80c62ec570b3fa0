"""Scripts: a few lines of calls of the project's public names, of which the last is observed.

Each statement of a script is one line, and the same text becomes the body of a suggested test.
"""

import ast
from collections.abc import Sequence
from typing import Literal, NamedTuple

# By the name that scripts use: a module, and a name in it or "" for the module itself.
Imports = dict[str, tuple[str, str]]

USUAL_IMPORTS: Imports = {
    **{name: (name, "") for name in ("asyncio", "copy", "pickle", "pytest")},
    "islice": ("itertools", "islice"),
}
RESULT = "__result__"  # the value of the last line
PRINTED = "capsys.readouterr().out"

_BINARY = {"add": "+", "sub": "-", "mul": "*", "truediv": "/", "floordiv": "//", "mod": "%"} | {
    **{"pow": "**", "matmul": "@", "and": "&", "or": "|", "xor": "^"},
    **{"lshift": "<<", "rshift": ">>"},
}
_COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_BUILTINS = ("abs", "bool", "bytes", "float", "int", "len", "next", "repr", "round", "str")
# How a program uses each special method. {0} is the object.
SPECIAL_METHODS = {
    **{f"__{name}__": f"{{0}} {sign} {{1}}" for name, sign in (_BINARY | _COMPARISONS).items()},
    **{f"__r{name}__": f"{{1}} {sign} {{0}}" for name, sign in _BINARY.items()},
    **{f"__{name}__": f"{name}({{0}})" for name in _BUILTINS},
    **dict.fromkeys(["__reduce__", "__getstate__"], "pickle.loads(pickle.dumps({0}))"),
    **{"__neg__": "-{0}", "__pos__": "+{0}", "__invert__": "~{0}", "__contains__": "{1} in {0}"},
    **{"__getitem__": "{0}[{1}]", "__setitem__": "{0}[{1}] = {2}", "__delitem__": "del {0}[{1}]"},
    **{"__iter__": "iter({0})", "__reversed__": "reversed({0})", "__hash__": "len({{{0}, {0}}})"},
    **{"__copy__": "copy.copy({0})", "__deepcopy__": "copy.deepcopy({0})"},
    "__format__": "format({0}, {1})",
}


class Parameter(NamedTuple):
    name: str
    is_required: bool
    passed: Literal["either", "position", "keyword", "many"]
    samples: tuple[str, ...] = ()  # by its type hint and its default
    is_finite: bool = False  # its hint allows no other values
    classes: tuple[str, ...] = ()  # of the project, in its hint


class Entry(NamedTuple):
    """Something public: a function or class to call, a value, or a method or attribute."""

    kind: Literal["call", "value", "method", "attribute"]
    name: str  # a property's setter is a method whose name ends in " ="
    owner: str  # the class of a method or an attribute, or the one that a call makes
    file: str  # the source that defines it; "" if that is not mutated
    function: str  # its qualified name there
    parameters: tuple[Parameter, ...] = ()
    takes_any_keyword: bool = False


class ListPublic(NamedTuple):
    """Import these sources, if no test has. Gives `Public`."""

    files: tuple[str, ...]


class Public(NamedTuple):
    entries: tuple[Entry, ...]
    enums: dict[str, tuple[str, ...]]
    imports: Imports


class NoteCalls(NamedTuple):
    """Write the test's calls of public names as scripts. Gives `Noted`."""

    imports: Imports


class Noted(NamedTuple):
    direct: dict[str, list[str]]  # the test's own calls, by the name that is called
    indirect: dict[str, list[str]]  # some of those that the project made
    values: dict[str, list[str]]  # by the name of the parameter that got them
    imports: Imports


class Evaluate(NamedTuple):
    """Run scripts, one after another. Gives `Evaluated`."""

    scripts: tuple[str, ...]
    imports: Imports


class Observation(NamedTuple):
    # "refused" is an exception that the project raises on purpose in the last line. "stopped" is
    # a script that took too long, or reached for the world outside its folder.
    ending: Literal["returned", "refused", "crashed", "stopped"]
    hits: int = 0
    error: str = ""  # the name of the exception's class
    warning: str = ""
    # What a test could check afterwards: the value of each expression, as an expression.
    facets: dict[str, str] = {}  # noqa: RUF012
    form: str = "{}"  # how the last line's value was taken, such as "list({})"
    result_class: str = ""
    receiver: tuple[int, str] | None = None  # the first operand of a class of the project
    uses_cwd: bool = False


class Evaluated(NamedTuple):
    observations: tuple[Observation, ...]  # fewer than the scripts, if too many were slow
    imports: Imports


class TryTests(NamedTuple):
    """Run the test functions of a module, in order. It gives no details."""

    source: str


JobWithoutTest = ListPublic | Evaluate | TryTests


def operand_name(index: int) -> str:
    """What a facet calls an operand of the last line."""
    return f"__operand{index}__"


def main_expression(statement: ast.stmt) -> ast.expr:
    """What a statement evaluates, assigns to or deletes."""
    if isinstance(statement, ast.Assign | ast.Delete):
        return statement.targets[0]
    assert isinstance(statement, ast.Expr)
    return statement.value


def operands(node: ast.expr) -> list[ast.expr]:
    """The receiver and the arguments of a call, or the two sides of an operator."""
    match node:
        case ast.Call(func, args, keywords):
            receiver = [func.value] if isinstance(func, ast.Attribute) else []
            return [*receiver, *args, *(keyword.value for keyword in keywords)]
        case ast.Subscript(value, index):
            return [value, index]
        case ast.Compare(left, _, [right]) | ast.BinOp(left, _, right):
            return [left, right]
        case ast.Attribute(value) | ast.UnaryOp(_, value):
            return [value]
    return []


def primary(code: str) -> str:
    """The expression, in parentheses if a dot or an operator beside it would need them."""
    if code.isidentifier():
        return code
    loose = ast.BinOp | ast.Compare | ast.Lambda
    return f"({code})" if isinstance(ast.parse(code, mode="eval").body, loose) else code


def call_text(entry: Entry, receiver: str, arguments: Sequence[str]) -> str:
    """The line that uses an entry. A function has no receiver."""
    if entry.kind in ("call", "value"):
        return entry.name + f"({', '.join(arguments)})" * (entry.kind == "call")
    if template := SPECIAL_METHODS.get(entry.name):
        parts = [primary(part) for part in (receiver, *arguments)]
        if "[{1}]" in template and parts[1].startswith("slice("):
            bounds = map(ast.unparse, operands(ast.parse(parts[1], mode="eval").body))
            parts[1] = ":".join(bound * (bound != "None") for bound in bounds).removesuffix(":")
        return template.format(*parts)
    if entry.name.endswith(" ="):
        return f"{primary(receiver)}.{entry.name} {', '.join(arguments)}"
    member = "" if entry.name == "__call__" else f".{entry.name}"
    return primary(receiver) + member + f"({', '.join(arguments)})" * (entry.kind == "method")
