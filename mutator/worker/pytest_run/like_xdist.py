"""Makes a worker look like one of pytest-xdist's, so that it gets a database of its own.

Unlike xdist's, it has no controller. So the hooks that begin and end a session see a plain run, and
do the controller's work, unless they ask for the worker's id.
"""

import inspect
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

_SESSION_HOOKS = (
    *("pytest_configure", "pytest_sessionstart"),
    *("pytest_sessionfinish", "pytest_unconfigure"),
)
_NAME = os.environ.get("PYTEST_XDIST_WORKER")  # None where some test would be skipped for it
_INPUT = {
    "workerid": _NAME,
    "workercount": int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", 1)),
    "testrunuid": os.environ.get("PYTEST_XDIST_TESTRUNUID"),
    "mainargv": ["pytest"],
}


class _WorkerInput(dict[str, Any]):
    """Reading it counts as reading the variable, so the coordinator knows that the name matters."""

    def __getitem__(self, key: str) -> Any:
        return self.get(key) if key in self else super().__getitem__(key)

    def get(self, key: str, default: Any = None) -> Any:
        os.environ.get("PYTEST_XDIST_WORKER")
        return super().get(key, default)


@contextmanager
def pose_as_worker(config: Any) -> Iterator[None]:
    if _NAME is None:
        yield
        return
    config.workerinput = _WorkerInput(_INPUT)
    config.workeroutput = {}
    try:
        yield
    finally:
        for name in ("workerinput", "workeroutput"):
            vars(config).pop(name, None)


def show_worker_id_to_hooks(config: Any, is_projects: Callable[[str], bool]) -> None:
    """Pose as a worker inside those of the project's session hooks that mention the id."""
    for name in _SESSION_HOOKS:
        for hook in getattr(config.hook, name).get_hookimpls():
            with suppress(OSError, TypeError):
                if is_projects(inspect.getfile(hook.function)) and not (
                    hook.wrapper or hook.hookwrapper
                ):
                    source = inspect.getsource(hook.function)
                    if "workerid" in source or "worker_id" in source:
                        hook.function = _as_worker(hook.function, config)


def _as_worker(function: Callable[..., Any], config: Any) -> Callable[..., Any]:
    def call(*arguments: Any) -> Any:
        with pose_as_worker(config):
            return function(*arguments)

    call.__wrapped__ = function  # type: ignore[attr-defined]
    return call
