"""The parts of the pytest plugin that need the engine. `mutator.plugin` imports them on demand."""

import inspect
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest

from mutator.check.settings import settings
from mutator.check.takeover import is_for_all

from . import run_test, saved_examples

__tracebackhide__ = True

STORE_SUFFIX = ".counterexamples"

# Maps (counterexample file, test name) to the fields of each Entry that it is to have.
# These are plain types, since pytest-xdist sends them between processes.
Changes = dict[tuple[str, str], list[tuple[str, str]]]

_complained_of: set[Path] = set()


def name_of(item: pytest.Item) -> str:
    """A test's name within its file. Unlike a node id, it does not depend on pytest's rootdir."""
    chain = item.listchain()
    return "::".join(node.name for node in chain if node is item or isinstance(node, pytest.Class))


@contextmanager
def running(
    item: pytest.Function, seed: int, changes: Changes | None, output: list[str]
) -> Iterator[None]:
    """Give pytest's options to the test that runs inside this block.

    The counterexamples to store or drop are added to `changes`, and the lines to print to `output`.
    If `changes` is None, stored counterexamples are neither read nor written.
    """
    option, name = item.config.option, name_of(item)
    file = os.path.relpath(item.path, item.config.invocation_params.dir)
    context = run_test.Context(
        function=inspect.unwrap(item.function),
        name=name,
        test_name=name,
        address=f"{file}::{name}",
        seed=seed,
        overrides=settings(runs=option.prop_runs, shrink_limit=option.prop_shrink_limit),
        replay=option.prop_replay and saved_examples.decode_replay(option.prop_replay),
        store_path=None if changes is None else item.path.with_suffix(STORE_SUFFIX),
        print_inputs=option.prop_verbose,
        print_shrinks=option.prop_verbose_shrink,
        print_statistics=option.prop_stats,
        echo=lambda text: output.extend(text.splitlines()),
    )
    if option.capture == "no" and option.prop_verbose and not hasattr(item.config, "workerinput"):
        context.echo = print  # at once, to show which input hangs
    store = context.store_path
    stored = saved_examples.read(store) if store else {}
    if store and store not in _complained_of:
        _complained_of.add(store)
        output += saved_examples.complaints(store)
    outer, run_test.active = run_test.active, context
    try:
        yield
        # The test got to its end, so it no longer calls a property that it has not called now.
        for key in stored:
            if saved_examples.caller_of(key) == name:
                context.changes.setdefault(key, [])
        if context.replay and context.replay[0] and context.replay[0] not in context.calls:
            context.echo(f"--prop-replay: it calls no property named {context.replay[0]}.")
    finally:
        run_test.active = outer
        for key, entries in context.changes.items():
            if changes is not None and entries != stored.get(key, []):
                changes[str(store), key] = [(entry.generators, entry.token) for entry in entries]


def allow_asyncio_mark(items: Iterable[pytest.Item]) -> None:
    """Silence pytest-asyncio's warning about its mark on a `for_all` test.

    `for_all` awaits an async body itself, so the test looks synchronous to pytest-asyncio.
    """
    for item in items:
        if is_for_all(getattr(item, "function", None)) and item.get_closest_marker("asyncio"):
            item.add_marker(pytest.mark.filterwarnings("ignore:.*is not an async function"))


def stale_entries(stores: Iterable[Path], items: Iterable[pytest.Item]) -> Changes:
    """Changes that drop each stored counterexample whose property is not among `items`."""
    is_property = {
        (item.path.with_suffix(STORE_SUFFIX), name_of(item)): is_for_all(
            getattr(item, "function", None)
        )
        for item in items
    }
    return {
        (str(path), name): []
        for path in stores
        for name in saved_examples.read(path)
        if not is_property.get((path, name))
        and (path, saved_examples.caller_of(name)) not in is_property
    }


def save(changes: Changes) -> list[str]:
    """Write the changes, and return a message for each file that could not be written.

    Nothing is raised, because a read-only folder should not fail the tests.
    """
    by_file: dict[str, dict[str, list[saved_examples.Entry]]] = {}
    for (file, name), entries in changes.items():
        by_file.setdefault(file, {})[name] = [saved_examples.Entry(*fields) for fields in entries]
    problems = []
    for file, by_name in by_file.items():
        try:
            saved_examples.update(Path(file), by_name)
        except (OSError, saved_examples.Unreadable) as error:
            problems.append(f"{file}: {getattr(error, 'strerror', error)}")
    return problems
