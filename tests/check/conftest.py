import os
import subprocess
import sys
from textwrap import dedent

import pytest

IMPORTS = "import pytest\nfrom mutator.check import *\n"


class Project:
    """A folder of tests, run by real pytest in a process of its own."""

    def __init__(self, root):
        self.root = root
        self.store = root / "test_it.counterexamples"
        (root / "pytest.ini").write_text("[pytest]\n")

    def write(self, source, name="test_it.py"):
        (self.root / name).parent.mkdir(exist_ok=True)
        (self.root / name).write_text(IMPORTS + dedent(source))

    def pytest(self, *args, plugins=("mutator.plugin",), status=None):
        environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "COLUMNS": "200"}
        loads = [f"-p{plugin}" for plugin in plugins]
        # Without bytecode for the tests, since they are rewritten within the same second.
        for cached in self.root.rglob("*.pyc"):
            cached.unlink()
        done = subprocess.run(
            [sys.executable, "-m", "pytest", "-q", *loads, *args],
            cwd=self.root,
            env=environment,
            capture_output=True,
            text=True,
        )
        output = done.stdout + done.stderr
        assert status is None or done.returncode == status, output
        return output


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)
