"""Asks git about the project's repository."""

import os
import subprocess
from pathlib import Path


def git(folder: Path, *arguments: str) -> bytes:
    """Its output. It raises OSError if there is no git, and CalledProcessError if that fails."""
    return subprocess.run(["git", *arguments], cwd=folder, capture_output=True, check=True).stdout


def git_or_none(folder: Path, *arguments: str) -> bytes | None:
    try:
        return git(folder, *arguments)
    except (OSError, subprocess.CalledProcessError):
        return None


def repository_of(folder: Path) -> Path | None:
    """The top of the repository that holds the folder."""
    return next((up for up in (folder, *folder.parents[:-1]) if os.path.lexists(up / ".git")), None)
