"""Plain pytest on a patched copy, which is how a user checks what Mutator claims."""

import subprocess
import sys

import pytest


@pytest.fixture
def plain_pytest(project):
    def run(files, diff="", *arguments):
        project.write(files)
        if diff:
            subprocess.run(["git", "apply"], input=diff.encode(), cwd=project.root, check=True)
        command = [sys.executable, "-B", "-m", "pytest", "-q", "--prop-no-store", *arguments]
        return subprocess.run(
            command, cwd=project.root, env=project.env, capture_output=True, text=True
        )

    return run
