"""Works out where a student's files go in the project, and which of the teacher's they hide."""

import codecs
import re
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from mutator.config import Config
from mutator.errors import UsageError
from mutator.rewrite.discovery import Sources, project_files
from mutator.trial.copies.contents import PYTEST_CONFIGS

_MOST_BYTES, _MOST_FILES = 32 << 20, 4000
_OWN_FOLDER = "submitted_properties"
_DEFINES_TESTS = re.compile(rb"^(async\s+)?def\s+test|^class\s+(Test|.*TestCase)", re.MULTILINE)


class Placed(NamedTuple):
    files: dict[str, bytes | None]  # by path from the project's root; None hides a file
    folder: str
    tests: list[str]


def place(root: Path, config: Config, sources: list[str], submission: Path) -> Placed:
    """It raises UsageError if the submission cannot be used.

    The files get a folder of their own inside the project's folder of tests, so that its fixtures
    and helpers serve them. Files that import each other by that folder's name go into it instead.
    """
    found = Sources(root, config)
    folders = [path for path in found.test_paths if path.is_dir() and root in path.parents]
    tests = PurePosixPath(folders[0].relative_to(root).as_posix()) if folders else None
    if tests and (submission / tests).is_dir():  # the whole project was handed in
        submission /= tests
    own = _read(submission, shadowing=set(map(_top_level_name, sources)))
    is_overlay = tests is not None and _import_each_other(own, tests.name)
    folder = tests if tests and is_overlay else PurePosixPath(tests or "", _OWN_FOLDER)

    def is_test(path: Path, data: bytes = b"") -> bool:
        defines_tests = _DEFINES_TESTS.search(data.removeprefix(codecs.BOM_UTF8))
        is_module = path.suffix == ".py" and path.name != "conftest.py"
        return is_module and bool(found.is_test(path) or defines_tests)

    teachers = (path for each in folders for path in project_files(each))
    hidden = [path.relative_to(root).as_posix() for path in teachers if is_test(path)]
    names = [str(folder / name) for name, data in own.items() if is_test(Path(name), data)]
    if not names:
        raise UsageError("It has no Python file with a test, such as test_game.py.")
    files = {str(folder / name): data for name, data in own.items()}
    return Placed({**dict.fromkeys([*hidden, *config.mutants]), **files}, str(folder), names)


def _top_level_name(source: str) -> str:
    return re.sub("^(src|lib)/", "", source).partition("/")[0]


def _read(submission: Path, shadowing: set[str]) -> dict[str, bytes]:
    """Without links, pytest's config, or the student's copy of the code under test."""
    files, size = dict[str, bytes](), 0
    for path in project_files(submission):
        relative = path.relative_to(submission)
        is_foreign = relative.parts[0] in (*shadowing, "__MACOSX") or path.name in PYTEST_CONFIGS
        if is_foreign or path.name.startswith("._") or path.is_symlink() or not path.is_file():
            continue
        size += path.stat().st_size
        if size > _MOST_BYTES or len(files) == _MOST_FILES:
            raise UsageError(
                f"It is past the limit of {_MOST_FILES:,} files or {_MOST_BYTES >> 20} MB."
            )
        files[relative.as_posix()] = path.read_bytes()
    return files


def _import_each_other(files: dict[str, bytes], package: str) -> bool:
    code = b"\n".join(data for name, data in files.items() if name.endswith(".py"))
    pattern = rf"^\s*(?:from|import)\s+{re.escape(package)}\b(\.\w+|.*)"
    imported = re.findall(pattern, code.decode(errors="replace"), re.MULTILINE)
    modules = {PurePosixPath(name).parts[0].removesuffix(".py") for name in files}
    return not modules.isdisjoint(re.findall(r"\w+", " ".join(imported)))
