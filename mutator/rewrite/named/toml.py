"""Reads the TOML file that describes named mutants."""

import difflib
import tomllib
import unicodedata
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from mutator.errors import UsageError

_EDIT_KEYS = ("file", "function", "find", "replace")
_MUTANT_KEYS = ("name", "about", *_EDIT_KEYS, "edit")


class MutantError(Exception):
    """A cause and a fix, still without the file and the mutant that they are about."""


class EditEntry(NamedTuple):
    file: str
    function: str | None
    find: str | None
    replace: str


class MutantEntry(NamedTuple):
    name: str
    about: str
    edits: tuple[EditEntry, ...]


def read_entries(root: Path, file: str) -> list[MutantEntry]:
    document = _read_toml(root, file)
    try:
        _check_keys(document, ["mutant"])
        tables = _tables(document, "mutant", "[[mutant]]")
    except MutantError as error:
        raise UsageError(f"{file}: {error}") from None
    entries = []
    for number, table in enumerate(tables, start=1):
        try:
            entries.append(_mutant(table))
        except MutantError as error:
            raise UsageError(f"{file}: mutant {table.get('name') or number!r}: {error}") from None
    return entries


def suggestion(word: str, known: Iterable[str]) -> str:
    """A question that offers the closest known word, or nothing if none is close."""
    close = difflib.get_close_matches(word, list(known), n=1)
    return f" Did you mean `{close[0]}`?" if close else ""


def has_control_characters(text: str) -> bool:
    return any(unicodedata.category(char) == "Cc" for char in text)


def _read_toml(root: Path, file: str) -> dict[str, Any]:
    try:
        return tomllib.loads((root / file).read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise UsageError(
            f"{file}: cannot be read: {error.strerror}.\n"
            "  `mutants` in [tool.mutator] takes paths of TOML files, from the project's root."
        ) from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{file}:{line}: not UTF-8.\n  Save the file as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(
            f"{file}: not valid TOML: {error}.\n"
            "  Code with quotes, backslashes or several lines goes between ''' and '''."
        ) from None


def _mutant(table: dict[str, Any]) -> MutantEntry:
    _check_keys(table, _MUTANT_KEYS)
    name = _text(table, "name")
    if not name or has_control_characters(name) or name != name.strip():
        raise MutantError('it needs a `name` on one line, such as name = "no-walls".')
    tables = _tables(table, "edit", "[[mutant.edit]]")
    if tables and ("find" in table or "replace" in table):
        raise MutantError(
            "it has both its own `find` or `replace` and [[mutant.edit]] tables.\n"
            "  Move them into one more [[mutant.edit]]."
        )
    for edit in tables:
        _check_keys(edit, _EDIT_KEYS)
    edits = tuple(_edit(edit, table) for edit in tables or [table])
    return MutantEntry(name, (_text(table, "about") or "").strip(), edits)


def _edit(table: dict[str, Any], mutant: dict[str, Any]) -> EditEntry:
    file = _text(table, "file") or _text(mutant, "file")
    function = _text(table, "function")
    if function is None and _text(mutant, "file") in (None, file):
        function = _text(mutant, "function")  # it says nothing about another file
    find, replace = _text(table, "find"), _text(table, "replace")
    if not file:
        raise MutantError("`file` is missing.\n  Give the path from the project's root.")
    if replace is None:
        raise MutantError('`replace` is missing.\n  To drop statements, write replace = "".')
    if find is None and not function:
        raise MutantError(
            "it has neither `find` nor `function`.\n"
            "  Give `find` to replace some code, or `function` alone to replace a whole body."
        )
    return EditEntry(file, function, find, replace)


def _check_keys(table: dict[str, Any], known: Collection[str]) -> None:
    for key in table:
        if key not in known:
            raise MutantError(
                f"unknown key `{key}`.{suggestion(key.lower(), known)}\n"
                f"  The keys here are: {', '.join(known)}."
            )


def _text(table: dict[str, Any], key: str) -> str | None:
    value = table.get(key)
    if value is None or isinstance(value, str):
        return value
    raise MutantError(f"`{key}` must be a string, not {value!r}.\n  Put it in quotes.")


def _tables(table: dict[str, Any], key: str, header: str) -> list[dict[str, Any]]:
    value = table.get(key, [])
    if isinstance(value, list) and all(isinstance(each, dict) for each in value):
        return value
    raise MutantError(f"`{key}` must be a list of tables.\n  Begin each with {header}.")
