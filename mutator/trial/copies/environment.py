"""Points variables, arguments and editable installs at a private copy."""

import os
import re
import stat
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from .contents import Extent, in_mirror, is_within, redirected, with_parents
from .snapshots import Entry

_PATH_IN_TEXT = re.compile(r"""(?<![\w.~-])/(?!/)[^\s:;,"'=?]+""")
_LARGEST_SCRIPT = 100_000

_PREFIX = os.path.realpath(sys.prefix)
_SCRIPTS = os.path.realpath(os.path.dirname(sys.executable))


class Redirect:
    """Replaces each path that is private in the copy, in a variable's value or an argument."""

    def __init__(self, top: str, mirror: str, extent: Extent) -> None:
        self._top, self._mirror = top, mirror
        outside = (path for path in extent.paths if not is_within(path, top))
        self._private = (with_parents(outside) | extent.paths) - {os.sep}

    def __call__(self, text: str) -> str:
        return os.pathsep.join(map(self._part, text.split(os.pathsep)))

    def _part(self, text: str) -> str:
        if os.path.isabs(text) and not text.startswith("//") and self._path(text) != text:
            return self._path(text)  # whole, since it may hold spaces
        return _PATH_IN_TEXT.sub(lambda found: self._path(found[0]), text)

    def _path(self, path: str) -> str:
        real = os.path.realpath(path)
        # "/app/login" may be a route, in a project that lives in "/app".
        if real in self._private or (is_within(real, self._top) and os.path.lexists(real)):
            return in_mirror(self._mirror, real) + os.sep * path.endswith(os.sep)
        return path


class Interpreter:
    """The Python that runs a copy's tests.

    If the project is installed as editable, that is a private environment: links to the real one,
    but for the files that say where the project is. So even `python -I` imports the copy.
    """

    def __init__(self, top: str, mirror: str) -> None:
        self.executable = sys.executable
        self.replaced = dict(_editable_installs(top, mirror))  # by real path
        self._scripts = in_mirror(mirror, _SCRIPTS)
        if not self.replaced:
            return
        self.executable = os.path.join(self._scripts, os.path.basename(sys.executable))
        self.replaced |= dict(self._scripts_that_start_python())
        if sys.prefix == sys.base_prefix:
            config = os.fsencode(f"home = {_SCRIPTS}\ninclude-system-site-packages = true\n")
            self.replaced[os.path.join(_PREFIX, "pyvenv.cfg")] = Entry("file", content=config)

    def search_path(self, value: str) -> str:
        """`PATH`, with the private environment's scripts in place of the real one's."""
        folders = value.split(os.pathsep)
        return os.pathsep.join(
            self._scripts if self.replaced and os.path.realpath(folder) == _SCRIPTS else folder
            for folder in folders
        )

    def _scripts_that_start_python(self) -> Iterator[tuple[str, Entry]]:
        spellings = {os.path.dirname(sys.executable), _SCRIPTS}
        old = b"|".join(re.escape(os.fsencode(os.path.join(each, "python"))) for each in spellings)
        new = os.fsencode(os.path.join(self._scripts, "python"))
        for path, content in _small_files(_SCRIPTS):
            if content.startswith(b"#!") and re.search(old, content):
                yield path, _like(path, re.sub(old, lambda _: new, content, count=1))


def _editable_installs(top: str, mirror: str) -> Iterator[tuple[str, Entry]]:
    site = os.path.realpath(sysconfig.get_path("purelib"))
    if not is_within(site, _PREFIX) or not os.path.isdir(site):
        return
    for path in Path(site).iterdir():
        is_finder = path.suffix == ".py" and (
            "editable" in path.name or path.with_suffix(".pth").exists()
        )
        if path.is_symlink() and is_within(real := os.path.realpath(path), top):
            if not is_within(real, _PREFIX):
                yield str(path), Entry("link", content=in_mirror(mirror, real))
        elif is_finder or path.suffix in (".pth", ".egg-link"):
            content = path.read_bytes()
            if (private := redirected(content, top, mirror)) != content:
                yield str(path), _like(str(path), private)


def _small_files(folder: str) -> Iterator[tuple[str, bytes]]:
    for entry in os.scandir(folder):
        is_small = entry.is_file(follow_symlinks=False) and entry.stat().st_size < _LARGEST_SCRIPT
        if is_small and os.access(entry.path, os.R_OK):
            yield entry.path, Path(entry.path).read_bytes()


def _like(path: str, content: bytes) -> Entry:
    """With another time, so that the real file's bytecode is not taken for this one's."""
    status = os.stat(path)
    return Entry("file", stat.S_IMODE(status.st_mode), status.st_mtime_ns + 10**9, content)
