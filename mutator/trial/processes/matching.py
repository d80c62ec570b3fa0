"""Finds the original's tests among those that were collected with a mutant."""

from collections import defaultdict
from collections.abc import Sequence


def match(known: Sequence[str], found: Sequence[str]) -> list[int | None]:
    """Where each known id is among those found.

    A test whose parameters got another id is matched by its function and position.
    """
    if known == found:
        return list(range(len(known)))
    by_id = {id_: position for position, id_ in enumerate(found)}
    known_ids = set(known)
    siblings = defaultdict(list)
    for position, id_ in enumerate(found):
        siblings[_function(id_)].append(None if id_ in known_ids else position)
    rank: dict[str, int] = defaultdict(int)
    matches = []
    for id_ in known:
        function = _function(id_)
        renamed = siblings[function][rank[function] : rank[function] + 1]
        rank[function] += 1
        matches.append(by_id.get(id_, renamed[0] if renamed else None))
    return matches


def _function(test_id: str) -> str:
    file, _, name = test_id.partition("::")
    return f"{file}::{name.partition('[')[0]}"
