"""What a trial is asked to do."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from mutator.matrix import Request
from mutator.mutation import Mutation
from mutator.rewrite.diff import mutated_bytes
from mutator.rewrite.source import SourceFile


@dataclass(frozen=True, kw_only=True)
class Plan:
    root: Path  # resolved
    out: Path
    sources: Mapping[str, SourceFile]
    request: Request
    seed: int = 0
    jobs: int = 1
    reference: bool = False
    first_kill: bool = False
    deadline: float = float("inf")  # by `time.monotonic`
    step_seconds: float = 300  # the limit of one plain test or one example, on the original
    more_import_paths: tuple[str, ...] = ()  # from the root
    # What the copies hold in place of these files of the project; None for no file.
    other_files: Mapping[str, bytes | None] = field(default_factory=dict)

    @property
    def import_paths(self) -> tuple[str, ...]:
        """These come before any installed copy, so that the tests import what gets mutated."""
        folders = {source.partition("/")[0] for source in self.sources} & {"src", "lib"}
        layouts = (self.root / name for name in sorted(folders))
        unpackaged = (folder for folder in layouts if not (folder / "__init__.py").exists())
        more = (self.root / name for name in self.more_import_paths)
        return tuple(map(str, (*unpackaged, self.root, *more)))

    def edited(self, mutation: Mutation) -> dict[str, bytes]:
        """The files that a mutant changes, as they are with it."""
        return {
            file: mutated_bytes(self.sources[file], [e for e in mutation.edits if e.file == file])
            for file in mutation.files
        }
