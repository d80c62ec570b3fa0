"""Which calls only report what happens: logging, and those that the user's patterns name."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

import libcst as cst

from mutator.rewrite.cst.queries import dotted_name, last_name
from mutator.rewrite.cst.tree import Tree

_LOGGER_FACTORIES = {"getLogger", "get_logger"}
_LOGGER_METHODS = {"debug", "info", "warning", "warn", "error", "exception", "critical"} | {
    *("fatal", "log", "trace", "success", "isEnabledFor", "basicConfig"),
    *("adebug", "ainfo", "awarning", "aerror", "aexception", "acritical"),
}
# `log`, `_LOG`, `audit_log`, `appLogger`, but not `catalog`.
_LOGGER_NAME = re.compile(r"(?i:(.*_)?log|.*logger|_*logging)_*|.*[a-z]Log")


class IgnoredCalls:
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
    """The names that are given a logger, whatever they are called."""
    for place in tree.places:
        if isinstance(call := place.node, cst.Call) and last_name(call.func) in _LOGGER_FACTORIES:
            statement = place.parent.node
            if isinstance(statement, cst.Assign):
                yield from (dotted_name(each.target) for each in statement.targets)
            elif isinstance(statement, cst.AnnAssign):
                yield dotted_name(statement.target)
