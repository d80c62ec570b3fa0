"""Guesses which properties will catch a mutant soonest.

It uses nothing that other mutants have shown, so that any number of workers find the same kill.
"""

import functools
import re
from collections import Counter
from collections.abc import Sequence

from mutator.mutation import Edit, Mutation
from mutator.wire.probes import Point

from .properties import Handling, RecordedProperty, UnmutatedRun
from .sites import ProbedFile, Sites

_WORD = re.compile("[a-z]{2,}")
_MOST_CALLS = 50
_RARE = 10  # a word is, if at most one test in this many has it
_SLOW_SECONDS = 0.1  # for a plain test
_FEW, _MOST_FILES = 1 / 6, 3  # of all the tests, and the files that they are in
_MOST_TESTS = 40


def likeliest_first(
    properties: Sequence[RecordedProperty], mutation: Mutation, sites: Sites
) -> list[RecordedProperty]:
    """Quick tests that run the code nearby come first.

    Among them, those whose names share a rare word with the mutant, then a case of each in turn.
    """
    edit = mutation.edits[0]
    file = sites.files[edit.file]
    line, nearby = file.lines[edit.site.line - 1], probes_nearby(file, edit)
    names = [_name(prop.item.id) for prop in properties]
    scores = [0.0] * len(names)
    text = f"{mutation.function} {line} {_calls_at_import(file, mutation.function)}"
    for word in sorted(set(_WORD.findall(text.lower()))):
        having = [n for n, name in enumerate(names) if word in name]
        for n in having:
            scores[n] += 1 / len(having)
    seen = Counter[str]()

    def rank(n: int) -> tuple[bool, bool, int, float, bool]:
        prop = properties[n]
        seen[function := prop.item.id.partition("[")[0]] += 1
        # A word that few tests have outweighs the turns.
        turn = 0 if scores[n] * len(names) >= _RARE else seen[function].bit_length()
        is_slow = not prop.has_examples and prop.seconds > _SLOW_SECONDS
        return is_slow, not prop.hits & nearby, turn, -scores[n], prop.has_examples

    by_score = sorted(range(len(names)), key=lambda n: -scores[n])
    return [properties[n] for n in sorted(by_score, key=rank)]


def few_to_collect(
    properties: Sequence[RecordedProperty], unmutated: UnmutatedRun
) -> Sequence[RecordedProperty]:
    """The first of them, as many as are much quicker to collect than the whole suite."""
    first, files = properties[: min(int(_FEW * len(unmutated.tests)), _MOST_TESTS)], set()
    for count, prop in enumerate(first):
        files.add(prop.item.file)
        if len(files) > _MOST_FILES or prop.handling != Handling():
            return first[:count]
    return first


@functools.cache
def _calls_at_import(file: ProbedFile, function: str) -> str:
    """The arguments of the calls that begin a line, such as those which fill a table."""
    name = re.escape(function.partition(".")[0])
    return " ".join(re.findall(rf"^@?{name}\((.*)", file.text, re.MULTILINE)[:_MOST_CALLS])


@functools.cache
def _name(test_id: str) -> str:
    return test_id.partition("::")[2].lower()


def probes_nearby(file: ProbedFile, edit: Edit) -> int:
    """Those of the function or class around the edit, or of the functions that use its constant."""
    if span := file.function_around(edit):
        return _probes_around(file, span.start, span.end, is_function=True)
    regions = list(file.regions_around(edit))
    return (
        _probes_around(file, regions[-1].start, regions[-1].end, is_function=False)
        if regions
        else 0
    )


@functools.cache
def _probes_around(file: ProbedFile, start: Point, end: Point, *, is_function: bool) -> int:
    inside = (region for region in file.regions if start <= region.start and region.end <= end)
    probes = sum(1 << region.probe for region in inside)
    if not is_function and (name := re.match(r"(\w+) *[:=]", file.lines[start[0] - 1])):
        users = (each for each in file.functions if name[1] in " ".join(file.code_lines(each)))
        probes |= sum(1 << each.probe for each in users)
    return probes
