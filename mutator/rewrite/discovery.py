"""Finds the files to mutate."""

import configparser
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Any

from mutator.config import CONFIG_FILE, Config, read_toml
from mutator.errors import UsageError
from mutator.output import CACHE_FILE
from mutator.rewrite.shipped import shipped, why_not_authored

_TEST_FOLDERS = {"test", "tests"}
_NOT_THE_PRODUCT = _TEST_FOLDERS | {
    *("bench", "benchmark", "benchmarks", "build", "ci", "dev", "dist", "doc", "docs"),
    *("example", "examples", "mutants", "scripts", "testing", "tools"),
    *("conf", "dodo", "fabfile", "manage", "noxfile", "setup", "tasks", "toxfile", "versioneer"),
}
FOREIGN_MARKERS = {"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", CACHE_FILE}
_PROSE = (".md", ".rst", ".txt", ".log", ".html", ".png", ".svg", ".diff", ".patch", ".coverage")


def is_prose(name: str) -> bool:
    """Whether a file is most likely written for people, and no input of the tests."""
    return name.endswith(_PROSE)


def project_files(folder: Path) -> Iterator[Path]:
    """The files under a folder, in a fixed order.

    It skips hidden folders, virtual environments, caches and Mutator's own output.
    """
    for parent, folders, files in os.walk(folder):
        if parent != str(folder) and FOREIGN_MARKERS.intersection(folders + files):
            folders.clear()
            continue
        folders[:] = sorted(
            name
            for name in folders
            if not name.startswith(".") and name not in ("__pycache__", "node_modules")
        )
        yield from (Path(parent, name) for name in sorted(files) if CACHE_FILE not in name)


class Sources:
    """Tells a project's source files from its tests, scripts and documentation."""

    def __init__(self, root: Path, config: Config) -> None:
        self._root, self._config = root, config
        self.passed_over: dict[str, str] = {}  # what a guess has left out, and why
        options = _pytest_options(root)
        self._test_files = [
            *_words(options.get("python_files", "test_*.py *_test.py")),
            *("conftest.py", "tests.py", "test.py"),
        ]
        self.test_paths = [root / path for path in config.tests or _words(options.get("testpaths"))]

    def guess(self) -> list[str]:
        """Guess the packages and modules to mutate, in a src, flat or single-module layout."""
        found = self._importable_in(self._root / "src") or self._importable_in(self._root)
        if found == [self._root / "lib"]:
            found = self._importable_in(self._root / "lib") or found
        outside_tests = [path for path in found if not self._holds_only_tests(path)]
        found = outside_tests or found
        has_loose_modules = len({path.is_dir() for path in found}) > 1
        tests = (
            [file for file in project_files(self._root) if self.is_test(file)]
            if has_loose_modules
            else []
        )
        kept = shipped(self._root, found, tests)
        names = {path: path.relative_to(self._root).as_posix() for path in found}
        self.passed_over |= {names[path]: "not shipped" for path in found if path not in kept}
        return [names[path] for path in kept]

    def authored(self, files: Sequence[str]) -> list[str]:
        """Those of the files that the project's authors wrote, and that tests could be about."""
        kinds = {file: kind for file in files if (kind := why_not_authored(self._root, file))}
        self.passed_over |= kinds
        return [file for file in files if file not in kinds]

    def idle_excludes(self) -> list[str]:
        """The globs of `exclude` that match no file of the project."""
        if not self._config.exclude:
            return []
        names = [file.relative_to(self._root).as_posix() for file in project_files(self._root)]
        return [g for g in self._config.exclude if not any(_matches(name, g) for name in names)]

    def files(self, paths: Sequence[str]) -> list[str]:
        """The Python files to mutate under these paths, named from the project's root.

        A file is listed once, even if several paths or links lead to it.
        """
        by_real_path: dict[Path, str] = {}
        for given in paths:
            path = self._inside(given)
            for file in self._modules_in(path) if path.is_dir() else [path]:
                name = file.relative_to(self._root).as_posix()
                if not self._is_excluded(name) and file.resolve().is_relative_to(self._root):
                    real = file.resolve()
                    by_real_path.setdefault(real, real.relative_to(self._root).as_posix())
        return list(by_real_path.values())

    def _holds_only_tests(self, path: Path) -> bool:
        """Whether this is one of pytest's test paths, with test files directly in it.

        Being a test path is not enough: pytest is also pointed at packages, to run their doctests
        or a folder of tests within them.
        """
        return path in self.test_paths and any(map(self.is_test, path.glob("*.py")))

    def _inside(self, given: str) -> Path:
        path = (self._root / given).resolve()
        if not path.exists():
            raise UsageError(f"{given}: no such file or folder to mutate. Correct the path.")
        if not path.is_relative_to(self._root):
            raise UsageError(
                f"{given}: is outside the project. Run Mutator from a folder above it."
            )
        if path.is_file() and path.suffix != ".py":
            raise UsageError(f"{given}: is not a Python file. Name a .py file or a folder.")
        return path

    def _importable_in(self, folder: Path) -> list[Path]:
        if not folder.is_dir() or (folder != self._root and (folder / "__init__.py").exists()):
            return []
        entries = [
            entry
            for entry in sorted(folder.iterdir())
            if entry.name.removesuffix(".py").isidentifier()
            and (folder != self._root or entry.stem not in _NOT_THE_PRODUCT)
            and not (entry.is_dir() and _is_named_for_tests(entry))
            and not FOREIGN_MARKERS.intersection(os.listdir(entry) if entry.is_dir() else ())
            and (any(self._modules_in(entry)) if entry.is_dir() else self._is_module(entry))
        ]
        # A folder without __init__.py counts only where nothing else does.
        regular = [
            entry for entry in entries if entry.is_file() or (entry / "__init__.py").exists()
        ]
        return regular if regular and folder == self._root else entries

    def _modules_in(self, folder: Path) -> Iterator[Path]:
        tests = [
            path
            for path in self.test_paths
            if not folder.is_relative_to(path) and self._holds_only_tests(path)
        ]
        for file in project_files(folder):
            in_tests = _TEST_FOLDERS.intersection(file.relative_to(folder).parts[:-1])
            if self._is_module(file) and not in_tests and not any(map(file.is_relative_to, tests)):
                yield file

    def _is_module(self, file: Path) -> bool:
        is_python = file.suffix == ".py" and not file.name.startswith(".") and file.is_file()
        return is_python and not self.is_test(file)

    def is_test(self, file: Path) -> bool:
        return any(file.match(pattern) for pattern in self._test_files if pattern != "*.py")

    def _is_excluded(self, name: str) -> bool:
        return any(_matches(name, glob) for glob in self._config.exclude)


