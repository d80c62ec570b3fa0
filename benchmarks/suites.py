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
    package: str | None = None  # the folder around the source, if that is only one file of it
    also: tuple[str, ...] = ()  # what else the tests need, for mutmut to copy
    requirements: tuple[str, ...] = ()


def _tree(without: str) -> Copier:
    def copy(scratch: Path, target: Path) -> Path:
        copy_project(CHECKOUT / "benchmarks/workloads/tree", target)
        (target / without).unlink()
        return target

    return copy


def _fixture(kind: str, *requirements: str) -> Suite:
    def copy(scratch: Path, target: Path) -> Path:
        copy_project(CHECKOUT / "benchmarks/workloads/fixtures", target)
        (target / f"service_{kind}.py").rename(target / "conftest.py")
        return target

    return Suite(copy, "shop.py", None, ("test_shop.py",), requirements=requirements)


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
    "cachetools": Suite(_release("cachetools", "8.0.5"), "src/cachetools", None, ("tests",), "src"),
    "toolz": Suite(
        _release("toolz", "1.2.0"),
        "toolz/itertoolz.py",
        None,
        ("toolz/tests/test_itertoolz.py",),
        package="toolz",
        also=("tlz",),
    ),
    "pyrsistent": Suite(
        _release("pyrsistent", "0.20.0"),
        "pyrsistent/_pdeque.py",
        None,
        ("tests/deque_test.py",),
        package="pyrsistent",
        also=("_pyrsistent_version.py",),
    ),
    "fixture-plain": _fixture("plain"),
    "fixture-thread": _fixture("thread", "fastapi==0.170.9", "httpx==0.29.0"),
    "fixture-file": _fixture("file"),
    # unittest classes
    "pyasn1": Suite(
        _release("pyasn1", "0.6.5"), "pyasn1/type/constraint.py", None, ("tests",), package="pyasn1"
    ),
    # heavy parametrising
    "rfc3986": Suite(
        _release("rfc3986", "2.0.0"),
        "src/rfc3986/validators.py",
        None,
        ("tests",),
        "src",
        package="src/rfc3986",
    ),
    # blocking waits
    "tenacity": Suite(
        _release("tenacity", "9.2.1"),
        "tenacity/retry.py",
        None,
        ("tests/test_tenacity.py", "tests/test_asyncio.py"),
        package="tenacity",
    ),
}
