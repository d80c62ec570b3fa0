"""Asks git what differs between the files as they are and an earlier commit."""

import ast
import difflib
import os
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mutator.compiling import parse_quietly
from mutator.errors import UsageError
from mutator.git import git, git_or_none

_LARGEST_KEPT = 1 << 20


class Change(NamedTuple):
    before: bytes | None  # None if the file is new. Of large data only that it differed is kept
    now: bytes | None  # None if it is gone. Only Python is read

    def lines(self, *, then: bool = False) -> frozenset[int]:
        """Those that differ, as they are now or were `then`; beside it, for a deletion."""
        old, new = ((side or b"").splitlines() for side in (self[::-1] if then else self))
        lines: set[int] = set()
        for kind, _, _, start, end in difflib.SequenceMatcher(None, old, new, False).get_opcodes():
            if kind != "equal":
                touched = range(start + 1, end + 1) if end > start else (start, start + 1)
                lines.update(n for n in touched if 0 < n <= len(new) and new[n - 1].strip())
        return frozenset(lines)


class Changes(NamedTuple):
    files: dict[str, Change]  # by their paths from the project's root
    named: tuple[str, ...]  # the files of named mutants


def changes_since(root: Path, ref: str, named: tuple[str, ...]) -> Changes:
    """What differs between the files as they are and the commit where HEAD and `ref` parted."""
    try:
        commit = git(root, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
        base = git(root, "merge-base", commit.decode().strip(), "HEAD").decode().strip()
        top = Path(os.fsdecode(git(root, "rev-parse", "--show-toplevel")).rstrip("\n"))
        found = list(_changed(top, base))
    except FileNotFoundError:
        raise UsageError("--since needs git, which is not on the PATH.") from None
    except subprocess.CalledProcessError as error:
        cause = error.stderr.decode(errors="replace").strip() or "no common commit"
        raise UsageError(
            f"--since {ref!r}: git says: {cause}\n"
            "  Name a commit that this checkout has. In CI, fetch the whole history."
        ) from None
    files = {}
    for path, before in found:
        now = (path.read_bytes() if path.suffix == ".py" else b"") if path.is_file() else None
        name = os.fsencode(os.path.relpath(path, root)).decode(errors="replace")
        files[name.replace(os.sep, "/")] = Change(before, now)
    return Changes(files, named)


def statements_of(code: bytes | str | None) -> list[ast.stmt]:
    """The top-level ones. Code that does not parse is one statement, which defines nothing."""
    with suppress(SyntaxError, ValueError):
        return parse_quietly(code or "").body
    return [ast.Expr(ast.Constant(repr(code)))]


def _changed(top: Path, base: str | None) -> Iterator[tuple[Path, bytes | None]]:
    """Each changed file of a repository and its submodules, with what it held at `base`."""
    names = git(top, "ls-files", "-z", "--others", "--exclude-standard", *["--cached"] * (not base))
    if base:
        names += git(
            top, "diff", "--name-only", "--no-renames", "--ignore-submodules=none", "-z", base
        )
    for name in dict.fromkeys(filter(None, os.fsdecode(names).split("\0"))):
        path, revision = top / name, f"{base}:{name.rstrip('/')}"
        if os.path.lexists(path / ".git"):
            commit = (base and git_or_none(top, "rev-parse", revision)) or b""
            is_known = (
                commit and git_or_none(path, "cat-file", "-e", commit.decode().strip()) == b""
            )
            yield from _changed(path, commit.decode().strip() if is_known else None)
        else:
            before = git_or_none(top, "show", revision) if base else None
            is_large = before and len(before) > _LARGEST_KEPT and path.suffix != ".py"
            yield path, b"" if is_large else before
