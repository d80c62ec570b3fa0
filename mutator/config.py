"""Reads and checks `[tool.mutator]` in pyproject.toml. Other TOML files are read here too."""

import re
import tomllib
from pathlib import Path
from typing import Any

import msgspec

from mutator.errors import UsageError, suggestion

CONFIG_FILE = "pyproject.toml"


class Config(msgspec.Struct, frozen=True):
    source: tuple[str, ...] = ()
    tests: tuple[str, ...] = ()
    mutants: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    ignore_calls: tuple[str, ...] = ()
    whole_tables: tuple[str, ...] = ()  # globs of the files whose large tables are not sampled
    skip_operators: tuple[str, ...] = ()
    messages: bool = False  # mutate the text of raised errors and of warnings too


def read_toml(root: Path, file: str, *, syntax_fix: str = "Fix it.") -> dict[str, Any]:
    """The content of a TOML file, or an empty table if there is no such file."""
    try:
        return tomllib.loads((root / file).read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise UsageError(f"{file}: cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UsageError(
            f"{file}: line {line} is not UTF-8, as TOML must be.\n  Save it as UTF-8."
        ) from None
    except (RecursionError, tomllib.TOMLDecodeError) as error:
        raise UsageError(f"{file}: cannot be read as TOML: {error}.\n  {syntax_fix}") from None


def load_config(root: Path) -> Config:
    tools = read_toml(root, CONFIG_FILE).get("tool", {})
    table = tools.get("mutator", {}) if isinstance(tools, dict) else {}
    if not isinstance(table, dict):
        raise UsageError(f"{CONFIG_FILE}: `tool.mutator` must be a table. Write [tool.mutator].")
    config = Config(**{key.replace("-", "_"): _value(key, value) for key, value in table.items()})
    for key in ("source", "tests", "mutants"):
        for path in getattr(config, key):
            if not (root / path).exists():
                raise _error(f"`{key}` names {path!r}, which does not exist.", "Correct the path.")
    return config


def project_name(root: Path) -> str:
    """From pyproject.toml. The folder's name is none, since it differs between checkouts."""
    table = read_toml(root, CONFIG_FILE).get("project")
    name = table.get("name") if isinstance(table, dict) else None
    return name if isinstance(name, str) else ""


def misnamed_tables(root: Path) -> list[str]:
    """A warning for each table that looks as if it were meant to be [tool.mutator]."""
    document = read_toml(root, CONFIG_FILE)
    tools = document.get("tool", {})
    names = [*document, *(f"tool.{name}" for name in (tools if isinstance(tools, dict) else ()))]
    return [
        f"{CONFIG_FILE}: [{name}] is ignored. Mutator reads [tool.mutator]."
        for name in names
        if re.fullmatch(r"(tool\.)?(pytest[-_]?)?mutators?", name.lower())
        and name != "tool.mutator"
    ]


def _value(key: str, value: object) -> Any:
    known = Config.__struct_fields__
    if key.replace("-", "_") not in known:
        fix = suggestion(key, known).strip() or f"The keys are {', '.join(known)}."
        raise _error(f"unknown key `{key}`.", fix)
    if key == "messages":
        if not isinstance(value, bool):
            raise _error(f"`messages` is {value!r}.", "Write messages = true, or messages = false.")
        return value
    if not isinstance(value, list) or not all(isinstance(part, str) and part for part in value):
        example = value if isinstance(value, str) and value else "..."
        raise _error(
            f"`{key}` must be a list of strings, and is {value!r}.",
            f'Write {key} = ["{example}"].',
        )
    return tuple(part.replace("\\", "/") for part in value)


def _error(cause: str, fix: str) -> UsageError:
    return UsageError(f"{CONFIG_FILE}: [tool.mutator]: {cause}\n  {fix}")