def _matches(name: str, glob: str) -> bool:
    path, glob = PurePosixPath(name), glob.removeprefix("./").rstrip("/")
    spellings = (name, path.name, *map(str, path.parents[:-1]))
    globs = (glob, glob.replace("**/", ""))  # `**/` may stand for no folder at all
    return any(fnmatchcase(spelling, each) for each in globs for spelling in spellings)


def _is_named_for_tests(folder: Path) -> bool:
    """Whether a folder's name says that it holds tests, as `tests` and `unit_tests` do.

    A name such as `test_tools` may be a library's, so it counts only if there are test files in it.
    """
    words = folder.name.lower().split("_")
    if len(words) == 1 or "tests" in words:
        return not _TEST_FOLDERS.isdisjoint(words)
    return "test" in words and any(folder.glob("test_*.py"))


def _pytest_options(root: Path) -> dict[str, Any]:
    """The project's pytest settings, from whichever config files hold them.

    They are read here because importing pytest would double the time of `mutator list`.
    """
    table = _table(read_toml(root, CONFIG_FILE), "tool", "pytest")
    options = {**table, **_table(table, "ini_options")}
    for name, section in (
        ("setup.cfg", "tool:pytest"),
        ("tox.ini", "pytest"),
        ("pytest.ini", "pytest"),
    ):
        parser = configparser.ConfigParser(interpolation=None, strict=False)
        with suppress(configparser.Error, UnicodeError, KeyError):  # pytest will say what is wrong
            parser.read(root / name, encoding="utf-8-sig")
            options = (
                dict(parser[section]) if name == "pytest.ini" else {**parser[section], **options}
            )
    return _table(read_toml(root, "pytest.toml"), "pytest") or options


def _table(table: Any, *keys: str) -> dict[str, Any]:
    for key in keys:
        table = table[key] if isinstance(table.get(key), dict) else {}
    return dict(table)


def _words(value: object) -> list[str]:
    return list(map(str, value)) if isinstance(value, list) else str(value or "").split()
