"""Lists what one piece of code mentions: its literals, and the names that lead to more code."""

import ast
import re
from collections.abc import Iterable, Iterator
from enum import IntEnum
from types import CodeType

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
Dotted = tuple[str, ...]  # `shop.LIMIT` is ("shop", "LIMIT")

SCALARS = (int, float, str, bytes)

# The text given to these is for people to read, and decides nothing.
_MESSAGES = {
    *("classify", "collect", "label", "fail", "skip", "print"),
    *("debug", "info", "warn", "warning", "error", "exception", "critical"),
}
_COMPARISONS = {
    *("count", "find", "rfind", "index", "get", "isclose", "max", "min", "startswith", "endswith"),
    *("partition", "rpartition", "split", "rsplit", "removeprefix", "removesuffix", "replace"),
}
_WORD = re.compile(r"(?<![\\\w<])\w{2,}")  # in a list of words, or in a regular expression


class Role(IntEnum):
    """What the code does with a value. The lower, the likelier it is to mark a boundary."""

    LENGTH = 0  # it is compared with a length
    COMPARED = 1
    OTHER = 2


class Mentions:
    """The literals and names of some code, each with its role."""

    def __init__(self) -> None:
        self.literals: list[tuple[object, Role]] = []
        self.formulas: list[tuple[ast.expr, Role]] = []  # arithmetic, such as `60 * MINUTE`
        self.names: list[tuple[Dotted, Role]] = []
        self.attributes: list[tuple[str, Role]] = []
        self.assigned: set[str] = set()  # the attributes and the containers that it stores to
        self.imports: dict[str, ast.Import | ast.ImportFrom] = {}  # by the name that they bind
        self.locals: set[str] = set()
        self._lengths = {"len"}  # and the variables that hold one

    @classmethod
    def of_function(cls, node: Function) -> "Mentions":
        found = cls()
        found._read([*node.args.defaults, *filter(None, node.args.kw_defaults)], Role.COMPARED)
        found._read([part for part in ast.walk(node.args) if isinstance(part, ast.arg)], Role.OTHER)
        found._read([node.body] if isinstance(node, ast.Lambda) else node.body, Role.OTHER)
        found.formulas = [each for each in found.formulas if found._is_constant(each[0])]
        # An import under a condition may be meant not to run.
        for statement in [] if isinstance(node, ast.Lambda) else node.body:
            if isinstance(statement, ast.Import | ast.ImportFrom):
                found.imports |= {bound_name(alias): statement for alias in statement.names}
        return found

    @classmethod
    def of_value(cls, node: ast.AST) -> "Mentions":
        """For the right side of an assignment, whose role is that of the name."""
        found = cls()
        found._read([node], Role.OTHER)
        found._note(node, Role.COMPARED if isinstance(node, ast.List | ast.Tuple) else Role.OTHER)
        return found

    @classmethod
    def of_bytecode(cls, code: CodeType) -> "Mentions":
        """For code that has no source, as in `python -c`. Roles are not known."""
        found = cls()
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                inner = cls.of_bytecode(constant)
                found.literals += inner.literals
                found.names += inner.names
            else:
                found.literals += [(part, Role.COMPARED) for part in flattened(constant)]
        found.names += [((name,), Role.COMPARED) for name in (*code.co_names, *code.co_freevars)]
        found.attributes = [(name, role) for (name, *_), role in found.names]
        return found

    def _read(self, nodes: Iterable[ast.AST], role: Role) -> None:
        # A loop, since a long chain of `elif` or `+` would be too deep to recurse into.
        pending = [(node, role) for node in nodes][::-1]
        while pending:
            node, role = pending.pop()
            self._note(node, role)
            pending += reversed(list(self._parts(node, role)))

    def _note(self, node: ast.AST, role: Role) -> None:
        match node:
            case ast.Constant(value) if type(value) in SCALARS:
                self.literals.append((value, role))
            case ast.BinOp() | ast.UnaryOp():
                self.formulas.append((node, role))
            case ast.List(parts) | ast.Tuple(parts) if role < Role.OTHER and len(parts) > 1:
                if all(isinstance(part, ast.Constant | ast.UnaryOp) for part in parts):
                    self.formulas.append((node, role))
            case ast.Call(ast.Attribute(ast.Constant(str(words)), "split")) | ast.Call(
                ast.Attribute(ast.Name("re")), [ast.Constant(str(words)), *_]
            ):
                self.literals += [(word, Role.COMPARED) for word in _WORD.findall(words)]
            case ast.Subscript(ast.Name(name), ctx=ast.Store()):
                self.assigned.add(name)
            case ast.Name(name, ast.Store()) | ast.arg(name):
                self.locals.add(name)
            case ast.Attribute(attr=name, ctx=ast.Store()):
                self.assigned.add(name)
            case ast.Attribute(attr=name):
                self.attributes.append((name, role))
            case ast.Import(aliases) | ast.ImportFrom(names=aliases):
                self.locals.update(map(bound_name, aliases))
            case ast.Assign([ast.Name(name)], value) | ast.NamedExpr(ast.Name(name), value):
                if self._measures(value):
                    self._lengths.add(name)
        if isinstance(getattr(node, "ctx", None), ast.Load) and (name_parts := dotted(node)):
            self.names.append((name_parts, role))

    def _parts(self, node: ast.AST, role: Role) -> Iterator[tuple[ast.AST, Role]]:
        """The parts of a node that may matter to a result, with their roles."""
        parts: Iterable[ast.AST] = ast.iter_child_nodes(node)
        match node:
            case ast.Raise() | ast.Expr(ast.Constant()) | ast.UnaryOp(ast.USub(), ast.Constant()):
                parts = ()
            case ast.BinOp(ast.Constant(int()), ast.Pow() | ast.LShift(), ast.Constant(int())):
                parts = ()  # in `2**31`, only the result is of interest
            case ast.Assert(test):
                parts = [test]
            case ast.arg() | ast.AnnAssign(value=None):
                parts = ()
            case ast.AnnAssign(value=ast.expr() as value):
                parts = [value]
            case ast.Compare():
                role = Role.LENGTH if self._measures(node) else Role.COMPARED
            case ast.pattern() | ast.Subscript() | ast.BinOp(op=ast.Mod()):
                role = min(role, Role.COMPARED)
            case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
                if name in _MESSAGES:
                    parts = (p for p in ast.iter_child_nodes(node) if not _is_text(p))
                elif name in _COMPARISONS:
                    role = min(role, Role.COMPARED)
        return ((part, role) for part in parts)

    def _is_constant(self, formula: ast.expr) -> bool:
        names = (part.id for part in ast.walk(formula) if isinstance(part, ast.Name))
        return self.locals.isdisjoint(names)

    def summary(self) -> object:
        """Equal for two functions only if they lead to the same constants."""
        formulas = {(ast.dump(formula), role) for formula, role in self.formulas}
        literals = {(repr(value), role) for value, role in self.literals}
        imports = {ast.dump(statement) for statement in self.imports.values()}
        # The order of the other names decides how far away a constant counts as being.
        names = [each for each in self.names if each[0][0] not in self.locals - self.imports.keys()]
        order = [*dict.fromkeys(names)], [*dict.fromkeys(self.attributes)]
        return formulas, literals, imports, order, self.assigned

    def _measures(self, node: ast.AST) -> bool:
        return any(isinstance(n, ast.Name) and n.id in self._lengths for n in ast.walk(node))


def _is_text(node: ast.AST) -> bool:
    return isinstance(node, ast.JoinedStr) or isinstance(getattr(node, "value", None), str)


def bound_name(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def dotted(node: ast.AST) -> Dotted:
    """The parts of a name such as `shop.LIMIT`; none for any other expression."""
    parts: list[str] = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return (node.id, *reversed(parts)) if isinstance(node, ast.Name) else ()


def flattened(value: object) -> list[object]:
    """The numbers and strings in a value that cannot change."""
    if type(value) is tuple or type(value) is frozenset:
        return [scalar for part in value for scalar in flattened(part)]
    return [value] if type(value) in SCALARS else []
