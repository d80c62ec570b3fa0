"""Guesses which properties will catch a mutant, from the text alone, so that every run agrees."""

import re
from collections.abc import Sequence

from mutator.mutation import Mutation

from .properties import RecordedProperty
from .sites import Sites

_WORD = re.compile("[a-z]{2,}")
_RARE = 10  # a word is, if at most one test in this many has it


def likeliest_first(
    properties: Sequence[RecordedProperty], mutation: Mutation, sites: Sites
) -> list[RecordedProperty]:
    """Tests whose names share a rare word with the mutant, then one case of each test in turn."""
    edit = mutation.edits[0]
    line = sites.files[edit.file].lines[edit.site.line - 1]
    names = [prop.item.id.partition("::")[2].lower() for prop in properties]
    scores = [0.0] * len(names)
    for word in sorted(set(_WORD.findall(f"{mutation.function} {line}".lower()))):
        having = [n for n, name in enumerate(names) if word in name]
        for n in having:
            scores[n] += 1 / len(having)
    seen: dict[str, int] = {}

    def rank(n: int) -> tuple[int, float, bool]:
        function = properties[n].item.id.partition("[")[0]
        seen[function] = seen.get(function, 0) + 1
        # A word that few tests have outweighs the turns.
        turn = 0 if scores[n] * len(names) >= _RARE else seen[function].bit_length()
        return turn, -scores[n], properties[n].has_examples

    by_score = sorted(range(len(names)), key=lambda n: -scores[n])
    return [properties[n] for n in sorted(by_score, key=rank)]
