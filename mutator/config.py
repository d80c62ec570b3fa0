"""Reads and checks `[tool.mutator]` in pyproject.toml. Other TOML files are read here too."""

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
    values = {key.replace("-", "_"): _strings(key, value) for key, value in table.items()}
    config = Config(**values)
    for key in ("source", "tests", "mutants"):
        for path in getattr(config, key):
            if not (root / path).exists():
                raise _error(f"`{key}` names {path!r}, which does not exist.", "Correct the path.")
    return config


def _strings(key: str, value: object) -> tuple[str, ...]:
    known = Config.__struct_fields__
    if key.replace("-", "_") not in known:
        fix = suggestion(key, known).strip() or f"The keys are {', '.join(known)}."
        raise _error(f"unknown key `{key}`.", fix)
    if not isinstance(value, list) or not all(isinstance(part, str) and part for part in value):
        example = value if isinstance(value, str) and value else "..."
        raise _error(
            f"`{key}` must be a list of strings, and is {value!r}.",
            f'Write {key} = ["{example}"].',
        )
    return tuple(part.replace("\\", "/") for part in value)


def _error(cause: str, fix: str) -> UsageError:
    return UsageError(f"{CONFIG_FILE}: [tool.mutator]: {cause}\n  {fix}")
