"""Works out from the code's names alone which definitions a test could be led into.

A mutant may lead a test where the original never goes, so what the test reaches is not enough.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from mutator.wire.probes import Function, has_docstring

ANYTHING = "*"  # stands for code that no name leads to, and for names that are worked out

_LOOK_UP_ANY_NAME = {"eval", "exec", "getattr", "globals", "import_module", "vars", "__dict__"}
_PLAIN_DECORATORS = re.compile(
    r"(\w+\.)*(property|setter|(static|class|abstract)method|(lru_)?cache|cached_property|wraps"
    r"|contextmanager|overload|override|fixture|composite|given|settings|example|for_all|mark\.\w+)"
)


class Names:
    """A graph that leads from each top-level name and each method to the words in its code."""

    def __init__(self, files: Iterable[list[ast.stmt]]) -> None:
        self._words: dict[str, set[str]] = defaultdict(set)
        self._always: set[str] = set()
        for statements in files:
            for statement in statements:
                self._add(statement)

    def reachable(self, words: Iterable[str]) -> set[str]:
        found, pending = set[str](), [*words, *self._always]
        while pending:
            if (word := pending.pop()) not in found:
                found.add(word)
                pending += self._words.get(word, ())
        return found | ({ANYTHING} if found & _LOOK_UP_ANY_NAME else set())

    def _add(self, statement: ast.stmt) -> None:
        if isinstance(statement, Function):
            self._words[statement.name] |= words_in(statement)
            if _is_registered(statement):
                self._always.add(statement.name)
        elif isinstance(statement, ast.ClassDef):
            self._add_class(statement)
        elif isinstance(statement, ast.Import | ast.ImportFrom):
            for alias in statement.names:
                self._words[alias.asname or alias.name].add(alias.name)
        elif isinstance(statement, ast.If | ast.Try | ast.With):
            for child in ast.walk(statement):
                if isinstance(child, ast.stmt) and not isinstance(
                    child, ast.If | ast.Try | ast.With
                ):
                    self._add(child)
        elif targets := _assigned(statement):
            for name in targets - {"__all__"}:
                self._words[name] |= words_in(statement)
        elif not isinstance(getattr(statement, "value", None), ast.Constant):
            self._always |= words_in(statement)

    def _add_class(self, node: ast.ClassDef) -> None:
        """Python calls its special methods unnamed, and a base class may call any."""
        own = self._words[node.name]
        own.update(*map(words_in, [*node.bases, *node.decorator_list]))
        for member in node.body:
            if isinstance(member, Function | ast.ClassDef):
                self._add(member)
                is_special = member.name.endswith("__")
                if is_special or node.bases:
                    own |= words_in(member) | {f"{node.name}.{member.name}"}
            else:
                own |= words_in(member)


def changed_definitions(before: list[ast.stmt], now: list[ast.stmt]) -> set[str]:
    """The names of the functions that differ, and ANYTHING if code that runs at import does."""
    old, new = dict(_definitions(before, "")), dict(_definitions(now, ""))
    differing = {key for key in old.keys() | new.keys() if old.get(key) != new.get(key)}
    return {name for name, _ in differing}


def _definitions(statements: list[ast.stmt], owner: str) -> Iterator[tuple[tuple[str, str], str]]:
    """Each part's code, by the name that leads to it and a key of its own."""
    rest = []
    for statement in statements:
        if isinstance(statement, Function):
            is_special = statement.name.endswith("__")
            name = (owner or ANYTHING) if is_special else statement.name
            header = ast.dump(statement.args) + "".join(map(ast.dump, statement.decorator_list))
            code = header + "".join(map(ast.dump, statement.body[has_docstring(statement) :]))
            yield (name, f"{owner}.{statement.name} {header}"), code
            yield (f"{owner}.{statement.name}", header), code
            rest += [ast.dump(each) for each in statement.decorator_list] * _is_registered(
                statement
            )
        elif isinstance(statement, ast.ClassDef):
            yield from _definitions(statement.body, statement.name)
            rest += [statement.name, *map(ast.dump, [*statement.bases, *statement.decorator_list])]
        elif not (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)):
            rest.append(ast.dump(statement))
    yield (ANYTHING, owner), " ".join(rest)


def _is_registered(function: Function) -> bool:
    """Whether it may be called though no code names it."""
    called = (d.func if isinstance(d, ast.Call) else d for d in function.decorator_list)
    is_pytests = function.name.startswith(("pytest_", "setup_", "teardown_"))
    is_pytests |= any("autouse" in ast.dump(each) for each in function.decorator_list)
    return is_pytests or not all(map(_PLAIN_DECORATORS.fullmatch, map(ast.unparse, called)))


def words_in(node: ast.AST) -> set[str]:
    """Its names, attributes and parameters, and the words of its strings but for its docstring."""
    words, docstring = set(), node.body[0].value if has_docstring(node) else None  # type: ignore[attr-defined]
    for part in ast.walk(node):
        match part:
            case ast.Name(word) | ast.Attribute(_, word) | ast.arg(word) | ast.alias(word):
                words.add(word)
            case ast.Constant(str(text)) if part is not docstring:
                words.update(re.findall(r"\w+", text))
    return words


def _assigned(statement: ast.stmt) -> set[str]:
    """The names whose values it sets or adds to."""
    targets = getattr(statement, "targets", None) or [getattr(statement, "target", None)]
    is_assignment = isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign)
    return set().union(*map(words_in, targets)) if is_assignment else set()
