"""GitHub-flavoured Markdown, short enough for a pull request comment or a job summary.

Users' text goes only into code spans and fences. Escaping it with backslashes is not enough,
because GitHub looks for @mentions, links and emoji after it has removed them.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from tabulate import tabulate

from mutator.analysis.bitsets import bitset
from mutator.analysis.score import survivors
from mutator.matrix import Matrix, Mutant

from . import wording
from .escaping import excerpt, log_safe
from .summary import MOST_ROWS, PASSED, RANKING_HEAD, Overview
from .values import compact_arguments

FILENAME = "report.md"

# A comment holds 65,536 characters. The rest is left for a heading or a link of the user's.
MOST_BYTES = 64_000

_TABLE_BYTES = 8_000
_LIST_BYTES = 3_000
_MOST_COLUMNS = _MOST_FINDINGS = 12
_PLAIN_WORD = re.compile(r"\(?[^\W_]+(?:['-][^\W\d_]+|[.,/]\d+)*%?\)?")
_LIST_NUMBER = re.compile(r"^(\d+)(?=[.)](?: |$))")

_Item = TypeVar("_Item")


def render(matrix: Matrix) -> str:
    view = Overview(matrix)
    head = _join(
        _failed_gates(matrix),
        f"## Mutation score: {wording.score_line(matrix)}",
        f"{wording.run_summary(matrix)} {wording.status_counts(matrix).capitalize()}.",
        *(f"**{caveat}**" for caveat in wording.caveats(matrix)),
        _problems(view),
        _named(view),
        _ranking(view),
        _functions(view),
        _suite(view),
    )
    rest = _section(
        "Survivors",
        survivors(matrix),
        lambda some: _join(*(_survivor(view, mutant) for mutant in some)),
        noun="survivor",
        room=MOST_BYTES - len(head.encode()) - len("\n\n\n"),
    )
    return log_safe(_join(head, rest)) + "\n"


def _failed_gates(matrix: Matrix) -> str:
    lines = [
        f"  - {_code(line.strip())}" if line.startswith(" ") else f"- {_prose(line)}"
        for message in matrix.failed_gates
        for line in message.split("\n")
    ]
    return _section("This run failed", lines, "\n".join, room=_TABLE_BYTES).removeprefix("#")


def _problems(view: Overview) -> str:
    matrix = view.matrix
    unusable = [prop for prop in matrix.properties if prop.unusable not in (None, "skipped")]
    lists = {
        "Unusable properties": [
            f"{_code(prop.id)} {wording.unusable_reason(prop)}" for prop in unusable
        ],
        "Skipped or expected to fail": [
            _code(p.id) for p in matrix.properties if p.unusable == "skipped"
        ],
        "Real bugs": [
            f"{_code(cell.property)} fails without any mutant on "
            + _code(compact_arguments(cell.real_bug or {}))
            for cell in view.real_bugs()
        ],
        "Mutants that could not be judged": [
            f"{_code(mutant.id)}: {_prose(wording.status_reason(mutant))}"
            for mutant in matrix.mutants
            if mutant.status == "error"
        ],
        "Warnings": [_prose(warning) for warning in matrix.warnings],
    }
    return _join(*(_section(title, lines, _bullets) for title, lines in lists.items()))


def _named(view: Overview) -> str:
    mutants = view.matrix.mutants
    counterexamples = [
        f"{_code(cell.mutant)}, {_code(view.names[cell.property])}: {cell.outcome} "
        + _code(compact_arguments(cell.counterexample), most=600)
        for index in view.named
        for cell in view.grid.catches(index)
    ]
    rows = [] if view.matrix.first_kill else view.rows_for(bitset(view.named))

    def matrix_table(columns: Sequence[int]) -> str:
        body = [[_code(view.label(row)), *(view.outcome(row, m) for m in columns)] for row in rows]
        body.append(["**all together**", *(wording.STATUS[mutants[m].status] for m in columns)])
        return _join(
            _table(["property", *(_code(mutants[m].id) for m in columns)], body),
            f"`{PASSED}`: passed. Blank: {wording.absent_cell(view.matrix)}." * bool(rows),
            _cut(len(view.rows) - len(rows), "row") * bool(rows),
        )

    return _join(
        _section("Named mutants", view.named, matrix_table, "mutant", _TABLE_BYTES, _MOST_COLUMNS),
        _section("Counterexamples", counterexamples, _bullets, room=_TABLE_BYTES),
    )


def _ranking(view: Overview) -> str:
    if view.matrix.first_kill:
        return ""
    idle = [
        f"{_code(view.label(row))} {wording.verdict_evidence(view.matrix, row)}"
        for row in view.idle
    ]
    return _join(
        _section(
            "Properties, best first",
            [view.ranking_row(row) for row in view.ranking],
            lambda rows: _join(_table(RANKING_HEAD, _named_rows(rows)), view.ranking_key),
            room=_TABLE_BYTES,
            most=MOST_ROWS,
        ),
        _section("Properties that killed nothing", idle, _bullets),
    )


def _functions(view: Overview) -> str:
    return _section(
        "Generated mutants, by function",
        view.function_rows(),
        lambda rows: _table(["function", "caught", "survived"], _named_rows(rows)),
        noun="function",
    )


def _suite(view: Overview) -> str:
    lines = [
        line
        for sentence, items in view.findings(_MOST_FINDINGS)
        for line in (f"- {sentence}", *(f"  - {_prose(item)}" for item in items))
    ]
    return _section("The suite", lines, "\n".join, room=_TABLE_BYTES)


def _survivor(view: Overview, mutant: Mutant) -> str:
    reason, *details = wording.survivor_lines(mutant, view.names)
    code = log_safe("\n".join(details))
    fence = _backticks(code, least=3)
    return _join(
        f"{_code(mutant.id)} at {_code(wording.place(mutant))}. {_prose(reason)}",
        f"{fence}diff\n{code}\n{fence}" * bool(code),
    )


def _section(
    title: str,
    items: Sequence[_Item],
    write: Callable[[Sequence[_Item]], str],
    noun: str = "row",
    room: int = _LIST_BYTES,
    most: int = 400,
) -> str:
    """Write a section with as many items as fit in `room` bytes, and say how many were left out."""
    if not items:
        return ""
    shown = min(len(items), most)
    while True:
        body = write(items[:shown]) if shown else ""
        section = _join(f"### {title}", body, _cut(len(items) - shown, noun))
        size = len(section.encode())
        if size <= room or not shown:
            return section
        shown = min(shown - 1, shown * room // size + 1)


def _cut(number: int, noun: str) -> str:
    more = wording.count(number, f"more {noun}")
    return f"*Cut to fit: {more}. See the html or csv report.*" if number else ""


def _join(*blocks: str) -> str:
    return "\n\n".join(block for block in blocks if block)


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def _named_rows(rows: Iterable[Sequence[str]]) -> list[list[str]]:
    return [[_code(name), *figures] for name, *figures in rows]


def _table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    # A pipe ends a cell even inside a code span.
    head, *body = ([cell.replace("|", r"\|") for cell in row] for row in (head, *rows))
    return tabulate(body, headers=head, tablefmt="github", disable_numparse=True)


def _prose(sentence: str) -> str:
    """Escape a sentence that may hold users' text: all but plain words and numbers become code."""
    words = []
    for word in excerpt(sentence, 600).split():
        core = word.rstrip(".,:;")
        words.append(word if _PLAIN_WORD.fullmatch(core) else _code(core) + word[len(core) :])
    return _LIST_NUMBER.sub(r"\1\\", " ".join(words))


def _code(text: str, most: int = 200) -> str:
    text = excerpt(text, most)
    ticks = _backticks(text, least=1)
    padding = " " * (text != text.strip("` "))
    return f"{ticks}{padding}{text}{padding}{ticks}" if text else ""


def _backticks(text: str, *, least: int) -> str:
    """A run of backticks that is longer than any in the text, so that it can enclose the text."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
