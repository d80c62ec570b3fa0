"""Splits the sources into what any test may depend on, and what matters only where it is named.

The second kind are docstrings, undecorated functions, and constants that nothing reads in a
roundabout way. An edit to one of them then reruns only the tests whose code mentions it.
"""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import PurePosixPath

from mutator.compiling import parse_quietly
from mutator.digests import digest
from mutator.wire.probes import Function, has_docstring, top_level_functions

_READ_DOCSTRINGS = ("__doc__", "getdoc", "docopt", "doctest", "ply")
_READS_ANY_GLOBAL = re.compile(r"\b(?:eval|exec|globals|locals|vars)\(|\bmodules\b")
_PASSES_NAMES_ON = re.compile(
    r"^[ \t]*from \S+ import (?:\([^)]*\)|.*)|^__all__ *\+?= *[\[(][^\])]*", re.MULTILINE
)
# A name that is passed on, renamed or in a string, as the name of a module may be.
_USED_AS_VALUE = re.compile(
    r"""[(,=\[]\s*(?:\w+\.)*(\w+)(?=\s*[,)\]\n])|\b(\w+)(?= as |\.__dict__)"""
    r"""|["'](?:\w+\.)*(\w+)(?=["':])"""
)
_PURE_CALL = re.compile(r"re\.compile|bytes|dict|float|frozenset|int|len|list|range|set|tuple")


def words_of(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


class Definitions:
    def __init__(self, sources: Mapping[str, str], others: Mapping[str, str]) -> None:
        """`others` is the rest of the code that runs: tests and their helpers."""
        self.skeletons: dict[str, str] = {}  # a digest of all the rest of each source
        self.named_at_import: set[str] = set()  # by those
        self.derived: set[str] = set()  # their values are worked out at import from other names
        self._digests: dict[str, list[str]] = defaultdict(list)
        self._named_by: dict[str, set[str]] = defaultdict(set)
        self._docstrings: dict[str, list[ast.Constant]] = {}
        texts = {**sources, **others}
        code = "\n".join(texts.values())
        self._mentions = Counter(re.findall(r"\w+", _PASSES_NAMES_ON.sub("", code)))
        # What an import gives to a module that is searched can be found there too.
        self._findable = set[str]()
        as_values = {name for match in _USED_AS_VALUE.finditer(code) for name in match.groups()}
        for name, text in texts.items():
            path = PurePosixPath(name)
            module = path.parent.name if path.stem == "__init__" else path.stem
            if _READS_ANY_GLOBAL.search(text) or module in as_values:
                imports = " ".join(_PASSES_NAMES_ON.findall(text))
                self._findable |= {name, *words_of(imports), *"*" * ("*" in imports)}
        for name, text in sources.items():
            self._split(name, text)

    def named_in(self, words: Iterable[str]) -> str:
        """A digest of the definitions with these names, and of those that they name in turn."""
        found, pending = dict[str, list[str]](), list(words)
        while pending:
            if (word := pending.pop()) in self._digests and word not in found:
                found[word] = self._digests[word]
                pending += self._named_by[word]
        return digest(sorted(found.items()))

    def docstring_at(self, file: str, line: int) -> str:
        """The one around this line, or else all of the file's."""
        every = self._docstrings[file]
        around = [each for each in every if each.lineno <= line <= (each.end_lineno or 0)]
        return "\n".join(str(each.value) for each in around or every)

    def _split(self, file: str, text: str) -> None:
        tree = parse_quietly(text)
        self._docstrings[file] = list(_take_docstrings(tree))
        for reader in _READ_DOCSTRINGS:
            self._digests[reader].append(digest([repr(d.value) for d in self._docstrings[file]]))
        constants = self._constants(file, tree)
        for _, function in list(top_level_functions(tree)):
            yields = any(isinstance(n, ast.Yield | ast.YieldFrom) for n in ast.walk(function))
            function.body = [ast.Pass()] * yields
        # A base class may call a method that nothing here names.
        classes = (c for c in tree.body if isinstance(c, ast.ClassDef))
        simple = [c for c in classes if not (c.bases or c.keywords or c.decorator_list)]
        for block in (tree.body, *(each.body for each in simple)):
            named = {s: name for s in block if (name := constants.get(s) or _plain_function(s))}
            block[:] = [statement for statement in block if statement not in named]
            for statement, name in named.items():
                self._digests[name].append(digest(file, ast.dump(statement)))
                self._named_by[name] |= _names_used(statement)
                if _has_derived_value(statement):
                    self.derived.add(name)
        self.skeletons[file] = digest(ast.dump(tree))
        self.named_at_import |= _names_used(tree)

    def _constants(self, file: str, tree: ast.Module) -> dict[ast.stmt, str]:
        """The assignments whose value can be read only by its name."""
        nodes = [node for node in ast.walk(tree) if isinstance(node, ast.Name | ast.Attribute)]
        stores = Counter(_name(node) for node in nodes if not isinstance(node.ctx, ast.Load))
        constants = {s: name for s in tree.body if (name := _constant(s)) and stores[name] == 1}
        # A value that no code names is there for a framework to find, and so may the others be.
        is_searched = any(self._mentions[name] < 2 for name in constants.values())
        is_searched |= not self._findable.isdisjoint((file, "*", *constants.values()))
        return {} if is_searched else constants


def _take_docstrings(tree: ast.Module) -> Iterator[ast.Constant]:
    for node in list(ast.walk(tree)):
        if has_docstring(node):
            yield node.body.pop(0).value  # type: ignore[attr-defined]


def _constant(statement: ast.stmt) -> str | None:
    match statement:
        case ast.Assign(targets=[ast.Name(name)]) | ast.AnnAssign(target=ast.Name(name)):
            return name if _is_pure(statement) and not name.startswith("__") else None
    return None


def _plain_function(statement: ast.stmt) -> str | None:
    if isinstance(statement, Function) and not statement.decorator_list and _is_pure(statement):
        return None if statement.name.endswith("__") else statement.name
    return None


def _has_derived_value(statement: ast.stmt) -> bool:
    """Whether its value, or a default of its parameters, uses a name."""
    values = [getattr(statement, "value", None)]
    if isinstance(statement, Function):
        values = [*statement.args.defaults, *statement.args.kw_defaults]
    return any(_names_used(value) for value in values if value)


def _is_pure(statement: ast.stmt) -> bool:
    calls = (node for node in ast.walk(statement) if isinstance(node, ast.Call))
    return all(_PURE_CALL.fullmatch(ast.unparse(call.func)) for call in calls)


def _name(node: ast.Name | ast.Attribute) -> str:
    return node.id if isinstance(node, ast.Name) else node.attr


def _names_used(tree: ast.AST) -> set[str]:
    """An import only passes a name on, unless it changes it or brings a reader of docstrings."""
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Name | ast.Attribute):
            names.add(_name(node))
        elif isinstance(node, ast.alias) and node.asname:
            names.add(node.name)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            names |= words_of(ast.unparse(node)).intersection(_READ_DOCSTRINGS)
    return names
