"""Keeps only a sample of the mutants of a large literal list, tuple, set or dict.

They would otherwise outnumber the mutants of all the code.
"""

import functools
import zlib
from collections.abc import Sequence

import libcst as cst

from mutator.mutation import Mutation
from mutator.rewrite.cst.tree import Place

LARGEST_WHOLE_TABLE = 200  # in mutants
SAMPLE = 20

_COLLECTIONS = (cst.List, cst.Tuple, cst.Set, cst.Dict)
_PARTS = (*_COLLECTIONS, cst.Element, cst.DictElement, cst.UnaryOperation)


def sample_tables(mutations: Sequence[Mutation], subjects: Sequence[Place]) -> list[Mutation]:
    """The mutants that remain once each large table is cut down to a sample.

    The sample is chosen by id, so an edit elsewhere in the table hardly changes it.
    """

    @functools.cache
    def table_of(place: Place) -> Place | None:
        outer = table_of(place.parent) if isinstance(place.parent.node, _PARTS) else None
        return outer or (place if isinstance(place.node, _COLLECTIONS) else None)

    tables: dict[Place | None, list[str]] = {}
    for mutation, subject in zip(mutations, subjects, strict=True):
        tables.setdefault(table_of(subject), []).append(mutation.id)
    kept = {mutation.id: mutation for mutation in mutations}
    for table, ids in tables.items():
        if table and len(ids) > LARGEST_WHOLE_TABLE:
            ids.sort(key=lambda id_: zlib.crc32(id_.encode()))
            for id_ in ids[SAMPLE:]:
                del kept[id_]
            for id_ in ids[:SAMPLE]:
                about = f"{kept[id_].about} (one of {SAMPLE} drawn from a table's {len(ids):,})"
                kept[id_] = kept[id_]._replace(about=about, drawn_from=len(ids))
    return list(kept.values())
