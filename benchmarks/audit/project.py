"""The project under audit. Everything runs on copies of it."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from mutator.matrix import Matrix, Mutant, load

from ..measuring import measure
from ..scratch import copy_project

WORKERS = 2
_PLUGINS = Path(__file__).resolve().parent / "plugins"


@dataclass(frozen=True)
class Project:
    root: Path
    matrix: Matrix
    python: Path

    @contextmanager
    def copy(self) -> Iterator[Path]:
        """The copy's parent is free for logs and output folders."""
        with tempfile.TemporaryDirectory(prefix="audit-", ignore_cleanup_errors=True) as folder:
            yield copy_project(self.root, Path(folder).resolve() / self.root.name)

    def variables(self, copy: Path) -> dict[str, str]:
        """The copy goes first on the path, ahead of any install of the original."""
        roots = {str(_import_root(copy / name)) for name in self.matrix.sources}
        return {
            "AUDIT_LOG": str(log_of(copy)),
            "PYTHONPATH": os.pathsep.join([*sorted(roots), str(_PLUGINS)]),
        }

    def run_mutator(
        self, copy: Path, options: Sequence[str], pytest_args: Sequence[str] = ()
    ) -> Matrix:
        """With the seed, sources and tests of the run that made the matrix."""
        request, out = self.matrix.request, copy.parent / "audit-report"
        command = [
            *(str(self.python), "-P", "-m", "mutator", "run", *options),
            *(f"--out={out}", f"--jobs={WORKERS}", f"--seed={self.matrix.seed}"),
            *(f"--source={path}" for path in request.source),
            *(f"--property={glob}" for glob in request.property_globs),
            *([f"--runs={request.runs}"] if request.runs else []),
            *("--", *request.pytest_args, *pytest_args),
        ]
        # Surviving named mutants and unusable properties set the status, but leave a matrix.
        ran = measure(command, copy, variables=self.variables(copy), accept=(0, 1, 3), memory=False)
        if not (out / "matrix.json").exists():
            raise SystemExit(f"{ran.output[-4000:]}\n`mutator run` wrote no matrix.")
        return load(out / "matrix.json")


def log_of(copy: Path) -> Path:
    return copy.parent / "audit.log"


def selecting(mutants: Iterable[Mutant]) -> list[str]:
    return [f"--mutant={mutant.id}" for mutant in mutants]


def _import_root(file: Path) -> Path:
    return next(folder for folder in file.parents if not (folder / "__init__.py").exists())
