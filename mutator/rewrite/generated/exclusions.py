"""Finds the code that gets no mutants, since no test could be expected to notice them.

That is types, docstrings, imports, stubs, code that never runs, logging, and the calls that the
user lists in `ignore_calls`.
"""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

import libcst as cst

from mutator.rewrite.cst.queries import (
    BLOCKS,
    body_statements,
    dotted_name,
    is_literal,
    is_name,
    is_overload,
    last_name,
    statements,
)
from mutator.rewrite.cst.tree import Place, Tree
from mutator.rewrite.generated.messages import message_texts

_NEVER = (cst.Annotation, cst.TypeAlias, cst.TypeParameters, cst.Import, cst.ImportFrom)
_EXITS = (cst.Return, cst.Raise, cst.Break, cst.Continue)
_TYPE_DECLARATIONS = {"TypeVar", "TypeVarTuple", "ParamSpec", "NewType", "TypeAliasType"} | {
    *("TypedDict", "NamedTuple", "assert_type", "reveal_type", "assert_never"),
}
_TYPE_DECORATORS = {"final", "override", "no_type_check", "type_check_only", "dataclass_transform"}
_TYPING_GENERICS = {"Literal", "Annotated", "Union", "Optional", "Callable", "Generic"} | {
    *("Protocol", "Type", "List", "Dict", "Set", "FrozenSet", "Tuple", "Concatenate"),
    *("Sequence", "Mapping", "MutableMapping", "Iterable", "Iterator", "Generator", "Awaitable"),
}
_BUILTIN_GENERICS = {"list", "dict", "set", "frozenset", "tuple", "type"}
_BUILTIN_TYPES = _BUILTIN_GENERICS | {"int", "float", "complex", "str", "bytes", "bool", "None"}
_LOGGER_FACTORIES = {"getLogger", "get_logger"}
_LOGGER_METHODS = {"debug", "info", "warning", "warn", "error", "exception", "critical"} | {
    *("fatal", "log", "trace", "success", "isEnabledFor", "basicConfig"),
    *("adebug", "ainfo", "awarning", "aerror", "aexception", "acritical"),
}
# `log`, `_LOG`, `audit_log`, `appLogger`, but not `catalog`.
_LOGGER_NAME = re.compile(r"(?i:(.*_)?log|.*logger|_*logging)_*|.*[a-z]Log")


class IgnoredCalls:
    """The calls that get no mutants: logging, and those that match the user's patterns."""

    def __init__(self, tree: Tree, patterns: Sequence[str]) -> None:
        self._patterns = patterns
        self._imported = dict(_imports(tree))
        self._loggers = set(_loggers(tree))

    def __contains__(self, node: cst.CSTNode | None) -> bool:
        if isinstance(node, cst.Await):
            node = node.expression
        if not isinstance(node, cst.Call):
            return False
        written = dotted_name(node.func)
        head, dot, rest = written.partition(".")
        names = {written, self._imported.get(head, head) + dot + rest}
        return any(map(self._logs, names)) or any(
            fnmatchcase(name, pattern) for name in names for pattern in self._patterns
        )

    def _logs(self, name: str) -> bool:
        receiver, _, method = name.rpartition(".")
        if method in _LOGGER_FACTORIES:
            return True
        return method in _LOGGER_METHODS and (
            receiver in self._loggers or any(map(_LOGGER_NAME.fullmatch, receiver.split(".")))
        )


def _imports(tree: Tree) -> Iterator[tuple[str, str]]:
    """Each name that an import binds, and the dotted name that it stands for."""
    for place in tree.places:
        if isinstance(alias := place.node, cst.ImportAlias):
            module = getattr(place.parent.node, "module", None)
            name = dotted_name(alias.name)
            bound = dotted_name(alias.asname.name) if alias.asname else name
            yield bound, f"{dotted_name(module)}.{name}" if module else name


def _loggers(tree: Tree) -> Iterator[str]:
    """The names that are assigned the result of `getLogger` or `get_logger`."""
    for place in tree.places:
        if isinstance(call := place.node, cst.Call) and last_name(call.func) in _LOGGER_FACTORIES:
            statement = place.parent.node
            if isinstance(statement, cst.Assign):
                yield from (dotted_name(each.target) for each in statement.targets)
            elif isinstance(statement, cst.AnnAssign):
                yield dotted_name(statement.target)


def left_alone(tree: Tree, ignore_calls: Sequence[str], *, messages: bool) -> set[Place]:
    """All the places in the tree that must not be mutated. With `messages`, those may be."""
    calls = IgnoredCalls(tree, ignore_calls)
    alone = set() if messages else set(message_texts(tree))
    for place in tree.places:
        if place.parent in alone:
            alone.add(place)
        elif place not in alone:
            alone.update(_spared_by(place, calls))
    return alone


