"""Everything outside the mutated functions that a cell could depend on, as digests."""

import ast
import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from mutator.accepted import ACCEPTED_FILE
from mutator.compiling import parse_quietly
from mutator.config import load_config
from mutator.digests import digest, file_digest, harness_digest, stamp_digest
from mutator.rewrite.discovery import is_prose, project_files
from mutator.trial.plan import Plan
from mutator.wire.messages import EVERY_VARIABLE, Item, Usage
from mutator.wire.probes import Function

from .definitions import words_of
from .outside import Surroundings, installed, may_be_edited

_START_OF_A_MATRIX = re.compile(rb'\{\s*"format":\s*\d+,\s*"seed"')
_HARMLESS_CALL = re.compile(
    r"(pytest|unittest|mock|hypothesis|strategies|st|gen)\.[\w.]+(\(.*\)\.\w+)?"
    r"|given|example|seed|settings|for_all|patch(\.\w+)?|(static|class)method|property"
    r"|bytes|dict|float|frozenset|int|len|list|range|set|sorted|str|tuple|zip|TestCase|object",
    re.DOTALL,
)
_LOOKS_FOR_FILES = re.compile(r"\b(l?exists|is_?file|is_?dir|[ir]?glob|listdir|scandir|iterdir)\(")
_MOST_BYTES_READ = 64 << 20


class Watched(Struct, frozen=True):
    """What the unmutated run took from outside, by name."""

    variables: tuple[str, ...]
    files: tuple[str, ...]  # that it read or imported; see `Surroundings.name_of`
    spawned: bool = False  # nobody sees what a subprocess reads
    folders: tuple[str, ...] = ()  # that it listed
    checked: tuple[str, ...] = ()  # the paths that it looked at

    @staticmethod
    def of(plan: Plan, usages: Sequence[Usage], mirror: str) -> "Watched":
        around, scratch = Surroundings(plan.root), os.path.dirname(os.path.dirname(mirror))

        def names(sets: Iterable[frozenset[str]]) -> tuple[str, ...]:
            paths = {path.removeprefix(mirror) or os.sep for each in sets for path in each}
            paths = {p for p in paths if may_be_edited(p) and not p.startswith(scratch)}
            return tuple(sorted({around.name_of(p) for p in paths if not around.is_above(p)}))

        spawned = any(usage.spawned for usage in usages)
        variables = {name for usage in usages for name in usage.variables}
        return Watched(
            (EVERY_VARIABLE,)
            if spawned or EVERY_VARIABLE in variables
            else tuple(sorted(variables)),
            names(usage.files | usage.modules for usage in usages),
            spawned,
            names(usage.folders for usage in usages),
            names(usage.checked for usage in usages),
        )


class Code(NamedTuple):
    digest: str  # empty if there is no code
    words: frozenset[str]

    @staticmethod
    def of(dumps: Sequence[str]) -> "Code":
        return Code(digest(dumps) if dumps else "", frozenset(words_of(" ".join(dumps))))


class FileOfTests(NamedTuple):
    """A file of tests in three parts, by how far an edit to each can be felt."""

    shared: Code  # by any test, since it runs at import
    common: Code  # by the tests of this file
    tests: dict[str, Code]  # by that function or class alone


