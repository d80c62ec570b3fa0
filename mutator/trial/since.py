"""`--since`: the mutants on changed lines, and those that a changed test reaches."""

import difflib
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from mutator.errors import UsageError
from mutator.mutation import Mutation

from .judge import reaches
from .layout import Layout
from .subjects import Baseline, Subject


class Changes(NamedTuple):
    files: dict[str, frozenset[int]]  # their lines as they are now; beside it, for a deletion
    named: tuple[str, ...]  # the files of named mutants


def changes_since(root: Path, ref: str, named: tuple[str, ...]) -> Changes:
    """From where HEAD and `ref` parted to the files as they are, uncommitted ones too."""
    commit = _git(root, ref, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
    base = _git(root, ref, "merge-base", commit.decode().strip(), "HEAD").decode().strip()
    edited = _git(root, ref, "diff", "--name-only", "--no-renames", "--relative", "-z", base)
    new = _git(root, ref, "ls-files", "--others", "--exclude-standard", "-z")
    files = {}
    for name in filter(None, (edited + new).decode(errors="replace").split("\0")):
        files[name] = frozenset[int]()
        if name.endswith(".py"):
            shown = subprocess.run(
                ["git", "show", f"{base}:./{name}"], cwd=root, capture_output=True
            )
            now = (root / name).read_bytes() if (root / name).is_file() else b""
            files[name] = _compare(shown.stdout.splitlines(), now.splitlines())
    return Changes(files, named)


def affected(
    mutations: Sequence[Mutation], changes: Changes, layout: Layout, baseline: Baseline
) -> list[Mutation]:
    tests = _changed_tests(changes, layout, baseline)
    named_changed = not changes.files.keys().isdisjoint(changes.named)

    def is_affected(mutation: Mutation) -> bool:
        for edit in mutation.edits:
            if lines := changes.files.get(edit.file):
                text = layout.files[edit.file].text[edit.start : edit.end]
                last = max(edit.site_end.line, edit.site.line + text.rstrip().count("\n"))
                if not lines.isdisjoint(range(edit.site.line, last + 1)):
                    return True
        site = layout.site(mutation)
        return (mutation.named and named_changed) or any(reaches(s, site, baseline) for s in tests)

    return list(filter(is_affected, mutations))


def _changed_tests(changes: Changes, layout: Layout, baseline: Baseline) -> list[Subject]:
    changed: list[Subject] = []
    usages = [baseline.collected.usage, *(s.recorded.usage for s in baseline.subjects)]
    used = {Path(file).as_posix() for usage in usages for file in usage.files | usage.modules}
    for name, lines in changes.files.items():
        own = [subject for subject in baseline.subjects if subject.item.file == name]
        spans = [range(s.item.line, s.item.line + s.item.source.count("\n")) for s in own]
        if own and all(any(line in span for span in spans) for line in lines) and lines:
            changed += [s for s, span in zip(own, spans, strict=True) if not lines.isdisjoint(span)]
        elif own:  # a fixture, a table or an import, which any test of the file may use
            changed += own
        elif name not in layout.files and any(file.endswith(f"/{name}") for file in used):
            return baseline.subjects  # a conftest.py, a helper or a data file
    return changed


def _compare(before: list[bytes], after: list[bytes]) -> frozenset[int]:
    lines: set[int] = set()
    for kind, _, _, start, end in difflib.SequenceMatcher(None, before, after).get_opcodes():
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