def _spared_by(place: Place, calls: IgnoredCalls) -> Iterator[Place]:
    """The places that this node excludes from mutation: itself, some of its parts, or none."""
    node = place.node
    if type(node) is cst.Name:
        return  # by far the most common node
    if _is_spared(place, calls):
        yield place
    elif isinstance(node, BLOCKS):
        yield from _after_exit(statements(place))
    elif isinstance(node, cst.If | cst.While):
        yield from _never_run(node, place)
    elif isinstance(node, cst.Call) and last_name(node.func) == "cast" and len(node.args) == 2:
        if dotted_name(node.func) in ("cast", "typing.cast", "t.cast", "typing_extensions.cast"):
            yield place[node.args[0]]
    elif isinstance(node, cst.Assert) and node.msg:
        yield place[node.msg]


def _is_spared(place: Place, calls: IgnoredCalls) -> bool:
    match node := place.node:
        case cst.Call():
            return node in calls or last_name(node.func) in _TYPE_DECLARATIONS or _edits_all(node)
        case cst.Expr():
            return _does_nothing(node, calls) or _edits_all(node.value)
        case cst.Assign():
            exports = any(is_name(each.target, "__all__") for each in node.targets)
            return exports or node.value in calls or _is_alias(node, place)
        case cst.AnnAssign():
            declared = place[node.annotation.annotation].text.strip("'\"")
            return is_name(node.target, "__all__") or declared.endswith("TypeAlias")
        case cst.AugAssign():
            return is_name(node.target, "__all__")
        case cst.Subscript():
            return last_name(node.value) in _TYPING_GENERICS
        case cst.Decorator():
            name = dotted_name(node.decorator).rpartition(".")[2]
            return name in _TYPE_DECORATORS or node.decorator in calls
        case cst.FunctionDef():
            return is_overload(node) or _is_stub(place, calls)
    return isinstance(node, _NEVER)


def _is_stub(function: Place, calls: IgnoredCalls) -> bool:
    body = [each.node for each in body_statements(function)]
    match body:
        case [cst.Raise(exc=cst.BaseExpression() as raised)]:
            return dotted_name(raised) == "NotImplementedError"
    return all(_does_nothing(statement, calls) for statement in body)


def _does_nothing(statement: cst.CSTNode, calls: IgnoredCalls) -> bool:
    if not isinstance(statement, cst.Expr):
        return isinstance(statement, cst.Pass)
    value = statement.value
    constant = is_literal(value) and not isinstance(value, cst.FormattedString)
    return constant or isinstance(value, cst.Ellipsis) or value in calls


def _edits_all(node: cst.CSTNode) -> bool:
    callee = node.func if isinstance(node, cst.Call) else None
    return isinstance(callee, cst.Attribute) and is_name(callee.value, "__all__")


def _is_alias(node: cst.Assign, place: Place) -> bool:
    """Whether an assignment looks like a type alias, as `Cell = tuple[int, int]` does."""
    if not isinstance(node.targets[0].target, cst.Name):
        return False
    members, value = [], node.value
    while isinstance(value, cst.BinaryOperation) and isinstance(value.operator, cst.BitOr):
        members.append(value.right)
        value = value.left
    members.append(value)
    if len(members) == 1:
        generic = last_name(value.value) if isinstance(value, cst.Subscript) else ""
        capitalized = node.targets[0].target.value.lstrip("_")[:1].isupper()
        return generic in _BUILTIN_GENERICS and (capitalized or place.function == "<module>")
    names = [last_name(each.value if isinstance(each, cst.Subscript) else each) for each in members]
    return all(name in _BUILTIN_TYPES or _is_class_name(name) for name in names)


def _is_class_name(name: str) -> bool:
    return name.lstrip("_")[:1].isupper() and not name.isupper()


def _after_exit(block: list[Place]) -> list[Place]:
    exits = (index for index, each in enumerate(block) if isinstance(each.node, _EXITS))
    return block[next(exits, len(block)) + 1 :]


def _never_run(node: cst.If | cst.While, place: Place) -> Iterator[Place]:
    """The parts of an `if` or `while` to leave alone because its condition is constant.

    They are the branch that never runs, and the condition itself unless it is a true literal.
    """
    value = _value_under_test(place[node.test])
    if value is None:
        return
    if not value or not is_literal(node.test):
        yield place[node.test]
    if never := (node.orelse if value else node.body):
        yield place[never]


def _value_under_test(test: Place) -> bool | None:
    """The value that a condition always has while tests run, or None if it may vary."""
    match node := test.node:
        case cst.Name(value="True") | cst.Integer(value="1"):
            return True
        case cst.Name(value="False") | cst.Integer(value="0"):
            return False
        case cst.UnaryOperation(operator=cst.Not()):
            return True if last_name(node.expression) == "TYPE_CHECKING" else None
        case cst.BooleanOperation(operator=cst.And()):
            first = node.left
            while isinstance(first, cst.BooleanOperation) and isinstance(first.operator, cst.And):
                first = first.left
            return False if _value_under_test(test[first]) is False else None
        case cst.Comparison(comparisons=[cst.ComparisonTarget(operator=cst.Equal()) as right]):
            sides = {test[side].text.strip("'\"") for side in (node.left, right.comparator)}
            return False if sides == {"__name__", "__main__"} else None
    return False if last_name(node) == "TYPE_CHECKING" else None
