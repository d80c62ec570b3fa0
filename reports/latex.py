r"""The matrix as a LaTeX table. The file compiles by itself, and also works under `\input`."""

import re
import unicodedata

from tabulate import tabulate

from mutator.matrix import Matrix

from .slide import MEANINGS, Mark, slide

FILENAME = "matrix.tex"

_SYMBOLS = {
    "killed": r"$\times$",
    "crashed": "!",
    "timeout": r"$\infty$",
    "passed": r"$\cdot$",
    "undecided": "?",
    "": "",
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030c\u0327", "`'^~\"vc", strict=True))

# LaTeX makes \@nodocument \relax at \begin{document}, which tells whether the file is \input.
_OPENING = r"""% Compile this file, or \input it. The graphicx package turns the headings.
\expandafter\ifx\csname @nodocument\endcsname\relax
  \def\mutatorend{\leavevmode\box0 \endgroup}
\else
  \documentclass{article}
  \usepackage{graphicx}
  \def\mutatorend{%
    \ifdefined\pdfpagewidth\else\let\pdfpagewidth\pagewidth\let\pdfpageheight\pageheight\fi
    \global\pdfpagewidth=\dimexpr\wd0+2em\global\pdfpageheight=\dimexpr\ht0+\dp0+2em
    \global\hoffset=\dimexpr1em-1in\global\voffset=\hoffset
    \shipout\box0 \endgroup\end{document}}
  \begin{document}
\fi
\begingroup
\ifdefined\rotatebox\else\expandafter\let\expandafter\rotatebox\csname @secondoftwo\endcsname\fi
\chardef\_=95
\setbox0=\hbox{\begin{tabular}[b]{@{}l@{}}"""
_CLOSING = r"\end{tabular}}\mutatorend"


def render(matrix: Matrix) -> str:
    table = slide(matrix)
    head = ["property", *(rf"\rotatebox{{90}}{{{_name(title)}\ }}" for title in table.columns)]
    rows = [[_name(name), *map(_cell, marks)] for name, marks in table.rows]
    rows.append([r"\textbf{all together}", *map(_cell, table.totals)])
    # Raw, because tabulate's own escaping lets "[", "|" and non-ASCII text through.
    tabular = tabulate(
        rows,
        headers=head,
        tablefmt="latex_raw",
        colalign=["left", *["center"] * len(table.columns)],
        disable_numparse=True,
    )
    key = r"\quad ".join(f"{_SYMBOLS[outcome]} {MEANINGS[outcome]}" for outcome in table.key)
    notes = [key, *(note.replace("%", r"\%").replace("`", "") for note in table.notes)]
    lines = [rf"\\ \footnotesize {note}" for note in notes if note]
    return "\n".join([_OPENING, re.sub(" +", " ", tabular), *lines, _CLOSING, ""])


def _cell(mark: Mark) -> str:
    return mark.figure or _SYMBOLS[mark.outcome]


def _name(name: str) -> str:
    """A user's text in the typewriter font, which has a glyph for all of ASCII."""
    return r"\texttt{" + "".join(map(_character, name)).replace("--", "-{}-{}") + "}"


def _character(character: str) -> str:
    if character.isascii():
        if character.isalnum() or character in "-./:()[]=+*@":
            return character
        if character in "_&%$# ":
            return "\\" + character
        return rf"{{\char{ord(character)}}}"
    parts = unicodedata.normalize("NFD", character)
    letter, accent = parts[0], parts[1:]
    if letter.isascii() and letter.isalpha() and accent in _ACCENTS:
        return rf"\{_ACCENTS[accent]}{{{letter}}}"
    # pdfLaTeX stops at a character that its fonts lack, so it is written as a Python escape.
    return "".join(map(_character, ascii(character)[1:-1]))
