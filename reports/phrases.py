"""Commands, names, numbers and lists as a reader sees them. `wording` builds sentences of them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from rich.cells import cell_len, chop_cells

from mutator.analysis.index import Function
from mutator.analysis.ranking import without_parameters
from mutator.analysis.score import Score
from mutator.matrix import Mutant

from .escaping import shell_word
from .values import common_length

# Commands.


def command(name: str, *arguments: str) -> str:
    """A `mutator` command that is safe to print and to paste into a shell."""
    end_of_options = ["--"] if any(argument.startswith("-") for argument in arguments) else []
    return " ".join(["mutator", name, *end_of_options, *map(shell_word, arguments)])


def replay_command(mutant_id: str, property_id: str) -> str:
    return command("replay", mutant_id, property_id)


# Names.


def short_names(property_ids: Iterable[str]) -> dict[str, str]:
    """For each id, the shortest ending of it that no other id has."""
    tails = {property_id: _tails(property_id) for property_id in property_ids}
    uses = Counter(tail for each in tails.values() for tail in each)
    return {
        property_id: next((tail for tail in each if uses[tail] == 1), property_id)
        for property_id, each in tails.items()
    }


def _tails(property_id: str) -> list[str]:
    test = without_parameters(property_id)
    starts = [0, *(separator.end() for separator in re.finditer("::|/", test))]
    return [property_id[start:] for start in reversed(starts)]


def function_names(functions: Iterable[Function]) -> dict[Function, str]:
    """Each function's name, with its file if another function has the same name."""
    ids = {function: f"{function.file}::{function.name}" for function in functions}
    short = short_names(ids.values())
    return {function: short[full] for function, full in ids.items()}


def elide(name: str, room: int) -> str:
    """Shorten a name by cutting its middle, since related tests often differ only at the end."""
    if cell_len(name) <= room:
        return name
    head = chop_cells(name[:room], max((room - 2) // 2, 1))[0]
    tail = chop_cells(name[-room:][::-1], max(room - 2 - cell_len(head), 1))[0][::-1]
    return f"{head}..{tail}"


def elide_apart(names: Sequence[str], room: int) -> list[str]:
    """Shorten each name to `room` columns, so that names that differ still differ."""
    alike: dict[str, list[str]] = {}
    for name in dict.fromkeys(names):
        alike.setdefault(elide(name, room), []).append(name)
    short: dict[str, str] = {}
    for cut, group in alike.items():
        start = max(common_length(min(group), max(group)) - room // 4, 0)
        parts = [elide(".." * bool(start) + name[start:], room) for name in group]
        if len(set(parts)) < len(group):
            parts = [f"{elide(name, room - 4)} #{n}" for n, name in enumerate(group, 1)]
        short.update(zip(group, parts if group[1:] else [cut], strict=True))
    return [short[name] for name in names]


def place(mutant: Mutant) -> str:
    return f"{mutant.file}:{mutant.line}"


# Numbers and lists.


def count(number: int, noun: str) -> str:
    plural = noun[:-1] + "ies" if noun.endswith("y") else noun + "es" * noun.endswith("sh")
    plural += "s" * (plural == noun)
    return f"{number:,} {noun if number == 1 else plural}"


def percent(share: float) -> str:
    """Format a fraction as a percentage, without ever rounding it to 0% or 100%."""
    if 0 < share < 0.001:
        return "under 0.1%"
    return "over 99.9%" if 0.999 < share < 1 else f"{share:.1%}"


def score_figure(result: Score) -> str:
    if not result.total:
        return "none"
    return f"{percent(result.caught / result.total)} ({result.caught:,} of {result.total:,})"


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 1 else f"{seconds * 1000:.0f} ms"


def some(names: Sequence[str], most: int) -> str:
    """Join the first `most` names with commas, and say how many more there are."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
