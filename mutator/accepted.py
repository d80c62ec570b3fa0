"""Reads and writes the file of mutants that the project has accepted as equivalent.

An equivalent mutant behaves as the original does, so no test can kill it. The file is meant to be
committed.
"""

import codecs
import re
from collections.abc import Mapping, MutableMapping, Sequence
from pathlib import Path
from typing import Literal

import msgspec
from msgspec.structs import replace

from mutator.atomic import write_whole
from mutator.config import read_toml
from mutator.errors import UsageError
from mutator.matrix import Matrix, Mutant

ACCEPTED_FILE = "mutator-accepted.toml"
FORMAT = 2  # it adds `code` to format 1, and generated mutants have other ids


class Entry(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    mutant: str
    reason: str
    file: str = ""
    change: str = ""  # what the mutant changes, for whoever reviews the file
    code: str = ""  # its line, which tells it from mutants of statements that read alike
    alike: int = 0  # how many such statements its function had, if several


class _File(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    format: Literal[1, 2] = 1
    accepted: tuple[Entry, ...] = ()


def load_accepted(root: Path) -> dict[str, Entry]:
    content = read_toml(root, ACCEPTED_FILE)
    version = content.get("format", FORMAT)
    if isinstance(version, int) and version > FORMAT:
        raise UsageError(
            f"{ACCEPTED_FILE}: has format {version}, and this Mutator reads up to format {FORMAT}. "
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


def accept(root: Path, entries: Sequence[Entry], now: Mapping[str, Entry]) -> None:
    """Add the entries to the file, or update their reasons. It keeps its comments and line ends.

    `now` has the present form of the entries that are there, by the id that the file gives them.
    """
    import tomlkit

    path = root / ACCEPTED_FILE
    data = path.read_bytes() if path.exists() else b""
    text = data.decode("utf-8-sig")
    newline = "\r\n" if "\r\n" in text and not re.search(r"(?<!\r)\n", text) else "\n"
    text = text.replace(newline, "\n")
    text = text if re.search(r"^\s*format\s*=", text, re.MULTILINE) else f"format = 1\n{text}"
    document = tomlkit.parse(text if text.endswith("\n") else f"{text}\n")
    document["format"] = FORMAT
    tables = document.setdefault("accepted", tomlkit.aot())
    stale = {table["mutant"] for table in tables} - now.keys()
    by_id = {table["mutant"]: table for table in tables if table["mutant"] in stale}
    for table in tables:
        if present := now.get(table["mutant"]):
            by_id[present.mutant] = table
            if present.mutant != table["mutant"] and present.mutant not in stale:
                _point_at(present, table)
    for entry in entries:
        if entry.mutant not in by_id:
            tables.append({k: v for k, v in msgspec.structs.asdict(entry).items() if v != 0})
            continue
        table = by_id[entry.mutant]
        table["reason"] = entry.reason
        if table["mutant"] in stale:
            _point_at(entry, table)
    bom = codecs.BOM_UTF8 * data.startswith(codecs.BOM_UTF8)
    write_whole(path.resolve(), bom + tomlkit.dumps(document).replace("\n", newline).encode())


def _point_at(entry: Entry, table: MutableMapping[str, object]) -> None:
    table.update(mutant=entry.mutant, file=entry.file, code=entry.code)
    if entry.alike:
        table["alike"] = entry.alike
    else:
        table.pop("alike", None)


def mark_accepted(matrix: Matrix, entries: dict[str, Entry]) -> Matrix:
    """Give the status "accepted" to each judged mutant that has an entry.

    `conclude` later takes that status back from any mutant that a property catches.
    """

    def marked(mutant: Mutant) -> Mutant:
        if mutant.id not in entries or mutant.status in ("pending", "broke_import", "error"):
            return mutant
        return replace(mutant, status="accepted", note=entries[mutant.id].reason)

    return replace(matrix, mutants=tuple(map(marked, matrix.mutants)))
