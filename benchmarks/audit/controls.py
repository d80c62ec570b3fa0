"""Mutants that change nothing, tried on a busy machine. Nothing may catch them."""

import ast
import os
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import tomlkit

from mutator.matrix import Matrix

from .findings import Finding
from .project import Project

_FILE = "audit-controls.toml"
_SPIN = "import os, sys\nwhile os.getppid() == int(sys.argv[1]): pass"  # ends with the audit


class Site(NamedTuple):
    file: str
    line: int
    expression: str
    at_import: bool
    reached_by: int


def run_controls(project: Project, count: int) -> Iterator[Finding]:
    sites = _choose(project.matrix, count)
    if len(sites) < count:
        yield Finding("not checked", "", "", f"there are places for only {len(sites)} controls")
    if not sites:
        return
    with project.copy() as copy, _busy_cores():
        _write(sites, copy)
        matrix = project.run_mutator(copy, ["--only=named"])
    for mutant in matrix.mutants:
        cells = [cell for cell in matrix.cells if cell.mutant == mutant.id]
        for cell in cells:
            yield Finding("false kill", mutant.id, cell.property, f"{cell.outcome}: {cell.failure}")
        if mutant.status == "broke_import":
            yield Finding("false kill", mutant.id, "", mutant.status)
        elif not cells and mutant.status == "survived":
            yield Finding("agrees", mutant.id, "", mutant.about)
        elif not cells:
            yield Finding("not checked", mutant.id, "", mutant.status)


def _choose(matrix: Matrix, count: int) -> list[Site]:
    """The best reached, of which a quarter run at import if there are that many."""
    sites = sorted(_sites(matrix), key=lambda site: -site.reached_by)
    at_import = [site for site in sites if site.at_import]
    share = -(-count // 4)
    in_functions = [site for site in sites if not site.at_import]
    return (at_import[:share] + in_functions + at_import[share:])[:count]


def _sites(matrix: Matrix) -> Iterator[Site]:
    cells = Counter(cell.mutant for cell in matrix.cells)
    reach: Counter[tuple[str, int]] = Counter()
    for mutant in matrix.mutants:
        place = mutant.file, mutant.line
        reach[place] = max(reach[place], cells[mutant.id] + len(mutant.passed))
    for file, text in matrix.sources.items():
        module = ast.parse(text.removeprefix("\ufeff"))
        uses = Counter(ast.unparse(node) for node in ast.walk(module) if isinstance(node, ast.expr))
        for node, at_import in _expressions(module, at_import=True):
            expression = ast.unparse(node)
            lines = range(node.lineno, (node.end_lineno or node.lineno) + 1)
            reached_by = max(reach[file, line] for line in lines)
            if reached_by and uses[expression] == 1:  # `find` must match exactly once
                yield Site(file, node.lineno, expression, at_import, reached_by)


def _expressions(parent: ast.AST, *, at_import: bool) -> Iterator[tuple[ast.expr, bool]]:
    for node in ast.iter_child_nodes(parent):
        match node:
            case ast.Assign(value=value) | ast.AnnAssign(value=value) | ast.Return(value=value):
                if value:
                    yield value, at_import
            case ast.If(test=test) | ast.While(test=test):
                yield test, at_import
        is_function = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
        yield from _expressions(node, at_import=at_import and not is_function)


def _write(sites: list[Site], copy: Path) -> None:
    mutants = [
        {
            "name": f"control-{number}-{site.file}:{site.line}",
            "about": "at import" if site.at_import else "in a function",
            "file": site.file,
            "find": site.expression,
            "replace": f"[{site.expression}][0]",
        }
        for number, site in enumerate(sites, start=1)
    ]
    (copy / _FILE).write_text(tomlkit.dumps({"mutant": mutants}), encoding="utf-8")
    path = copy / "pyproject.toml"
    config = tomlkit.parse(path.read_text(encoding="utf-8") if path.exists() else "").unwrap()
    config.setdefault("tool", {}).setdefault("mutator", {})["mutants"] = [_FILE]
    path.write_text(tomlkit.dumps(config), encoding="utf-8")


@contextmanager
def _busy_cores() -> Iterator[None]:
    command = [sys.executable, "-c", _SPIN, str(os.getpid())]
    spinners = [subprocess.Popen(command) for _ in range(os.cpu_count() or 2)]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()
