"""`--since`: the mutants on changed lines, and those that a changed test reaches."""

import ast
import difflib
import os
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from mutator.compiling import parse_quietly
from mutator.errors import UsageError
from mutator.mutation import Mutation
from mutator.wire.messages import Usage
from mutator.wire.probes import has_docstring

from .properties import RecordedProperty, UnmutatedRun
from .sites import Sites

_TEST = re.compile(rb"^[ \t]*(?:async )?def test", re.MULTILINE)


class Changes(NamedTuple):
    files: dict[str, frozenset[int]]  # their lines as they are now; beside it, for a deletion
    named: tuple[str, ...]  # the files of named mutants
    lost_tests: bool = False  # what they reached can no longer be seen


def changes_since(root: Path, ref: str, named: tuple[str, ...]) -> Changes:
    """What differs between the files as they are and the commit where HEAD and `ref` parted."""
    commit = _git(root, ref, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
    base = _git(root, ref, "merge-base", commit.decode().strip(), "HEAD").decode().strip()
    edited = _git(root, ref, "diff", "--name-only", "--no-renames", "--relative", "-z", base)
    new = _git(root, ref, "ls-files", "--others", "--exclude-standard", "-z")
    files = {}
    tests_gained = 0
    for name in filter(None, (edited + new).decode(errors="replace").split("\0")):
        files[name] = frozenset[int]()
        if name.endswith(".py"):
            shown = subprocess.run(
                ["git", "show", f"{base}:./{name}"], cwd=root, capture_output=True
            )
            now = (root / name).read_bytes() if (root / name).is_file() else b""
            files[name] = _compare(shown.stdout.splitlines(), now.splitlines())
            tests_gained += len(_TEST.findall(now)) - len(_TEST.findall(shown.stdout))
    return Changes(files, named, lost_tests=tests_gained < 0)


def affected(
    mutations: Sequence[Mutation], changes: Changes, sites: Sites, unmutated: UnmutatedRun
) -> list[Mutation]:
    if changes.lost_tests:
        return list(mutations)
    tests = _changed_tests(changes, sites, unmutated)
    named_changed = not changes.files.keys().isdisjoint(changes.named)

    def is_affected(mutation: Mutation) -> bool:
        for edit in mutation.edits:
            if lines := changes.files.get(edit.file):
                text = sites.files[edit.file].text[edit.start : edit.end]
                last = max(edit.site_end.line, edit.site.line + text.rstrip().count("\n"))
                if not lines.isdisjoint(range(edit.site.line, last + 1)):
                    return True
        site = sites.site(mutation)
        return (mutation.named and named_changed) or any(
            unmutated.reaches(prop, site) for prop in tests
        )

    return list(filter(is_affected, mutations))


def _changed_tests(
    changes: Changes, sites: Sites, unmutated: UnmutatedRun
) -> list[RecordedProperty]:
    changed: list[RecordedProperty] = []
    collected_files = {item.file for item in unmutated.collected.items}
    for name, lines in changes.files.items():
        own = [prop for prop in unmutated.properties if prop.item.file == name]
        if name in sites.files:
            docstrings = _docstrings(sites.files[name].text) if own else {}
            changed += [
                prop
                for prop in own
                if not lines.isdisjoint(docstrings.get(prop.item.line, _span(prop)))
            ]
        elif name in collected_files:
            within_tests = lines and all(any(line in _span(prop) for prop in own) for line in lines)
            # Otherwise it is a fixture, a table or an import, which any test of the file may use.
            changed += [
                prop for prop in own if not within_tests or not lines.isdisjoint(_span(prop))
            ]
        elif Path(name).name == "conftest.py" or _uses(unmutated.collected.usage, name):
            return unmutated.properties
        else:
            changed += [prop for prop in unmutated.properties if _uses(prop.usage, name)]
    return changed


def _span(prop: RecordedProperty) -> range:
    return range(prop.item.line, prop.item.line + prop.item.source.count("\n"))


def _docstrings(source: str) -> dict[int, range]:
    """The lines of each docstring, by its first line, which is where pytest places a doctest."""
    nodes = ast.walk(parse_quietly(source))
    found = (node.body[0] for node in nodes if has_docstring(node))  # type: ignore[attr-defined]
    return {text.lineno: range(text.lineno, text.end_lineno + 1) for text in found}


def _uses(usage: Usage, name: str) -> bool:
    ending = os.sep + os.path.normpath(name)
    return any(file.endswith(ending) for file in usage.files | usage.modules)


def _compare(before: list[bytes], after: list[bytes]) -> frozenset[int]:
    lines: set[int] = set()
    matcher = difflib.SequenceMatcher(None, before, after, autojunk=False)
    for kind, _, _, start, end in matcher.get_opcodes():
        if kind != "equal":
            touched = range(start + 1, end + 1) if end > start else (start, start + 1)
            lines.update(n for n in touched if 0 < n <= len(after) and after[n - 1].strip())
    return frozenset(lines)


def _git(root: Path, ref: str, *arguments: str) -> bytes:
    try:
        return subprocess.run(["git", *arguments], cwd=root, capture_output=True, check=True).stdout
    except FileNotFoundError:
        raise UsageError("--since needs git, which is not on the PATH.") from None
    except subprocess.CalledProcessError as error:
        cause = error.stderr.decode(errors="replace").strip() or "no common commit"
        raise UsageError(
            f"--since {ref!r}: git says: {cause}\n"
            "  Name a commit that this checkout has. In CI, fetch the whole history."
        ) from None
