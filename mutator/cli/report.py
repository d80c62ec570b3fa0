"""`mutator report`: prints a report of an earlier run, in any format."""

from pathlib import Path

from mutator.cli.formats import load_formats
from mutator.cli.terminal import emit, look
from mutator.matrix import load
from mutator.output import MATRIX_FILE
from mutator.reports import text


def report(name: str, out: Path, matrix_file: Path | None) -> None:
    render = load_formats(name)[name].render
    matrix = load(matrix_file or out / MATRIX_FILE)
    emit(text.render(matrix, **look()) if name == "text" else render(matrix))
