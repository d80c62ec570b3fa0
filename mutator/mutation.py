"""What `rewrite` hands to `trial`: changes to source text, free of libcst."""

import re
from collections.abc import Iterable
from typing import NamedTuple


class Position(NamedTuple):
    line: int  # from 1
    column: int  # from 0, in characters


class Edit(NamedTuple):
    """Replace `source[start:end]` of one file with `text`.

    The source is the file as Python decodes it: no BOM, and every line ends in "\\n".
    """

    file: str  # from the project's root, with forward slashes
    start: int
    end: int
    text: str
    site: Position  # where the edited node begins; the mutant is reached when that node runs
    site_end: Position


class Mutation(NamedTuple):
    """A mutant before its trial."""

    id: str
    operator: str  # "named" for a named mutant
    about: str
    function: str  # "advance", "Class.method", "outer.inner", "Class" or "<module>"
    edits: tuple[Edit, ...]  # never overlapping; the first one says where the mutant is
    drawn_from: int = 0  # the number of mutants of its table, if only a sample of those is kept

    @property
    def named(self) -> bool:
        return self.operator == "named"

    @property
    def files(self) -> list[str]:
        return list(dict.fromkeys(edit.file for edit in self.edits))


class Rule(NamedTuple):
    """A project's own operator, as its file of named mutants describes it."""

    name: str
    find: str
    replace: str


def module_name(path: str) -> str:
    """What the ids of a file's generated mutants begin with."""
    stem = path.removeprefix("src/").removesuffix(".py").removesuffix("/__init__")
    return re.sub(r"[^\w.]", "_", stem.replace("/", "."))


def apply_edits(source: str, edits: Iterable[Edit]) -> str:
    """The source after edits that all belong to it."""
    for edit in sorted(edits, key=lambda edit: edit.start, reverse=True):
        source = source[: edit.start] + edit.text + source[edit.end :]
    return source
