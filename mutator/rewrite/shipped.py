"""Tells the code that a project ships and its authors wrote from the rest, for a guessed source."""

import configparser
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from mutator.config import CONFIG_FILE, read_toml

_VENDORED = {"_vendor", "_vendored", "vendor", "vendored", "third_party", "thirdparty", "extern"}
_OPENING_BYTES = 1000
_GENERATED = re.compile(
    r"""^(#|\"\"\"|''').*"""
    r"(do not edit|@generated|(auto-?|file |code |(?<=#) )generated (by|from|with))",
    re.IGNORECASE | re.MULTILINE,
)
# By what a file says: why it is left out.
_KINDS = {
    "migrations": re.compile(
        r"^class Migration\(|^down_revision\b|^from alembic import context", re.M
    ),
    "Django's settings": re.compile(r"^(INSTALLED_APPS|ALLOWED_HOSTS|DATABASES)\b.*=", re.M),
    "Django's entry points": re.compile(r"get_[aw]sgi_application\(|execute_from_command_line\("),
    "Django's app configs": re.compile(r"\A(?!.*\bdef ).*^class \w+\(AppConfig\)", re.M | re.S),
}


def why_not_authored(root: Path, name: str) -> str | None:
    """The kind of file that it is, if it is one that nobody writes tests for."""
    path = PurePosixPath(name)
    if _VENDORED.intersection(path.parts[1:-1]):
        return "vendored code"
    with suppress(OSError), (root / name).open(errors="replace") as file:
        text = file.read(20 * _OPENING_BYTES)
        if _GENERATED.search(text[:_OPENING_BYTES]) and not _KINDS["migrations"].search(text):
            return "generated code"
        return next((kind for kind, pattern in _KINDS.items() if pattern.search(text)), None)
    return None


def shipped(root: Path, found: Sequence[Path], tests: Sequence[Path]) -> list[Path]:
    """Those of the packages and modules that the project's metadata lists.

    Without such a list, all the packages, and the modules that they or the tests import.
    """
    listed = _listed(root)
    if named := [path for path in found if path.stem in listed]:
        return named
    packages = [path for path in found if path.is_dir()]
    if not packages or len(packages) == len(found):
        return list(found)
    pending = [*tests, *(file for package in packages for file in package.rglob("*.py"))]
    unused = {path.stem: path for path in found if path.is_file()}
    while pending and unused:
        with suppress(OSError):
            text = pending.pop().read_text(errors="replace")
            lines = " ".join(re.findall(r"^\s*(?:from \w+|import .+)", text, re.M))
            words = set(re.findall(r"\w+", lines)) | set(re.findall(r"(\w+)\.py\b", text))
            pending += [unused.pop(word) for word in words & unused.keys()]
    return [path for path in found if path not in unused.values()]


def _listed(root: Path) -> set[str]:
    """The top-level names in the lists of setuptools, Hatch, Poetry and Flit."""
    tools = read_toml(root, CONFIG_FILE).get("tool", {})
    lists = [
        _at(tools, "setuptools", "packages"),
        _at(tools, "setuptools", "packages", "find", "include"),
        _at(tools, "setuptools", "py-modules"),
        _at(tools, "hatch", "build", "targets", "wheel", "packages"),
        _at(tools, "poetry", "packages"),
        [_at(tools, "flit", "module", "name")],
    ]
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    with suppress(configparser.Error, UnicodeError):
        parser.read(root / "setup.cfg", encoding="utf-8-sig")
        options = (parser.get("options", key, fallback="") for key in ("packages", "py_modules"))
        lists += [re.split(r"[\s,]+", text) for text in options]
    entries = [each for listed in lists if isinstance(listed, list) for each in listed]
    names = [each.get("include") if isinstance(each, dict) else each for each in entries]
    if any(isinstance(name, str) and name.startswith("find") and ":" in name for name in names):
        return set()
    return {re.sub(r"^(src|lib)/|[.*/].*", "", name) for name in names if isinstance(name, str)}


def _at(table: Any, *keys: str) -> Any:
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table
