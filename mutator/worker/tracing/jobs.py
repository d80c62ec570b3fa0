"""The jobs that explain a survivor without running a property."""

import enum
from collections.abc import Iterator
from typing import Any

from mutator.wire.messages import (
    Call,
    CallByName,
    Inspect,
    JobWithoutTest,
    Reply,
    Result,
    Traced,
    TryTest,
)
from mutator.worker.context import Project
from mutator.worker.loading.import_hook import module_file

from .values import Snapshot


def run_without_test(job: JobWithoutTest, project: Project) -> Reply:
    if isinstance(job, TryTest):
        return Reply(_try(job.source), last=True)
    traced = _inspect(job.file, project) if isinstance(job, Inspect) else _call(job, project)
    return Reply(Result("passed"), traced, last=True)


def _try(source: str) -> Result:
    namespace: dict[str, Any] = {}
    try:
        exec(source, namespace)
        next(test for name, test in namespace.items() if name.startswith("test_"))()
    except BaseException:
        return Result("killed")
    return Result("passed")


def _call(job: CallByName, project: Project) -> Traced:
    calls, snapshot = [], Snapshot(project)
    for call, source in job.calls:
        namespace: dict[str, Any] = {}
        try:
            exec(source, namespace)
            made = call._replace(ending="returned", value=snapshot.write(namespace["result"]))
        except Exception as error:
            made = call._replace(ending="raised", value=snapshot.write(error))
        calls.append(made._replace(left=()))
    return Traced(tuple(calls), frozenset(snapshot.imports))


def _inspect(file: str, project: Project) -> Traced:
    """The values that the file defines, each as the result of a call of its own name."""
    calls, imports = [], set()
    for module in project.modules():
        if project.sources.name_of(module_file(module) or "") == file:
            for name, value in _values(vars(module), module.__name__):
                snapshot = Snapshot(project)
                text = snapshot.write(value)
                calls.append(Call((0, 0), f"{module.__name__}:{name}", None, "returned", text, ()))
                imports |= snapshot.imports
    return Traced(tuple(calls), frozenset(imports))


def _values(namespace: Any, module: str, prefix: str = "") -> Iterator[tuple[str, object]]:
    for name, value in list(namespace.items()):
        if isinstance(value, type):
            if (value.__module__, value.__qualname__) == (module, prefix + name):
                yield from _values(vars(value), module, f"{prefix}{name}.")
        elif isinstance(value, enum.Enum):
            yield f"{prefix}{name}.value", value.value
        elif name in ("__version__", "__slots__") or not name.endswith("_"):
            is_code = callable(value) or hasattr(type(value), "__get__") or module_file(value)
            if not is_code:
                yield prefix + name, value
