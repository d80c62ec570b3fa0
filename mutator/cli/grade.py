"""`mutator grade`: runs each student's properties, apart, against the project's named mutants."""

import re
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mutator.analysis.verdicts import conclude
from mutator.atomic import write_whole
from mutator.cli.submissions import place
from mutator.cli.terminal import emit, look, say
from mutator.config import Config, load_config
from mutator.errors import MutatorError, UsageError
from mutator.matrix import Request
from mutator.output import open_store
from mutator.progress import Silent
from mutator.reports.grades import FILENAME, HEAD, Grade, as_csv, as_table, feedback
from mutator.rewrite.catalogue import Catalogue, cores, load_catalogue
from mutator.trial import Plan, Selection, open_trial


@dataclass(frozen=True, kw_only=True)
class GradeOptions:
    folders: tuple[Path, ...]
    out: Path
    seed: int
    runs: int | None
    jobs: int | None
    time_limit: float


def grade(root: Path, options: GradeOptions) -> None:
    root, config = root.resolve(), load_config(root)
    for folder in options.folders:
        if not folder.is_dir():
            raise UsageError(f"{folder}: is not a folder. Give one folder for each submission.")
    catalogue = load_catalogue(root, config, only="named")
    mutants = [mutation.id for mutation in catalogue.mutations]
    if not mutants:
        raise UsageError("There are no named mutants. List their file under `mutants`.")
    if taken := set(HEAD).intersection(mutants):
        raise UsageError(f"A mutant is called {min(taken)!r}, as a column is. Rename it.")
    (options.out / "feedback").mkdir(parents=True, exist_ok=True)
    grades, names = list[Grade](), _names(options.folders)
    for folder, name, file in zip(options.folders, names, _file_names(names), strict=True):
        say(f"Grading {name}: {len(grades) + 1} of {len(names)}")
        try:
            grades.append(_grade(name, folder, root, config, catalogue, options))
        except MutatorError as error:
            grades.append(Grade(name, None, str(error)))
        write_whole(options.out / "feedback" / file, feedback(grades[-1], mutants).encode())
    write_whole(options.out / FILENAME, as_csv(grades, mutants).encode())
    emit(as_table(grades, mutants, **look()))
    say(f"Grades: {options.out / FILENAME}. Feedback: {options.out / 'feedback'}.")


def _grade(
    name: str, folder: Path, root: Path, config: Config, catalogue: Catalogue, options: GradeOptions
) -> Grade:
    try:
        placed = place(root, config, list(catalogue.sources), folder)
    except OSError as error:
        raise UsageError(f"{error.filename}: cannot be read: {error.strerror}.") from None
    # No cache is kept, since it would hold the mutants' code.
    with tempfile.TemporaryDirectory() as out, open_store(Path(out), say, reads=False) as store:
        plan = Plan(
            root=root,
            out=Path(out),
            sources=catalogue.sources,
            request=Request(pytest_args=tuple(placed.tests), runs=options.runs),
            seed=options.seed,
            jobs=options.jobs or cores(),
            step_seconds=options.time_limit,
            more_import_paths=(placed.folder,),
            other_files=placed.files,
        )
        with open_trial(plan, Silent()) as trial:
            matrix, interrupted = trial.run(Selection(catalogue.mutations), store, lambda _: None)
    if interrupted:
        raise KeyboardInterrupt
    return Grade(name, conclude(matrix))


def _names(folders: Sequence[Path]) -> list[str]:
    """The folders' own names, or their paths if those do not tell them apart."""
    names = [folder.resolve().name for folder in folders]
    return names if len(set(names)) == len(names) else [folder.as_posix() for folder in folders]


def _file_names(names: Sequence[str]) -> list[str]:
    """They differ also where the file system ignores case."""
    files, seen = [], Counter[str]()
    for name in names:
        stem = re.sub(r"[^\w.-]+", "-", name).strip("-.")[-60:] or "submission"
        seen[stem.casefold()] += 1
        number = seen[stem.casefold()]
        files.append(f"{stem}{f'~{number}' * (number > 1)}.txt")
    return files