class Inputs:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.around = plan, Surroundings(plan.root)
        # Read now: a file that is edited during the run must not pass for the one that ran.
        self.tree: dict[str, str] = {}
        self.python: dict[str, bytes] = {}
        self._for_people: list[str] = []  # these count only if a test reads them
        bytes_left = _MOST_BYTES_READ
        for file in project_files(plan.root):
            name = os.fsencode(file.relative_to(plan.root).as_posix()).decode(errors="replace")
            if name == ACCEPTED_FILE or _is_a_matrix(file):
                continue
            if is_prose(name):
                self._for_people.append(name)
            elif name.endswith(".py") and os.access(file, os.R_OK) and file.is_file():
                self.python[name] = file.read_bytes()
                self.tree[name] = digest(self.python[name])
            else:
                # Reading gigabytes of data would hold every run up.
                size = file.stat().st_size if file.is_file() else 0
                fits = size <= bytes_left
                bytes_left -= size * fits
                self.tree[name] = file_digest(file) if fits else stamp_digest(file)

    @property
    def files(self) -> set[str]:
        """The names of all the project's files that could be inputs."""
        return {*self.tree, *self._for_people}

    def everything(self, watched: Watched) -> str:
        """A digest of all that the run depends on. Even a new text file may be a new doctest."""
        texts = [source.text for source in self.plan.sources.values()]
        return digest(self._settings(watched), self._files(watched), self._for_people, texts)

    def context(
        self, watched: Watched, test_files: dict[str, FileOfTests], skeletons: dict[str, str]
    ) -> str:
        """Like `everything`, with only the skeletons of the sources, and without the tests."""
        files = self._files(watched) | skeletons
        for name in load_config(self.plan.root).mutants:  # each named mutant has its own key
            if name not in watched.files:
                files.pop(name, None)
        files |= {name: parts.shared.digest for name, parts in test_files.items()}
        return digest(
            self._settings(watched),
            # A new file of tests, with nothing else in it, is no change to the other tests.
            {name: content for name, content in files.items() if content},
            [name for name in watched.files if name not in test_files],
        )

    def code_beside_sources(self, watched: Watched) -> dict[str, str]:
        """The text of the tests, doctests and helpers that may run."""
        names = {*watched.files, *(self.python if watched.spawned else ())}
        texts = {name: self.python[name] for name in names if name in self.python}
        for name in names.intersection(self._for_people):
            with suppress(OSError):
                texts[name] = (self.plan.root / name).read_bytes()
        return {
            name: text.decode(errors="replace")
            for name, text in texts.items()
            if name not in self.plan.sources
        }

    def checkout(self, watched: Watched) -> str:
        """The project's code and the files that its tests read, alike on any machine."""
        files = self._files(watched)
        used = {*self.python, *watched.files}.intersection([*self.tree, *self._for_people])
        return digest({name: files.get(name) for name in used})

    def test_files(self, items: Sequence[Item]) -> dict[str, FileOfTests]:
        """The files of tests that nothing else uses. The others count whole, as helpers do."""
        names_by_file: dict[str, set[str]] = {}
        for item in items:
            names_by_file.setdefault(item.file, set()).add(item.top_level_name)
        return {
            file: _split(self.python[file], names)
            for file, names in names_by_file.items()
            if file in self.python
            and file not in self.plan.sources
            and Path(file).stem not in ("conftest", "__init__")
            and Path(file).stem not in self._imported
        }

    def _files(self, watched: Watched) -> dict[str, str]:
        others = {*watched.files, *(self._for_people if watched.spawned else ())}
        files = {name: self.around.content(name) for name in others - self.tree.keys()}
        return files | self.tree

    def _settings(self, watched: Watched) -> object:
        plan, request, around = self.plan, self.plan.request, self.around
        present = {
            name: around.presence(name) for name in watched.checked if name not in self.python
        }
        return (
            harness_digest(),
            (plan.seed, plan.reference, request.runs),
            list(map(around.without_place, request.pytest_args)),
            around.variables(watched.variables, self.python.values(), self._source_text),
            {name: around.listing(name) for name in watched.folders},
            {name: seen for name, seen in present.items() if seen},
            # A mutant may look for a file that the original does not.
            self._for_people if _LOOKS_FOR_FILES.search(self._source_text) else (),
            self._installed,
        )

    @cached_property
    def _source_text(self) -> str:
        return " ".join(source.text for source in self.plan.sources.values())

    @cached_property
    def _installed(self) -> dict[str, str]:
        return installed()

    @cached_property
    def _imported(self) -> set[str]:
        """Every word of every line that might import a test file."""
        pattern = re.compile(
            rb"(?:import\s*\(|pytest_plugins\s*=\s*[\[(])[^\])]*|\bimport.*|\bfrom .*"
            rb"|pytest_plugins.*|__import__.*"
        )
        lines = (line for text in self.python.values() for line in pattern.findall(text))
        return {word.decode() for line in lines for word in re.findall(rb"\w+", line)}


def _is_a_matrix(file: Path) -> bool:
    """Whether it is a matrix.json, such as a copy kept for `--baseline`."""
    if file.suffix != ".json" or not file.is_file() or not os.access(file, os.R_OK):
        return False
    with file.open("rb") as content:
        return _START_OF_A_MATRIX.match(content.read(100)) is not None


def _split(source: bytes, test_names: Collection[str]) -> FileOfTests:
    mentions = Counter(re.findall(r"\w+", source.decode(errors="replace")))
    shared, common, tests = list[str](), list[str](), {}
    for statement in parse_quietly(source).body:
        name, dump = getattr(statement, "name", ""), ast.dump(statement)
        if name in test_names:
            tests[name] = Code.of([dump])
            shared += map(ast.dump, filter(_may_have_effects, _run_at_import(statement)))
        elif not _only_binds_names(statement):
            shared.append(dump)
        if name not in test_names or mentions[name] > 1:  # another test may call it, or inherit
            common.append(dump)
    return FileOfTests(Code.of(shared), Code.of(common), tests)


def effects_at_import(statements: Sequence[ast.stmt]) -> list[str]:
    """The parts of a file of tests that may change what the tests of other files see."""
    parts = (part for statement in statements for part in _run_at_import(statement))
    return [ast.dump(part) for part in parts if _may_have_effects(part)]


def _run_at_import(test: ast.stmt) -> Iterator[ast.AST]:
    """The parts of a test function or class that run when it is defined."""
    yield from getattr(test, "decorator_list", ())
    if isinstance(test, ast.ClassDef):
        yield from (*test.bases, *test.keywords)
        for statement in test.body:
            yield from _run_at_import(statement)
    else:
        yield test.args if isinstance(test, Function) else test


def _may_have_effects(part: ast.AST) -> bool:
    """Whether it calls more than marks, generators and builtins, or assigns to another object."""
    nodes = list(ast.walk(part))
    # A bare name among the decorators is called too.
    called = [node.func for node in nodes if isinstance(node, ast.Call)]
    called += [part] if isinstance(part, ast.Name | ast.Attribute) else []
    return any(not _HARMLESS_CALL.fullmatch(ast.unparse(each)) for each in called) or any(
        isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load)
        for node in nodes
    )


def _only_binds_names(statement: ast.stmt) -> bool:
    """Whether running it can affect no test of another file. Imports are watched elsewhere."""
    if isinstance(statement, Function):
        return all("fixture" in ast.dump(decorator) for decorator in statement.decorator_list)
    if isinstance(statement, ast.Assign | ast.AnnAssign | ast.Expr):
        return not any(
            isinstance(node, ast.Call)
            or (isinstance(node, ast.Attribute | ast.Subscript) and isinstance(node.ctx, ast.Store))
            for node in ast.walk(statement)
        )
    return isinstance(statement, ast.Import | ast.ImportFrom)
