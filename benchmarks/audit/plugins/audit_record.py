"""A pytest plugin that rides along in `mutator run`, and logs the examples that each test gets.

It logs draws and not values: a generator that calls the mutated code must build the mutant's
values, and draws also serve for `st.data()` and for what cannot be pickled.
"""

import functools
import os
import pickle
import sys
from collections.abc import Generator
from typing import Any

import pytest

_LOG = os.open(os.environ["AUDIT_LOG"], os.O_WRONLY | os.O_APPEND | os.O_CREAT)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None]:
    examples: dict[bytes, None] = {}
    with pytest.MonkeyPatch.context() as patch:
        if handle := getattr(getattr(item, "function", None), "hypothesis", None):
            patch.setattr(handle, "inner_test", _noting_choices(handle.inner_test, examples))
        elif hook := sys.modules.get("mutator.check.takeover"):
            patch.setattr(hook.Property, "build", _noting_draws(hook.Property.build, examples))
        try:
            return (yield)
        finally:
            os.write(_LOG, pickle.dumps((item.nodeid, list(examples))))


def _noting_choices(body: Any, examples: dict[bytes, None]) -> Any:
    from hypothesis.control import current_build_context
    from hypothesis.database import choices_to_bytes

    @functools.wraps(body)
    def noting(*args: Any, **kwargs: Any) -> Any:
        try:
            return body(*args, **kwargs)
        finally:
            examples[choices_to_bytes(current_build_context().data.choices)] = None

    return noting


def _noting_draws(build: Any, examples: dict[bytes, None]) -> Any:
    def noting(prop: Any, source: Any) -> Any:
        arguments = build(prop, source)
        examples[pickle.dumps((prop.name, source.example()))] = None
        return arguments

    return noting
