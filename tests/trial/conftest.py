"""More projects than one a module, and a look at the processes and files that a run leaves."""

import time
from contextlib import suppress

import psutil
import pytest


@pytest.fixture(scope="module")
def new_project(module_project, tmp_path_factory):
    return lambda name="project": type(module_project)(tmp_path_factory.mktemp(name))


@pytest.fixture(scope="session")
def wait_until():
    """Generous, since the machine may be busy. It says whether the condition came true."""

    def wait(condition):
        deadline = time.monotonic() + 60
        while not condition() and time.monotonic() < deadline:
            time.sleep(0.02)
        return bool(condition())

    return wait


@pytest.fixture(scope="session")
def processes_in():
    """The live processes that work in a project's folder, or in a copy of it."""

    def find(project):
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if str(project.root.resolve()) in process.cwd():
                    found.append(process)
        return found

    return find


@pytest.fixture(scope="session")
def files_of():
    """All that a project holds, apart from reports and bytecode."""

    def read(project):
        return {
            path.relative_to(project.root).as_posix(): path.is_file() and path.read_bytes()
            for path in project.root.rglob("*")
            if not {"mutator-report", "__pycache__"} & set(path.parts)
        }

    return read
