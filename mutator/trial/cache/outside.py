"""Digests of what lies around the project, alike in any checkout of one commit."""

import os
import re
import site
import sys
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from mutator.digests import digest, file_digest
from mutator.git import git_or_none, repository_of
from mutator.output import CACHE_FILE
from mutator.wire.messages import EVERY_VARIABLE

_READ_BY_LIBC_OR_PYTHON = re.compile(r"PYTHON(?!DONTWRITE|UNBUFFERED).*|LC_.*|LANG|TZ|LD_.*")
_NEVER_COUNTED = {"_", "OLDPWD", "PWD", "SHLVL", "COLUMNS", "LINES", "PYTEST_CURRENT_TEST"}
# These differ in every job of a CI server, or in every terminal.
_OF_ONE_RUN = re.compile(
    r"(ACTIONS|AGENT|APPVEYOR|BITBUCKET|BUILD|BUILDKITE|CI|CIRCLE|CODEBUILD|DRONE|GITHUB|GITLAB"
    r"|HUDSON|JENKINS|RUN|RUNNER|SSH|SYSTEM|SYSTEMD|TEAMCITY|TMUX|TRAVIS|VSCODE|XDG_SESSION)_.*"
    r"|(.*_)?(RUN|JOB|BUILD|PIPELINE|SESSION|INVOCATION|WORKFLOW|WINDOW)_?(ID|NUMBER|ATTEMPT|URL)"
    r"|EXECUTOR_NUMBER|HOSTNAME|JOURNAL_STREAM|NODE_NAME|TEMP|TMP|TMPDIR|TMUX|WORKSPACE.*"
)
# The lines of a package's RECORD that depend on where it, or an editable project, is.
_BY_PLACE = re.compile(
    r"^(\.\./|.*(__editable__|\.pth,|\.pyc,|direct_url\.json|INSTALLER|uv_)).*\n", re.M
)
_HARNESS = f"{Path(__file__).resolve().parents[2]}{os.sep}"
_STANDARD_LIBRARY = f"{Path(os.__file__).resolve().parent}{os.sep}"
_PREFIX, _GIT = "<environment>", "<git>"


def may_be_edited(file: str) -> bool:
    """False for Mutator, Python and compiled libraries, which are known by their versions."""
    if file.startswith(_HARNESS) or "__editable__" in file:
        return False
    if file.startswith(tuple(site.getsitepackages())):
        return file.endswith(".py")
    is_environments = sys.prefix != sys.base_prefix and file.startswith(
        (os.path.join(sys.prefix, "pyvenv.cfg"), os.path.join(sys.prefix, "bin", ""))
    )
    return not (is_environments or file.startswith(_STANDARD_LIBRARY))


class Surroundings:
    def __init__(self, root: Path) -> None:
        self._root, self._top = root, repository_of(root) or root

    def name_of(self, path: str) -> str:
        """A name for an absolute path that does not tell where the checkout is."""
        place = Path(path)
        if place.is_relative_to(sys.prefix) and not self._root.is_relative_to(sys.prefix):
            return f"{_PREFIX}/{place.relative_to(sys.prefix).as_posix()}"
        if not place.is_relative_to(self._top):
            return path
        is_gits = ".git" in place.relative_to(self._top).parts
        return _GIT if is_gits else os.path.relpath(path, self._root).replace(os.sep, "/")

    def is_above(self, path: str) -> bool:
        return self._root.is_relative_to(path) and Path(path) != self._root

    def path_of(self, name: str) -> Path:
        return self._root / name.replace(_PREFIX, sys.prefix, 1)

    def content(self, name: str) -> str:
        """A digest of a file. git's own files differ in each clone, so its commit stands in."""
        if name == _GIT:
            return digest(git_or_none(self._root, "describe", "--always", "--tags", "--abbrev=40"))
        return file_digest(self.path_of(name))

    def listing(self, name: str) -> list[str]:
        with suppress(OSError):
            folder = self.path_of(name)
            names = set(os.listdir(folder)) - {
                "__pycache__",
                ".git",
                ".hypothesis",
                ".pytest_cache",
            }
            return sorted(ascii(n) for n in names if not (folder / n / CACHE_FILE).exists())
        return []

    def presence(self, name: str) -> str:
        """What a look at it without opening it would show."""
        path = self.path_of(name)
        with suppress(OSError):
            if path.is_file():
                return f"{path.stat().st_size} {os.access(path, os.X_OK)}"
            return "there" * os.path.lexists(path)
        return ""

    def without_place(self, text: str) -> bytes:
        for folder in dict.fromkeys([sys.prefix, str(self._top)]):
            text = text.replace(folder, "<folder>")
        return os.fsencode(text)

    def variables(
        self, read: Collection[str], code: Iterable[bytes], sources: str
    ) -> dict[str, bytes]:
        """Those that were read, or that the sources name, since a mutant may get to them.

        Those of one run count only if the project's `code` names them.
        """
        names = set(os.environ) - _NEVER_COUNTED
        if EVERY_VARIABLE not in read:
            is_wanted = _READ_BY_LIBC_OR_PYTHON.fullmatch
            names = {n for n in names if n in read or is_wanted(n) or _is_quoted(n, sources)}
        if passing := set(filter(_OF_ONE_RUN.fullmatch, names)):
            text = b" ".join(code).decode(errors="replace")
            names -= {name for name in passing if not _is_quoted(name, text)}
        return {ascii(name): self.without_place(os.environ[name]) for name in names}


def installed() -> dict[str, str]:
    """A digest of each installed package. Its RECORD tells two builds of one version apart."""
    digests = {}
    for entry in (entry for folder in sys.path for entry in Path(folder).glob("*-info")):
        digests[entry.name] = ""
        with suppress(OSError):
            digests[entry.name] = digest(
                _BY_PLACE.sub("", (entry / "RECORD").read_text(errors="replace"))
            )
    return digests


def _is_quoted(name: str, code: str) -> bool:
    return f'"{name}"' in code or f"'{name}'" in code or f"${name}" in code
