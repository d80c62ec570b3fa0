"""The unmutated run: collects, records each property alone, and sets the unusable ones aside."""

import time
from collections import Counter
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from mutator.errors import UntrustedError, UsageError
from mutator.wire.file_journal import Traces, take_traces, undo
from mutator.wire.messages import Collected, Item, Load, Patience, Record, Run

from .plan import Plan
from .processes.host import Host
from .processes.launcher import UNHURRIED, Launcher, NotCollected
from .processes.pool import Pool
from .processes.process import Died
from .processes.stage import Stage
from .progress import Progress
from .properties import NOTHING_RECORDED, Baseline, Subject

_PYTEST_USAGE_ERROR = 4
_RECORDING = Run(Patience(seconds=300, factor=0, blocked_seconds=300))


def record(plan: Plan, pool: Pool[Launcher], progress: Progress) -> Baseline:
    began = time.monotonic()
    hosts = pool.with_each(lambda launcher: (launcher, _probed_host(launcher)))
    collected = hosts.workers[0][1].collected
    baseline = Baseline(
        plan.root,
        collected,
        _subjects(collected, plan.request.property_globs),
        Traces.joined([take_traces(launcher.home) for launcher in pool.workers]),
        time.monotonic() - began,
    )
    stages = hosts.with_each(lambda pair: Stage(pair[0], baseline, pair[1]))
    progress.begin("Recording", len(baseline.usable))

    def record_next(stage: Stage, subject: Subject) -> None:
        _record(stage, subject)
        progress.advance()

    stages.share(record_next, baseline.usable)
    _record_rivals_apart(stages.workers[0], baseline)
    stages.each(lambda stage: stage.host.close())
    baseline.writable = baseline.traces.written.union(
        *(subject.traces.written for subject in baseline.subjects)
    )
    _check_imports(plan, baseline)
    return baseline


def record_more(
    pool: Pool[Launcher], baseline: Baseline, subjects: list[Subject], effort: int
) -> list[Subject]:
    """The same properties on other examples, `effort` times as many."""
    more = [replace(subject, effort=effort) for subject in subjects]
    stages = pool.with_each(lambda launcher: Stage(launcher, baseline, _probed_host(launcher)))
    stages.share(_record, more)
    stages.each(lambda stage: stage.host.close())
    return [subject for subject in more if not subject.unusable]


def _probed_host(launcher: Launcher) -> Host:
    try:
        return Host(launcher, Load("regions"), UNHURRIED, describe=launcher.number == 0)
    except NotCollected as error:
        # pytest gives the same status for a conftest.py that does not import.
        misused = error.exit_code == _PYTEST_USAGE_ERROR and "conftest" not in str(error)
        kind = UsageError if misused else UntrustedError
        raise kind(
            f"pytest could not collect the tests:\n{error}\n"
            "Plain `pytest` must work in this environment, with the project's test dependencies."
        ) from None
    except Died as error:
        raise UntrustedError(f"pytest could not collect the tests. {error}") from None


def _subjects(collected: Collected, globs: tuple[str, ...]) -> list[Subject]:
    def matches(item: Item, glob: str) -> bool:
        if item.id == glob:
            return True
        name = item.id.rpartition("::")[2] if "[" not in item.id else item.id.partition("::")[2]
        bare = name.partition("[")[0]
        spellings = (item.id, item.id.partition("::")[2], name, bare, bare.rpartition("::")[2])
        # Brackets are common in ids, so a glob's own stand for themselves.
        return any(fnmatchcase(text, glob.replace("[", "[[]")) for text in spellings)

    for glob in globs:
        if not collected.errors and not any(matches(item, glob) for item in collected.items):
            raise UsageError(
                f"--property {glob!r} matches none of the {len(collected.items)} tests that pytest "
                "collects. It is matched against node ids and test names."
            )
    subjects: dict[str, Subject] = {}
    for position, item in enumerate(collected.items):
        if item.id not in subjects and (not globs or any(matches(item, g) for g in globs)):
            subjects[item.id] = Subject(len(subjects), position, item)
    for collector, output in collected.errors.items():
        item = Item(collector, collector.partition("::")[0])
        subjects[collector] = Subject(len(subjects), -1, item, unusable="fails", output=output)
    return list(subjects.values())


def _record(stage: Stage, subject: Subject) -> None:
    result = stage.run_one(subject, Record(subject.effort), _RECORDING)
    subject.recorded, subject.hits = result.recorded or NOTHING_RECORDED, result.hits
    subject.output = result.failure
    match result.ending:
        case "passed":
            subject.unusable = None
        case "skipped" | "flaky":
            subject.unusable = result.ending
        case "starved":
            subject.unusable = "gives_up"
        case "timeout":
            subject.unusable = "fails"
            subject.output = f"One step of it took over {_RECORDING.patience.seconds:.0f} seconds."
        case _:
            subject.unusable = "fails"


def _record_rivals_apart(stage: Stage, baseline: Baseline) -> None:
    """Properties that share a file or a port may have hindered each other, or helped."""
    subjects = [subject for subject in baseline.subjects if subject.position >= 0]
    shared = frozenset().union(*(subject.traces.shared for subject in subjects))
    used = {s.index: s.traces.shared | (s.recorded.usage.files & shared) for s in subjects}
    users = Counter(resource for resources in used.values() for resource in resources)
    rivals = [s for s in subjects if any(users[resource] > 1 for resource in used[s.index])]
    for subject in subjects:
        subject.exclusive = bool(used[subject.index])
    leftovers = Traces.joined([subject.traces for subject in rivals])
    for subject in rivals:
        undo(leftovers)
        first = subject.traces
        _record(stage, subject)
        subject.traces = Traces.joined([first, subject.traces])
    undo(leftovers)


def _check_imports(plan: Plan, baseline: Baseline) -> None:
    """Mutants of a file that the tests import from somewhere else would all seem unreached."""
    imported = frozenset().union(*(usage.modules for usage in baseline.usages))
    real_paths = {str((plan.root / name).resolve()): name for name in plan.sources}
    by_name: dict[str, list[Path]] = {}
    for path in map(Path, imported.difference(real_paths)):
        by_name.setdefault(path.name, []).append(path)
    for real, name in real_paths.items():
        if real not in imported:
            tail = _module_path(Path(real))
            for other in by_name.get(tail[-1], ()):
                if _module_path(other) == tail and _alike(other, Path(real), tail):
                    raise UntrustedError(
                        f"{name}: the tests import another copy of it, {other}, so no mutant of it "
                        "would run. Install the project with `pip install -e .`, or put the folder "
                        "that holds it in pytest's `pythonpath` setting."
                    )


def _module_path(file: Path) -> tuple[str, ...]:
    depth = next(
        n for n, parent in enumerate(file.parents) if not (parent / "__init__.py").exists()
    )
    return file.parts[-depth - 1 :]


def _alike(other: Path, ours: Path, tail: tuple[str, ...]) -> bool:
    """A lone module may share its name with an unrelated one."""
    return len(tail) > 1 or other.read_bytes() == ours.read_bytes()
