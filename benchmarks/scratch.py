"""The folder, kept between runs, that holds each tool's environment and the projects to copy."""

import hashlib
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

from .measuring import run, say

CHECKOUT = Path(__file__).resolve().parent.parent
DEFAULT_SCRATCH = Path(tempfile.gettempdir(), "mutator-benchmarks")

_TEST_TOOLS = ("pytest==9.2.0", "hypothesis==6.179.0")
_PACKAGED = ("mutator", "reports", "game", "properties", "examples", "pyproject.toml", "README.md")
_LITTER = shutil.ignore_patterns(
    *("__pycache__", ".git", ".venv", ".tox", ".hypothesis", ".*_cache"),
    *("node_modules", "mutator-report"),
)


def copy_project(source: Path, target: Path) -> Path:
    """Without any cache, so that a run in the copy is cold."""
    shutil.rmtree(target, ignore_errors=True)
    return Path(shutil.copytree(source, target, ignore=_LITTER))


def copy_snake(target: Path) -> Path:
    shutil.rmtree(target, ignore_errors=True)
    for name in ("game", "properties"):
        copy_project(CHECKOUT / name, target / name)
    shutil.copy(CHECKOUT / "mutator/lessons/snake/pyproject.toml", target)
    return target


def sdist(scratch: Path, name: str, version: str) -> Path:
    folder = scratch / "sdists"
    unpacked = folder / f"{name}-{version}"
    if not unpacked.exists():
        say(f"Downloading {name} {version}")
        download = ["download", "--no-deps", "--no-binary", name, "--dest", str(folder)]
        run([sys.executable, "-m", "pip", *download, f"{name}=={version}"])
        with tarfile.open(f"{unpacked}.tar.gz") as archive:
            archive.extractall(folder, filter="data")
    return unpacked


def tools(scratch: Path, name: str, *requirements: str, mutator: bool = True) -> Path:
    """The `bin` of an environment with these, the test tools, and Mutator as it is checked out."""
    folder = scratch / f"venv-{name}"
    pip, stamp = folder / "bin/pip", folder / "installed"
    wanted = [*_TEST_TOOLS, *requirements, *([str(_wheel(scratch))] if mutator else [])]
    if not stamp.exists() or stamp.read_text() != repr(wanted):
        say(f"Installing into {folder}")
        if not pip.exists():
            run([sys.executable, "-m", "venv", folder])
        run([pip, "uninstall", "--yes", "pytest-mutator"])  # its version stays the same
        run([pip, "install", *wanted])
        stamp.write_text(repr(wanted))
    return folder / "bin"


def _wheel(scratch: Path) -> Path:
    # Built from a copy, since setuptools leaves a `build` folder that goes stale.
    copy, digest = scratch / "checkout", hashlib.sha256()
    shutil.rmtree(copy, ignore_errors=True)
    copy.mkdir(parents=True)
    for name in _PACKAGED:
        (copy_project if (CHECKOUT / name).is_dir() else shutil.copy)(CHECKOUT / name, copy / name)
    for file in sorted(path for path in copy.rglob("*") if path.is_file()):
        digest.update(bytes(file) + file.read_bytes())
    folder = scratch / "wheels" / digest.hexdigest()[:16]
    if not any(folder.glob("*.whl")):
        say("Building Mutator from the checkout")
        run([sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, copy])
    return next(folder.glob("*.whl"))
