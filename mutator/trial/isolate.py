"""Makes the private copies private enough, by recording until the tests keep inside them."""

import os
import site
import sys
from pathlib import Path

from mutator.errors import UntrustedError
from mutator.progress import Progress

from .control import control_in_reverse
from .copies.contents import is_within
from .plan import Plan
from .processes.batches import WriteStopped
from .processes.launcher import Launcher
from .properties import UnmutatedRun
from .record import Recorder
from .sites import Sites

_MOST_ATTEMPTS = 30


def record_in_private(
    launcher: Launcher, plan: Plan, sites: Sites, progress: Progress
) -> UnmutatedRun:
    """Record the tests. Each time that they reach out of the copy, take that path in and restart.

    A path that they reach all the same is shared: workers take turns at it, and put it back.
    """
    outside = launcher.outside
    for _ in range(_MOST_ATTEMPTS):
        recorder, written, used = Recorder(launcher, plan, sites, progress), set[str](), set[str]()
        with launcher.turn(True, learning=True):
            try:
                unmutated = recorder.record()
                used = _real_files_used(unmutated, launcher.copy.top)
                if outside.extent.widened(used, launcher.copy.top) == outside.extent:
                    _check_imports(plan, unmutated)
                    control_in_reverse(recorder.probed, unmutated, sites, plan)
                    recorder.probed.close()
                    _note_sharing(launcher, unmutated)
                    return unmutated
            except WriteStopped as stop:
                written = stop.paths
            launcher.reset()
        wider = outside.extent.widened(written | used, launcher.copy.top)
        if wider == outside.extent:
            outside.shared |= written
        outside.extent = wider
    raise UntrustedError(
        f"The tests keep changing other files outside the project, such as {min(written | used)}.\n"
        "  Have them use `tmp_path`, or a path from the project's root."
    )


def _real_files_used(unmutated: UnmutatedRun, top: str) -> set[str]:
    """The user's own files, not the copy's, that were imported or may have failed a test."""
    failed = (prop.usage for prop in unmutated.properties if prop.unusable not in (None, "skipped"))
    failed_to_collect = [unmutated.collected.usage] * bool(unmutated.collected.errors)
    used = {file for usage in unmutated.usages for file in usage.modules}
    used.update(file for usage in (*failed, *failed_to_collect) for file in usage.files)
    harness = str(Path(__file__).parents[1])
    installed = (sys.prefix, sys.base_prefix, site.getusersitepackages(), harness)
    elsewhere = [
        folder for folder in map(os.path.realpath, installed) if not is_within(top, folder)
    ]
    return {
        file
        for file in used
        if is_within(file, top) and not any(is_within(file, folder) for folder in elsewhere)
    }


def _note_sharing(launcher: Launcher, unmutated: UnmutatedRun) -> None:
    """A test that only reads a shared file must wait its turn too. A log that is read is no log."""
    outside = launcher.outside
    read = frozenset[str]().union(*(usage.files for usage in unmutated.usages))
    outside.shared |= outside.logs & read
    for prop in unmutated.properties:
        prop.exclusive |= not outside.shared.isdisjoint(prop.usage.files)
    if not outside.logs.isdisjoint(read):  # who adds to it is not known
        unmutated.shares_session = True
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
