"""Reads and checks a TOML file that describes named mutants."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypeVar

import msgspec

from mutator.config import read_toml
from mutator.errors import UsageError, suggestion
from mutator.mutation import Rule

T = TypeVar("T")
_Table = TypeVar("_Table", bound=msgspec.Struct)

_HEADERS = {"mutant": "[[mutant]]", "edit": "[[mutant.edit]]", "rule": "[[rule]]"}
_QUOTING = "Code with quotes, backslashes or several lines goes between ''' and '''."


class MutantError(Exception):
    """A mistake in a named mutant, with its fix. Whoever catches it adds the file and the name."""


class EditEntry(NamedTuple):
    file: str
    function: str | None
    find: str | None
    replace: str
    occurrence: int | None = None  # which of several matches, from 1


class MutantEntry(NamedTuple):
    name: str
    about: str
    edits: tuple[EditEntry, ...]


class _EditTable(msgspec.Struct, forbid_unknown_fields=True):
    file: str | None = None
    function: str | None = None
    find: str | None = None
    replace: str | None = None
    occurrence: Annotated[int, msgspec.Meta(ge=1)] | None = None


class _MutantTable(_EditTable):
    name: str = ""
    about: str = ""
    edit: list[dict[str, Any]] = msgspec.field(default_factory=list)


class _RuleTable(msgspec.Struct, forbid_unknown_fields=True):
    name: str = ""
    about: str = ""  # for whoever reads the file
    find: str | None = None
    replace: str | None = None


class _Document(msgspec.Struct, forbid_unknown_fields=True):
    mutant: list[dict[str, Any]] = []
    rule: list[dict[str, Any]] = []


def read_entries(root: Path, file: str, errors: list[str]) -> tuple[list[MutantEntry], list[Rule]]:
    """The tables that are sound. What is wrong with the others is added to `errors`."""
    try:
        if not (root / file).is_file():
            raise MutantError(
                "cannot be read, since it is not a file.\n"
                "  `mutants` in [tool.mutator] takes paths of TOML files, from the project's root."
            )
        document = _convert(read_toml(root, file, syntax_fix=_QUOTING), _Document)
    except (MutantError, UsageError) as error:
        errors.append(f"{file}: " * isinstance(error, MutantError) + str(error))
        return [], []

    def read(
        kind: str, tables: list[dict[str, Any]], check: Callable[[dict[str, Any]], T]
    ) -> Iterator[T]:
        for number, table in enumerate(tables, start=1):
            try:
                yield check(table)
            except MutantError as error:
                errors.append(f"{file}: {kind} {table.get('name') or number!r}: {error}")

    mutants = read("mutant", document.mutant, lambda table: _mutant(_convert(table, _MutantTable)))
    return list(mutants), list(read("rule", document.rule, _rule))


def _rule(table: dict[str, Any]) -> Rule:
    rule = _convert(table, _RuleTable)
    if not re.fullmatch(r"[\w-]+", rule.name):
        raise MutantError('it needs a `name` of letters, digits and dashes, such as "no-filter".')
    if rule.find is None or rule.replace is None:
        raise MutantError("it needs both `find` and `replace`.")
    return Rule(rule.name, rule.find, rule.replace)


def has_control_characters(text: str) -> bool:
    return any(unicodedata.category(char) == "Cc" for char in text)


def _convert(table: dict[str, Any], shape: type[_Table]) -> _Table:
    """Have msgspec check one table's keys and types, and word any complaint in TOML's terms."""
    try:
        return msgspec.convert(table, shape)
    except msgspec.ValidationError as error:
        wrong_type = re.match(r"Expected .* - at `\$\.(\w+)", str(error))
    if not wrong_type:
        known = shape.__struct_fields__
        key = next(key for key in table if key not in known)
        raise MutantError(
            f"unknown key `{key}`.{suggestion(key.lower(), known)}\n"
            f"  The keys here are: {', '.join(known)}."
        )
    key = wrong_type[1]
    if key in _HEADERS:
        raise MutantError(f"`{key}` must be a list of tables.\n  Begin each with {_HEADERS[key]}.")
    if key == "occurrence":
        raise MutantError(f"`occurrence` is {table[key]!r}.\n  Write a whole number, from 1.")
    raise MutantError(f"`{key}` must be a string, not {table[key]!r}.\n  Put it in quotes.")


def _mutant(table: _MutantTable) -> MutantEntry:
    name = table.name
    if not name or has_control_characters(name) or name != name.strip():
        raise MutantError('it needs a `name` on one line, such as name = "no-walls".')
    if table.edit and (table.find, table.replace, table.occurrence) != (None, None, None):
        raise MutantError(
            "it has both its own `find`, `replace` or `occurrence` and [[mutant.edit]] tables.\n"
            "  Move them into one more [[mutant.edit]]."
        )
    edits = [_convert(edit, _EditTable) for edit in table.edit] or [table]
    return MutantEntry(name, table.about.strip(), tuple(_edit(edit, table) for edit in edits))


def _edit(table: _EditTable, mutant: _MutantTable) -> EditEntry:
    """One edit, with the mutant's `file` and `function` where it gives none of its own."""
    file, function = table.file or mutant.file, table.function
    if function is None and mutant.file in (None, file):
        function = mutant.function  # only within the mutant's own file
    if not file:
        raise MutantError("`file` is missing.\n  Give the path from the project's root.")
    if table.replace is None:
        raise MutantError('`replace` is missing.\n  To drop statements, write replace = "".')
    if table.find is None and not function:
        raise MutantError(
            "it has neither `find` nor `function`.\n"
            "  Give `find` to replace some code, or `function` alone to replace a whole body."
        )
    if table.find is None and table.occurrence:
        raise MutantError("it has `occurrence` and no `find`.\n  Add a `find`, or leave it out.")
    return EditEntry(file, function, table.find, table.replace, table.occurrence)
