"""Makes the private copies private enough, by recording until the tests keep inside them."""

import os
import re
import site
import sys
from functools import partial
from pathlib import Path

from mutator.errors import UntrustedError
from mutator.progress import Progress

from .cache.unmutated import Keeper
from .control import control_in_reverse
from .copies.contents import is_within
from .copies.private_copy import PrivateCopy
from .guard.rules import Outside
from .plan import Plan
from .processes.batches import WriteStopped
from .processes.launcher import Launcher
from .processes.pool import Pool
from .properties import RecordedProperty, UnmutatedRun
from .record import Recorder
from .sites import Sites

_MOST_ATTEMPTS = 30
_XDIST = re.compile("xdist|workerinput", re.IGNORECASE)


def record_in_private(
    launchers: Pool[Launcher], plan: Plan, sites: Sites, progress: Progress, keeper: Keeper
) -> UnmutatedRun:
    """Record the tests. If some may be lost to the copy's links or to xdist's name, try without."""
    launcher = launchers.workers[0]
    outside, record = (
        launcher.outside,
        partial(_record_inside, launchers, plan, sites, progress, keeper),
    )
    unmutated = record()
    if _failed(unmutated) and launcher.copy.linked_data:
        usual, outside.extent = outside.extent, outside.extent._replace(is_generous=True)
        if len((generous := record()).usable) > len(unmutated.usable):
            unmutated = generous
        else:
            outside.extent = usual
            unmutated = record()
    if any(_minds_xdist(prop, plan.root) for prop in unmutated.properties):
        outside.poses_as_xdist = False
        if len((alone := record()).usable) > len(unmutated.usable):
            unmutated, alone.shares_session = alone, True
        else:
            outside.poses_as_xdist = True
            unmutated = record()
    _check_imports(plan, unmutated)
    return unmutated


def _record_inside(
    launchers: Pool[Launcher], plan: Plan, sites: Sites, progress: Progress, keeper: Keeper
) -> UnmutatedRun:
    """Record the tests. Each time that they reach out of the copy, take that path in and restart.

    A path that they reach all the same is shared: workers take turns at it, and put it back.
    """
    launcher = launchers.workers[0]
    outside, top = launcher.outside, launcher.copy.top
    for _ in range(_MOST_ATTEMPTS):
        recorder, used = Recorder(launcher, plan, sites, progress, keeper), set[str]()
        with launcher.turn(True, learning=True):
            try:
                unmutated = recorder.record()
                used = _real_files_used(unmutated, launcher.copy)
                written = _logs_that_are_data(outside, unmutated)
                if not written and outside.extent.widened(used, top) == outside.extent:
                    control_in_reverse(recorder.probed, launchers, unmutated, sites, plan, keeper)
                    _note_readers_of_shared_files(outside, unmutated)
                    return unmutated
            except WriteStopped as stop:
                written = stop.paths
            launcher.reset()
        for path in written & outside.logs.keys():  # what was added to it is taken back
            if _has_grown(outside, path):
                os.truncate(path, outside.logs[path])
            del outside.logs[path]
        wider = outside.extent.widened(written | used, top)
        if wider == outside.extent:
            outside.shared |= written
        outside.extent = wider
    raise UntrustedError(
        f"The tests keep changing other files outside the project, such as {min(written | used)}.\n"
        "  Have them use `tmp_path`, or a path from the project's root."
    )


def _failed(unmutated: UnmutatedRun) -> list[RecordedProperty]:
    return [prop for prop in unmutated.properties if prop.unusable not in (None, "skipped")]


def _minds_xdist(prop: RecordedProperty, root: Path) -> bool:
    """Whether a test that does not pass may be turning down a worker of xdist's."""
    file = root / prop.item.file
    if not prop.unusable or not file.is_file():
        return False
    return bool(_XDIST.search(f"{prop.output} {file.read_text(errors='replace')}"))


def _real_files_used(unmutated: UnmutatedRun, copy: PrivateCopy) -> set[str]:
    """The user's own files, not the copy's, that were imported or may have failed a test.

    With them come the linked folders that a walk has passed, since it would not enter them.
    """
    failed = [prop.usage for prop in _failed(unmutated)]
    failed += [unmutated.collected.usage] * bool(unmutated.collected.errors)
    used = {file for usage in unmutated.usages for file in usage.modules}
    used.update(file for usage in failed for file in usage.files)
    listed = {
        folder.removeprefix(copy.mirror) for usage in unmutated.usages for folder in usage.folders
    }
    used.update(p for p in copy.linked_data if os.path.dirname(p) in listed and os.path.isdir(p))
    harness = str(Path(__file__).parents[1])
    installed = (sys.prefix, sys.base_prefix, site.getusersitepackages(), harness)
    elsewhere = [each for each in map(os.path.realpath, installed) if not is_within(copy.top, each)]
    return {
        file
        for file in used
        if is_within(file, copy.top) and not any(is_within(file, folder) for folder in elsewhere)
    }


def _logs_that_are_data(outside: Outside, unmutated: UnmutatedRun) -> set[str]:
    """A file that the tests read, or open and add nothing to, is no log."""
    read = frozenset[str]().union(*(usage.files for usage in unmutated.usages))
    return {path for path in outside.logs if path in read or not _has_grown(outside, path)}


def _has_grown(outside: Outside, log: str) -> bool:
    return os.path.exists(log) and os.path.getsize(log) > outside.logs[log]


def _note_readers_of_shared_files(outside: Outside, unmutated: UnmutatedRun) -> None:
    """A test that only reads such a file must wait its turn too."""
    for prop in unmutated.properties:
        prop.exclusive |= not outside.shared.isdisjoint(prop.usage.files)
    unmutated.shares_session |= not outside.shared.isdisjoint(unmutated.collected.usage.files)


def _check_imports(plan: Plan, unmutated: UnmutatedRun) -> None:
    """Mutants of a file that the tests import from somewhere else would all seem unreached."""
    mirror = unmutated.mirror
    imported = frozenset[str]().union(*(usage.modules for usage in unmutated.usages))
    private = {file.removeprefix(mirror) for file in imported if file.startswith(mirror)}
    real_paths = {str((plan.root / name).resolve()): name for name in plan.sources}
    by_name: dict[str, list[Path]] = {}
    for file in imported:
        if not (file.startswith(mirror) and file.removeprefix(mirror) in real_paths):
            by_name.setdefault(os.path.basename(file), []).append(Path(file.removeprefix(mirror)))
    for real, name in real_paths.items():
        if real not in private:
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
    """Whether it is a copy of ours. A lone module may share its name with an unrelated one."""
    return len(tail) > 1 or (other.is_file() and other.read_bytes() == ours.read_bytes())
