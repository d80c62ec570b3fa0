"""The projects on which Mutator and mutmut are compared."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple

from .scratch import CHECKOUT, copy_project, copy_snake, sdist

Copier = Callable[[Path, Path], Path]  # from the scratch folder and a target, to a cold copy


class Suite(NamedTuple):
    copy: Copier
    source: str
    engine: Literal["hypothesis", "for_all"] | None
    tests: tuple[str, ...]
    import_root: str = "."


def _tree(without: str) -> Copier:
    def copy(scratch: Path, target: Path) -> Path:
        copy_project(CHECKOUT / "benchmarks/workloads/tree", target)
        (target / without).unlink()
        return target

    return copy


def _release(name: str, version: str) -> Copier:
    return lambda scratch, target: copy_project(sdist(scratch, name, version), target)


SUITES = {
    "snake": Suite(lambda scratch, target: copy_snake(target), "game", "for_all", ("properties",)),
    "tree-hypothesis": Suite(
        _tree(without="test_for_all.py"), "tree.py", "hypothesis", ("test_hypothesis.py",)
    ),
    "tree-for_all": Suite(
        _tree(without="test_hypothesis.py"), "tree.py", "for_all", ("test_for_all.py",)
    ),
    "hpack": Suite(_release("hpack", "4.2.0"), "src/hpack", "hypothesis", ("tests",), "src"),
    "inflection": Suite(
        _release("inflection", "0.6.1"), "inflection", None, ("inflection", "test_inflection.py")
    ),
}
