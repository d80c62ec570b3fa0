"""Picks what watches a test while it is replayed."""

from collections.abc import Callable
from typing import Protocol

import pytest

from mutator.wire.messages import Details
from mutator.wire.scripts import NoteCalls
from mutator.wire.watching import Observe, Sabotaging, Trace

from .challenge.observer import Observer
from .challenge.saboteur import Saboteur
from .context import Project
from .pytest_run.run_item import Report
from .scripts.note_calls import CallNotes
from .tracing.tracer import Tracer


class Watcher(Protocol):
    def watch(self, test: Callable[[], Report]) -> Report: ...

    def details(self) -> Details: ...


def watcher_for(
    subject: Trace | NoteCalls | Observe | Sabotaging, project: Project, item: pytest.Item
) -> Watcher:
    if isinstance(subject, Trace):
        return Tracer(project, subject)
    if isinstance(subject, NoteCalls):
        return CallNotes(project, subject.imports)
    if isinstance(subject, Sabotaging):
        return Saboteur(subject, item)
    return Observer(project, item)
