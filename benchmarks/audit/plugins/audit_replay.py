"""A pytest plugin that runs tests on given examples, and logs how each one ends.

It shares no code with Mutator's trial. Hypothesis's own engine runs the Hypothesis tests.
"""

import builtins
import json
import os
import pickle
import resource
import signal
import sys
import time
from collections.abc import Generator, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import pytest

# By node id: the CPU seconds allowed, a counterexample if any, and the recorded examples.
_JOBS: dict[str, tuple[float, dict[str, str], list[bytes]]]
_SUITE: dict[str, Any]  # the fields of a `Suite`, or empty to run only the tests with a job
_DONE: set[str]  # the tests that an earlier process has run
_JOBS, _SUITE, _DONE = pickle.loads(Path(os.environ["AUDIT_JOBS"]).read_bytes())
_UNCOLLECTED: list[str] = []
_LOG = os.open(os.environ["AUDIT_LOG"], os.O_WRONLY | os.O_APPEND | os.O_CREAT)
_COLLECTION_SECONDS = 30
_MEMORY = 2 << 30
_ENDING = pytest.StashKey[str]()
_BASIS = pytest.StashKey[str]()


def _log(event: str, test: str = "", **details: object) -> None:
    os.write(_LOG, json.dumps({"event": event, "test": test, **details}).encode() + b"\n")


def _job(item: pytest.Item) -> tuple[float, dict[str, str], list[bytes]]:
    return _JOBS.get(item.nodeid) or (_SUITE["seconds"], {}, [])


def _ends_the_run(failed: str) -> bool:
    return bool(_SUITE) and _SUITE["stops_at_failure"] and failed not in _SUITE["ignored"]


def _allow(seconds: float) -> None:
    """Neither signal has a handler, so it ends the process even in C code or under `except`."""
    signal.setitimer(signal.ITIMER_PROF, seconds)
    signal.setitimer(signal.ITIMER_REAL, seconds * 10)


resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY, _MEMORY))
_allow(_COLLECTION_SECONDS)


def pytest_collectreport(report: pytest.CollectReport) -> None:
    if report.failed:
        _UNCOLLECTED.append(report.nodeid or ".")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    items[:] = [i for i in items if (_SUITE or i.nodeid in _JOBS) and i.nodeid not in _DONE]
    if any(map(_ends_the_run, _UNCOLLECTED)):
        items.clear()
    _log("collected", errors=_UNCOLLECTED)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, Any, Any]:
    _log("started", item.nodeid)
    began = time.process_time()
    _allow(_job(item)[0])
    result = yield
    _allow(_COLLECTION_SECONDS)
    ending, basis = item.stash.get(_ENDING, "passed"), item.stash.get(_BASIS, "outcome")
    _log("ended", item.nodeid, ending=ending, basis=basis, seconds=time.process_time() - began)
    if ending in ("failed", "raised") and _ends_the_run(item.nodeid):
        item.session.shouldfail = "stopping at the first failure"
    return result


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    _allow(_COLLECTION_SECONDS)  # a long traceback is slow to write, and no hang
    report = yield
    _allow(_job(item)[0])
    if hasattr(report, "wasxfail") or str(report.longrepr).startswith("[XPASS(strict)]"):
        item.stash[_ENDING] = "xfail"
    elif not report.passed:
        error = call.excinfo.value if call.excinfo else AssertionError()
        if item.stash.get(_ENDING, "skipped") == "skipped":  # a failure outweighs a skip
            item.stash[_ENDING] = "skipped" if report.skipped else _ending(error)
    return report


def _ending(error: BaseException) -> str:
    if isinstance(error, BaseExceptionGroup):
        return "failed" if "failed" in map(_ending, error.exceptions) else "raised"
    if type(error).__name__ in ("Unsatisfiable", "GaveUp"):
        return "discarded"
    return "failed" if isinstance(error, AssertionError | pytest.fail.Exception) else "raised"


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None]:
    _, counterexample, examples = _job(item)
    test: Any = getattr(item, "function", None)
    with pytest.MonkeyPatch.context() as patch:
        if examples:
            arguments = _evaluated(counterexample, test)
            item.stash[_BASIS] = "counterexample" if arguments else "recorded examples"
            if hasattr(test, "hypothesis"):
                _feed_hypothesis(patch, test, arguments, examples)
            elif arguments:
                _feed_for_all(patch, arguments)
        return (yield)


class _Names(dict[str, Any]):
    """A counterexample may name a class that the test's module does not import."""

    def __missing__(self, name: str) -> Any:
        if hasattr(builtins, name):
            return getattr(builtins, name)
        modules = [module for module in list(sys.modules.values()) if hasattr(module, "__dict__")]
        ours = [m for m in modules if str(vars(m).get("__file__")).startswith(os.getcwd())]
        for module in ours + modules:
            if name in vars(module):
                return vars(module)[name]
        raise KeyError(name)


def _evaluated(counterexample: dict[str, str], test: Any) -> dict[str, Any]:
    """Empty if it cannot be passed as arguments. The recorded examples then stand in for it."""
    strategies = getattr(getattr(test, "hypothesis", None), "_given_kwargs", {})
    if not counterexample or any(repr(strategy) == "data()" for strategy in strategies.values()):
        return {}
    names = _Names(vars(sys.modules[test.__module__]))
    try:
        return {name: eval(text, {}, names) for name, text in counterexample.items()}
    except Exception:
        return {}


def _feed_hypothesis(
    patch: pytest.MonkeyPatch, test: Any, arguments: dict[str, Any], examples: list[bytes]
) -> None:
    from hypothesis import HealthCheck, Phase, example, settings
    from hypothesis.database import InMemoryExampleDatabase

    class Recorded(InMemoryExampleDatabase):
        def fetch(self, key: bytes) -> Iterator[bytes]:
            if not key.endswith((b".secondary", b".pareto")):
                # No choices: an `@example`, a copied value, or a strategy that needs none.
                yield from [choices for choices in examples if choices] or examples

    theirs = test._hypothesis_internal_use_settings
    phases: list[Phase] = [Phase.explicit] if Phase.explicit in theirs.phases else []
    if arguments:
        patch.setattr(test, "hypothesis_explicit_examples", [], raising=False)
        example(**arguments)(test)
        phases = [Phase.explicit]
    elif Phase.generate in theirs.phases:
        phases.append(Phase.reuse)
    ours = settings(
        theirs,
        database=Recorded(),
        deadline=None,
        derandomize=False,
        max_examples=len(examples) + 1,
        phases=phases,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    patch.setattr(test, "_hypothesis_internal_use_settings", ours)


def _feed_for_all(patch: pytest.MonkeyPatch, arguments: dict[str, Any]) -> None:
    """Only a counterexample is fed. Otherwise its seed and the mutant's constants decide."""
    from mutator.check import takeover

    def drive(prop: takeover.Property) -> None:
        with suppress(takeover.Discarded):
            prop.call(arguments)

    patch.setattr(takeover, "driver", drive)
