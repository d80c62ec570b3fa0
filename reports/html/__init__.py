"""The HTML report: one interactive page that shows the matrix and needs no network."""

import base64
import hashlib
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from mutator.analysis.index import Grid
from mutator.analysis.ranking import ranked, standings
from mutator.analysis.score import score, survivors
from mutator.analysis.suite import analyse_suite, unnoticed_bodies
from mutator.analysis.verdicts import is_whole
from mutator.matrix import Matrix

from .. import wording
from ..escaping import printable, printable_lines
from .data import page_data
from .text import fragment

FILENAME = "report.html"

_FOLDER = Path(__file__).parent
_STYLES = ("theme", "page", "grid", "panel", "source", "print")
# The scripts share one scope, so each must come after those that it uses while loading.
_SCRIPTS = (
    *("dom", "model", "route", "axes", "table", "grid"),
    *("diff", "picture", "panel", "source", "main"),
)


def render(matrix: Matrix) -> str:
    grid = Grid(matrix)
    unranked = standings(grid)
    names = wording.short_names(prop.id for prop in matrix.properties)
    script = _joined("scripts", _SCRIPTS, "js")
    return (
        _environment()
        .get_template("page.html")
        .render(
            matrix=matrix,
            grid=grid,
            names=names,
            whole=is_whole(matrix),
            score=score(matrix.mutants),
            ranking=ranked(unranked),
            suite=analyse_suite(grid),
            unnoticed_bodies=unnoticed_bodies(matrix),
            survivors=survivors(matrix),
            data=page_data(grid, unranked, names),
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
    environment.globals.update(wording=wording, fragment=fragment, printable_lines=printable_lines)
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
