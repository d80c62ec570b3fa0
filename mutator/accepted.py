"""Reads and writes the file of mutants that the project has accepted as equivalent.

An equivalent mutant behaves as the original does, so no test can kill it. The file is meant to be
committed.
"""

from collections.abc import Collection
from pathlib import Path
from typing import Literal

import msgspec
from msgspec.structs import replace

from mutator.atomic import write_whole
from mutator.config import read_toml
from mutator.errors import UsageError
from mutator.matrix import LeftOut, Matrix, Mutant

ACCEPTED_FILE = "mutator-accepted.toml"
FORMAT = 1


class Entry(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    mutant: str
    reason: str
    file: str = ""
    change: str = ""  # what the mutant changes, for whoever reviews the file


class _File(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    format: Literal[1] = 1
    accepted: tuple[Entry, ...] = ()


def load_accepted(root: Path) -> dict[str, Entry]:
    content = read_toml(root, ACCEPTED_FILE)
    version = content.get("format", FORMAT)
    if isinstance(version, int) and version > FORMAT:
        raise UsageError(
            f"{ACCEPTED_FILE}: has format {version}, and this Mutator reads format {FORMAT}. "
            "Upgrade pytest-mutator."
        )
    try:
        entries = msgspec.convert(content, _File).accepted
    except msgspec.ValidationError as error:
        raise UsageError(
            f"{ACCEPTED_FILE}: {error}.\n  It holds `format = {FORMAT}` and [[accepted]] tables, "
            "each with `mutant` and `reason`."
        ) from None
    for entry in entries:
        if not entry.reason.strip():
            raise UsageError(
                f"{ACCEPTED_FILE}: {entry.mutant!r} has an empty `reason`.\n"
                "  Say why no test could tell the mutant from the original."
            )
    return {entry.mutant: entry for entry in entries}


def accept(root: Path, entry: Entry) -> None:
    """Add the entry to the file, or update its reason. The file keeps its comments and layout."""
    import tomlkit

    path = root / ACCEPTED_FILE
    load_accepted(root)
    text = path.read_text(encoding="utf-8-sig") if path.exists() else f"format = {FORMAT}\n"
    document = tomlkit.parse(text if text.endswith("\n") else f"{text}\n")
    tables = document.setdefault("accepted", tomlkit.aot())
    known = [table for table in tables if table["mutant"] == entry.mutant]
    for table in known:
        table["reason"] = entry.reason
    if not known:
        tables.append(msgspec.structs.asdict(entry))
    write_whole(path.resolve(), tomlkit.dumps(document).encode())


def mark_accepted(matrix: Matrix, entries: dict[str, Entry]) -> Matrix:
    """Give the status "accepted" to each judged mutant that has an entry.

    `conclude` later takes that status back from any mutant that a property catches.
    """

    def marked(mutant: Mutant) -> Mutant:
        if mutant.id not in entries or mutant.status in ("pending", "broke_import", "error"):
            return mutant
        return replace(mutant, status="accepted", note=entries[mutant.id].reason)

    return replace(matrix, mutants=tuple(map(marked, matrix.mutants)))


def stale_entries(
    root: Path,
    entries: dict[str, Entry],
    ids: Collection[str],
    files: Collection[str] | None,
    left_out: Collection[LeftOut],
) -> list[str]:
    """A warning for each accepted mutant that no longer exists.

    `ids` are all the mutants of `files`, or of the whole project if `files` is None. Nothing is
    known about the mutants of a file that was left out, so they get no warning.
    """
    unread = {each.file for each in left_out}
    return [
        f"{ACCEPTED_FILE}: {entry.mutant!r} is stale: there is no such mutant now. Remove it."
        for entry in entries.values()
        if entry.mutant not in ids
        and entry.file not in unread
        and (files is None or entry.file in files or not (root / entry.file).exists())
    ]
