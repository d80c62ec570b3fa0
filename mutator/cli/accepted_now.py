"""Finds the accepted mutants among today's, which may have moved or have other ids."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from mutator.accepted import ACCEPTED_FILE, Entry, load_accepted
from mutator.analysis.identity import Known, counted, counterparts, gone_from
from mutator.mutation import Mutation
from mutator.rewrite.renamed import ids_now
from mutator.rewrite.source import SourceFile


class Accepted(NamedTuple):
    now: dict[str, Entry]  # the present form of each entry, by the id that the file gives it
    missing: list[Entry]  # they name no mutant of these sources

    @property
    def by_id(self) -> dict[str, Entry]:
        return {entry.mutant: entry for entry in self.now.values()}


def known(mutations: Sequence[Mutation], sources: Mapping[str, SourceFile]) -> dict[str, Known]:
    return {each.id: each for each in counted(_known(m, sources) for m in mutations)}


def pointing_at(mutant: Known, entry: Entry) -> Entry:
    alike = mutant.alike if mutant.alike > 1 else 0
    return replace(entry, mutant=mutant.id, file=mutant.file, code=mutant.code, alike=alike)


def _known(mutation: Mutation, sources: Mapping[str, SourceFile]) -> Known:
    source, start = sources[mutation.edits[0].file], mutation.edits[0].start
    line = source.text[source.line_start(start) : source.next_line_start(start)]
    return Known(mutation.id, source.path, line.strip()[:200])


def accepted_among(
    root: Path,
    sources: Mapping[str, SourceFile],
    mutations: Sequence[Mutation],
    *,
    all_generated: bool = True,
) -> Accepted:
    """Without `all_generated`, an entry that is not found is not looked for any further."""
    entries = load_accepted(root)
    if not entries:
        return Accepted({}, [])
    today = known(mutations, sources)
    texts = {name: source.text for name, source in sources.items()}
    is_gone = gone_from(texts, lambda file: not file or (root / file).exists())

    def match(ids: Mapping[str, str]) -> dict[str, str]:
        before = (Known(ids.get(id_, id_), e.file, e.code, e.alike) for id_, e in entries.items())
        by_earlier = {b: now for now, b in counterparts(today.values(), before, is_gone).items()}
        return {i: by_earlier[ids.get(i, i)] for i in entries if ids.get(i, i) in by_earlier}

    found = match({})
    if all_generated and (lost := entries.keys() - found.keys() - today.keys()):
        # It may have an id of format 1, or be a mutant that the config leaves out.
        renamed = ids_now(root, sources, lost, ACCEPTED_FILE)
        found = renamed | match(renamed)
    now = {
        id_: pointing_at(today[new], entries[id_])
        if new in today
        else replace(entries[id_], mutant=new)
        for id_, new in found.items()
    }
    return Accepted(now, [entry for id_, entry in entries.items() if id_ not in found])
