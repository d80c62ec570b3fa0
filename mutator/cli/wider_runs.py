"""Keeps the runs that a narrower one has replaced, so that their mutants can still be looked up."""

from contextlib import suppress
from pathlib import Path

from mutator.errors import UsageError
from mutator.matrix import Matrix, load
from mutator.output import MATRIX_FILE

_FOLDER = "wider-runs"
_MOST_KEPT = 5


def wider_runs(out: Path) -> list[Path]:
    """Their files, the latest first."""
    files = (file for file in (out / _FOLDER).glob("*.json") if file.stem.isdecimal())
    return sorted(files, key=lambda file: -int(file.stem))


def keep_wider_runs(out: Path, matrix: Matrix, *, is_narrow: bool) -> None:
    """Call it before `matrix` is saved. Only runs with something that later ones lack stay."""
    kept, files = [matrix], wider_runs(out)
    number = int(files[0].stem) + 1 if files else 1
    if is_narrow and (out / MATRIX_FILE).is_file():
        (out / _FOLDER).mkdir(exist_ok=True)
        files.insert(0, out / _FOLDER / f"{number}.json")
        files[0].write_bytes((out / MATRIX_FILE).read_bytes())
    for file in files:
        with suppress(UsageError):
            earlier = load(file)
            if is_narrow and not any(_covers(later, earlier) for later in kept):
                kept.append(earlier)
                if len(kept) <= _MOST_KEPT or file == files[-1]:  # the oldest may be the widest
                    continue
        file.unlink()


def _covers(later: Matrix, earlier: Matrix) -> bool:
    return all(
        {each.id for each in theirs} <= {each.id for each in ours}
        for ours, theirs in (
            (later.mutants, earlier.mutants),
            (later.properties, earlier.properties),
        )
    )
