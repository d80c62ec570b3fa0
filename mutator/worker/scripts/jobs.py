"""The jobs that run scripts, and no property. Each is the last of its process."""

import importlib
import inspect
import io
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from pathlib import Path
from types import FrameType, SimpleNamespace
from typing import Any

from mutator.wire.messages import Reply, Result
from mutator.wire.scripts import (
    USUAL_IMPORTS,
    Evaluate,
    Evaluated,
    JobWithoutTest,
    ListPublic,
    Public,
)
from mutator.worker.context import Project
from mutator.worker.loading.import_hook import module_file

from .confine import Confinement
from .evaluate import Evaluator
from .names import Names
from .public import Api

_SECONDS_FOR_SCRIPTS = 1.5
# A second run shows that the time varies, but not that the date does.
_READ_THE_DATE = {"now", "today", "utcnow", "localtime", "gmtime", "ctime", "getlogin"}
_SECONDS_AHEAD = 400 * 86_400 + 5 * 3600 + 7 * 60 + 11
_ROUNDS = 3


def run_without_test(job: JobWithoutTest, project: Project) -> Reply:
    confinement = Confinement()
    if isinstance(job, ListPublic):
        return Reply(Result("passed"), _list_public(job, project, confinement), last=True)
    if isinstance(job, Evaluate):
        return Reply(Result("passed"), _evaluate(job, project, confinement), last=True)
    return Reply(_try_tests(job.source, project, confinement), last=True)


def _list_public(job: ListPublic, project: Project, confinement: Confinement) -> Public:
    for path in (Path(project.sources.paths[file]).with_suffix("") for file in job.files):
        folders = filter(path.is_relative_to, project.setup.import_paths)
        parts = next((path.relative_to(folder).parts for folder in folders), ("__main__",))
        if project.sources.name_of(f"{path}.py") not in project.sources.served:
            with confinement.confined(), suppress(BaseException):
                if "__main__" not in parts:
                    importlib.import_module(".".join(parts).removesuffix(".__init__"))
    project.clock.allow(60)
    names = Names(USUAL_IMPORTS)
    api = Api(project, names)
    return Public(tuple(api.entries), api.enums, names.imports)


def _evaluate(job: Evaluate, project: Project, confinement: Confinement) -> Evaluated:
    names = Names(job.imports)
    evaluator, observations, lost = Evaluator(project, names, confinement), [], 0.0
    for script in job.scripts:
        began = time.monotonic()
        observations.append(evaluator.observe(script))
        lost += (time.monotonic() - began) * (observations[-1].ending == "stopped")
        if lost > _SECONDS_FOR_SCRIPTS:
            break
    return Evaluated(tuple(observations), names.imports)


def _try_tests(source: str, project: Project, confinement: Confinement) -> Result:
    """They count as skipped if they read the date, reach outside their folders, or pass only once.

    The last kind rest on state, such as a counter, that the project's other tests change too.
    """
    namespace: dict[str, Any] = {}
    reads_date = False

    def on_event(frame: FrameType, event: str, called: Any) -> None:
        nonlocal reads_date
        if event == "c_call" and called.__name__ in _READ_THE_DATE:
            reads_date |= project.owns(frame.f_code.co_filename)

    failure, rounds_passed = "", 0
    sys.setprofile(on_event)
    try:
        with confinement.confined():
            exec(source, namespace)
        with _on_another_day(project):
            for _ in range(_ROUNDS):
                for name, test in namespace.items():
                    if name.startswith("test_") and not confinement.was_stopped:
                        project.clock.allow(project.clock.budget)
                        _call_test(test, confinement)
                rounds_passed += 1
    except BaseException as error:
        failure = repr(error)
    finally:
        sys.setprofile(None)
    if (
        reads_date
        or confinement.was_stopped
        or project.clock.expired
        or (failure and rounds_passed)
    ):
        return Result("skipped")
    return Result("killed", failure) if failure else Result("passed")


@contextmanager
def _on_another_day(project: Project) -> Iterator[None]:
    """So that a value which was worked out from `time.time()` no longer holds."""
    real, real_ns = time.time, time.time_ns
    ahead = {
        id(real): lambda: real() + _SECONDS_AHEAD,
        id(real_ns): lambda: real_ns() + _SECONDS_AHEAD * 10**9,
    }
    own = (m for m in sys.modules.copy().values() if project.owns(module_file(m) or "<none>"))
    spaces = map(vars, (time, *own))
    bound = [(space, n, v) for space in spaces for n, v in space.items() if id(v) in ahead]
    for space, name, value in bound:
        space[name] = ahead[id(value)]
    try:
        yield
    finally:
        for space, name, value in bound:
            space[name] = value


def _call_test(test: Any, confinement: Confinement) -> None:
    """With stand-ins for the three fixtures that a suggested test may ask for."""
    output, folder, before = io.StringIO(), Path(tempfile.mkdtemp()).resolve(), os.getcwd()
    fixtures = {
        "tmp_path": folder,
        "monkeypatch": SimpleNamespace(chdir=lambda folder: None),
        "capsys": SimpleNamespace(readouterr=lambda: SimpleNamespace(out=output.getvalue())),
    }
    wanted = {name: fixtures[name] for name in inspect.signature(test).parameters}
    if "monkeypatch" in wanted:  # a confined test may not change the folder itself
        os.chdir(folder)
    try:
        with redirect_stdout(output), confinement.confined():
            test(**wanted)
    finally:
        os.chdir(before)
