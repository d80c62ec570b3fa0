"""Finds where an imported name comes from."""

import ast
import sys
from collections.abc import Mapping
from importlib import import_module
from importlib.util import find_spec, resolve_name
from typing import Any

from .literals import Dotted, bound_name
from .outlines import is_project_file

Namespace = Mapping[str, Any]


def namespace_of(thing: object) -> Namespace:
    """An object's own attributes. It asks nothing of the object, which may be a lazy proxy."""
    try:
        namespace = object.__getattribute__(thing, "__dict__")
    except Exception:  # it has none, or is a proxy that makes one up
        return {}
    return namespace if type(namespace) is dict else {}


def imported(
    statement: ast.Import | ast.ImportFrom, namespace: Namespace, name: Dotted
) -> tuple[Namespace, Dotted] | None:
    """The project's module from which the statement takes a name, and that name there."""
    alias = next((each for each in statement.names if bound_name(each) == name[0]), None)
    if isinstance(statement, ast.Import):
        if alias is None or not name[1:] or not _module(alias.name):
            return None
        module = _module(alias.name if alias.asname else name[0])
        return (namespace_of(module), name[1:]) if module else None
    try:
        source = "." * statement.level + (statement.module or "")
        source = resolve_name(source, namespace.get("__package__"))
    except ImportError:
        return None
    own = alias.name if alias else name[0]  # or else it is `import *`
    if not (module := _module(source)):
        return None
    if own not in namespace_of(module):
        _module(f"{source}.{own}")
    return namespace_of(module), (own, *name[1:])


def _module(name: str) -> object:
    """A module of the project, or None.

    One that only a function imports is imported now. Otherwise the examples would depend on whether
    an earlier test has called that function.
    """
    top = name.partition(".")[0]
    try:
        if top in sys.modules:
            own = namespace_of(sys.modules[top])
            path = own.get("__file__") or next(iter(own.get("__path__", ())), None)
        elif spec := find_spec(top):
            path = spec.origin if spec.has_location else None
            path = path or next(iter(spec.submodule_search_locations or ()), None)
        else:
            return None
        return import_module(name) if path and is_project_file(path) else None
    except Exception:  # the function will raise this itself, if it gets that far
        return None
