"""`mutator demo`: copies a lesson into a folder, and runs its named mutants."""

from importlib.resources import files
from pathlib import Path, PurePosixPath

from mutator.cli.commands import DEFAULT_OUT
from mutator.cli.publish import GATE_FAILED
from mutator.cli.run import RunOptions, run
from mutator.cli.terminal import say
from mutator.errors import UsageError
from mutator.lessons.exercises import SHEET, as_exercise
from mutator.reports.text.brief import Hints

# For each lesson, the packages that hold its files, and the folders that they go into.
_LESSONS = {
    "snake": {"snake": ".", "game": "game", "properties": "properties"},
    "lists": {"lists": "."},
}
# One more command to suggest, and its purpose.
_AFTER_LESSON = {
    "snake": ("mutator exec no-walls -- python -m game", "play the game with that bug in it"),
    "lists": ("mutator run", "let Mutator write more bugs"),
}
_AFTER_EXERCISE = ("mutator run --only named", f"marks your work on {SHEET}")


def demo(folder: Path, lesson: str, *, exercise: bool, verbose: bool) -> int:
    contents = _files_of(lesson)
    contents = as_exercise(lesson, contents) if exercise else contents
    _copy(folder, {folder / path: content for path, content in contents.items()})
    if exercise:
        say(f"The {lesson} exercise is in {folder}. Its tasks are in {SHEET}.")
    else:
        say(f"The {lesson} lesson is in {folder}. Edit it there, and use `mutator run`.")
    more = _AFTER_EXERCISE if exercise else _AFTER_LESSON[lesson]
    hints = Hints(folder="" if folder == Path() else str(folder), more=(more,))
    options = RunOptions(only="named", out=folder / DEFAULT_OUT, verbose=verbose, hints=hints)
    status = run(folder, options)
    return 0 if exercise and status == GATE_FAILED else status  # its mutants are meant to survive


def _files_of(lesson: str) -> dict[str, bytes]:
    return {
        str(PurePosixPath(target, file.name)): file.read_bytes()
        for package, target in _LESSONS[lesson].items()
        for file in files(f"mutator.lessons.{package}").iterdir()
        if file.is_file() and (target, file.name) != (".", "__init__.py")
    }


def _copy(folder: Path, contents: dict[Path, bytes]) -> None:
    for path, content in contents.items():
        if path.is_symlink() or (path.exists() and (path.is_dir() or path.read_bytes() != content)):
            raise UsageError(
                f"{path}: already exists, and the demo overwrites nothing.\n  Name another folder, "
                "or, if this is your edited lesson, use `mutator run` there."
            )
    if (folder / DEFAULT_OUT).exists() and not all(path.exists() for path in contents):
        raise UsageError(
            f"{folder / DEFAULT_OUT}: is another project's report, and the demo overwrites "
            "nothing.\n  Name another folder."
        )
    try:
        for parent in {path.parent for path in contents}:
            parent.mkdir(parents=True, exist_ok=True)
        for path, content in contents.items():
            if not path.exists():
                path.write_bytes(content)
    except OSError as error:
        raise UsageError(f"{folder}: cannot hold the lesson: {error.strerror}.") from None
