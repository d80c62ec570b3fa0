"""The HTML report: one interactive page that needs no network."""

import base64
import hashlib
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from mutator.analysis.covered import outside_smallest_set
from mutator.analysis.index import Function
from mutator.analysis.ranking import ranked, standings
from mutator.analysis.score import score, survivors
from mutator.analysis.suite import analyse_suite, unnoticed_bodies
from mutator.analysis.tallies import files_by_survivors, functions_by_survivors
from mutator.analysis.verdicts import is_whole
from mutator.matrix import Matrix

from .. import suite_wording, wording
from ..escaping import printable, printable_lines
from ..summary import Overview
from . import overview
from .data import PageData
from .text import fragment

FILENAME = "report.html"

_FOLDER = Path(__file__).parent
_STYLES = ("theme", "page", "overview", "lists", "grid", "panel", "source", "print")
# The scripts share one scope, so each must come after those that it uses while loading.
_SCRIPTS = (
    *("dom", "filter", "model", "route", "quiz", "labels", "axes", "measure", "table", "grid"),
    *("diff", "picture", "commands", "evidence", "panel", "survivors", "properties", "source"),
    *("print", "switches", "focus", "main"),
)


def render(matrix: Matrix) -> str:
    summary = Overview(matrix)
    grid, names = summary.grid, summary.names
    unranked = standings(grid)
    suite = analyse_suite(grid)
    files = files_by_survivors(matrix.mutants)
    sources = overview.source_order(matrix, files)
    script = _joined("scripts", _SCRIPTS, "js")
    return (
        _environment()
        .get_template("page.html")
        .render(
            matrix=matrix,
            grid=grid,
            names=names,
            function_name=lambda of: summary.function_names[Function(of.file, of.function)],
            rows={matrix.properties[prop].id: row for row, prop in enumerate(grid.usable)},
            whole=is_whole(matrix),
            score=score(matrix.mutants),
            files=files,
            sources=sources,
            functions=functions_by_survivors(matrix.mutants),
            ranking=ranked(unranked),
            real_bugs=summary.real_bugs(),
            suite=suite,
            covered=outside_smallest_set(grid, suite) if suite else [],
            unnoticed_bodies=unnoticed_bodies(matrix),
            survivors=survivors(matrix),
            data=PageData(grid, unranked, names).build(sources),
            style=_joined("styles", _STYLES, "css"),
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
    )


def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_FOLDER / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_printable,
    )
    environment.globals.update(
        wording=wording,
        suite_wording=suite_wording,
        overview=overview,
        fragment=fragment,
        printable=printable,
        printable_lines=printable_lines,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment


def _printable(value: object) -> object:
    """Escape unprintable characters in whatever a template prints.

    Markup, a subclass of `str`, is left alone, since it is our own HTML.
    """
    return printable(value) if type(value) is str else value


def _joined(folder: str, parts: tuple[str, ...], extension: str) -> str:
    files = (_FOLDER / folder / f"{part}.{extension}" for part in parts)
    return "\n".join(file.read_text(encoding="utf-8") for file in files)
