"""Finds the tests that a change to their own code, their helpers or their data could affect."""

import ast
import re
from pathlib import Path, PurePosixPath

from mutator.compiling import parse_quietly
from mutator.rewrite.discovery import is_prose
from mutator.trial.properties import RecordedProperty
from mutator.trial.started import StartedTrial
from mutator.wire.messages import Usage
from mutator.wire.probes import has_docstring

from .changes import Change, Changes, statements_of

_CONFIGS = ("conftest.py", "pytest.ini", "pytest.toml", "pyproject.toml", "setup.cfg", "tox.ini")


def changed_tests(
    changes: Changes, trial: StartedTrial, *, then: bool = False
) -> list[RecordedProperty]:
    """With `then`, the trial is of the project as it was before the changes."""
    unmutated, changed = trial.unmutated, list[RecordedProperty]()
    for name, change in changes.files.items():
        own = [prop for prop in unmutated.properties if prop.item.file == name]
        path = f"{unmutated.mirror}{(trial.plan.root / name).resolve()}"
        if name in trial.sites.files:
            docstrings = _docstrings(trial.sites.files[name].text) if own else {}
            lines = change.lines(then=then) if own else frozenset()
            changed += [
                p for p in own if not lines.isdisjoint(docstrings.get(p.item.line, _span(p)))
            ]
        elif own and name.endswith(".py"):
            names = _changed_names(change, {prop.item.top_level_name for prop in own})
            changed += [p for p in own if names is None or p.item.top_level_name in names]
            changed += _importers(trial, name) if names != set() else []
        elif own:
            changed += own
        elif PurePosixPath(name).name in _CONFIGS or _uses(unmutated.collected.usage, path):
            return unmutated.properties
        else:
            changed += [prop for prop in unmutated.properties if _uses(prop.usage, path)]
    return changed


def only_adds(change: Change) -> bool:
    """Whether a Python file has only gained imports and functions, and kept all that it had."""
    before, now = statements_of(change.before), statements_of(change.now)
    dumps, taken = set(map(ast.dump, before)), {getattr(each, "name", None) for each in before}
    return dumps <= set(map(ast.dump, now)) and all(
        isinstance(each, ast.Import | ast.ImportFrom)
        or (getattr(each, "name", "").lower().startswith("test") and each.name not in taken)  # type: ignore[attr-defined]
        for each in now
        if ast.dump(each) not in dumps
    )


def _changed_names(change: Change, tests: set[str]) -> set[str] | None:
    """The test functions and classes that differ. None if anything else does, which any may use."""
    sides = [statements_of(change.before), statements_of(change.now)]
    before, now = ({ast.dump(each): getattr(each, "name", "") for each in side} for side in sides)
    names = {(before | now)[dump] for dump in before.keys() ^ now.keys()}
    text = (change.now or b"").decode(errors="replace")
    # Another test may call it, or inherit from it.
    is_shared = any(len(re.findall(rf"\b{name}\b", text)) > 1 for name in names if name)
    are_tests = all(name in tests or name.lower().startswith("test") for name in names)
    return names if are_tests and not is_shared else None


def _importers(trial: StartedTrial, name: str) -> list[RecordedProperty]:
    """All the tests, if any other file of theirs imports this one."""
    unmutated, stem = trial.unmutated, re.escape(PurePosixPath(name).stem)
    imports = re.compile(rf"^\s*(from|import) .*\b{stem}\b", re.MULTILINE)
    files = (
        Path(file.removeprefix(unmutated.mirror)) for file in unmutated.collected.usage.modules
    )
    own = (file for file in files if file.is_relative_to(trial.plan.root) and file.is_file())
    is_imported = any(imports.search(file.read_text(errors="replace")) for file in own)
    return unmutated.properties if is_imported else []


def _span(prop: RecordedProperty) -> range:
    return range(prop.item.line, prop.item.line + prop.item.source.count("\n"))


def _docstrings(source: str) -> dict[int, range]:
    """The lines of each docstring, by its first line, which is where pytest places a doctest."""
    nodes = ast.walk(parse_quietly(source))
    found = (node.body[0] for node in nodes if has_docstring(node))  # type: ignore[attr-defined]
    return {text.lineno: range(text.lineno, text.end_lineno + 1) for text in found}


def _uses(usage: Usage, path: str) -> bool:
    """A subprocess may read any file that is not for people."""
    is_seen = path in usage.files or path in usage.modules or path in usage.checked
    is_listed = str(Path(path).parent) in usage.folders
    return is_seen or is_listed or (usage.spawned and not is_prose(path))
