"""Tries a sabotage without rewriting the source, which is far quicker than a mutant of it."""

import builtins
import dataclasses
import sys
from collections.abc import Callable
from typing import Any

import pytest

from mutator.wire.watching import PRODUCED, VALUE, Sabotaged, Sabotaging
from mutator.worker.pytest_run.run_item import Report, forget_instance


class Saboteur:
    def __init__(self, job: Sabotaging, item: pytest.Item) -> None:
        self._point, self._item, self._count = job.point, item, 0
        code = job.sabotage.code.replace(VALUE, "value")
        body = f"{code}; return value" if job.sabotage.is_statement else f"return {code}"
        self._source = f"def change(value): {body}"
        self._change: Any = None

    def watch(self, test: Callable[[], Report]) -> Report:
        forget_instance(self._item)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(builtins, PRODUCED, self._produce, raising=False)
            return test()

    def details(self) -> Sabotaged:
        return Sabotaged(self._count)

    def _produce(self, point: int, value: object) -> object:
        if point != self._point:
            return value
        if self._change is None:
            modules = {"dataclasses": dataclasses, "attr": sys.modules.get("attr")}
            namespace = sys._getframe(1).f_globals | modules
            exec(self._source, namespace)
            self._change = namespace["change"]
        self._count += 1
        return self._change(value)
