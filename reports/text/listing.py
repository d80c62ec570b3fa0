"""`mutator list`: one line for each mutant, its id first."""

from collections.abc import Sequence

from mutator.mutation import Mutation

from ..escaping import clip, log_safe, printable

_LEAST_ABOUT = 24  # columns, even if that makes the line too long


def list_mutants(mutations: Sequence[Mutation], *, width: int = 100) -> str:
    """List the mutants. Only descriptions are cut to fit, so that ids and places can be copied."""
    ids = [printable(mutation.id) for mutation in mutations]
    places = [printable(f"{m.edits[0].file}:{m.edits[0].site.line}") for m in mutations]
    # One very long name must not push every line to the right.
    id_width = min(max(map(len, ids), default=0), width // 2)
    place_width = min(max(map(len, places), default=0), width // 4)
    lines = []
    for mutation, mutant_id, place in zip(mutations, ids, places, strict=True):
        start = f"{mutant_id:{id_width}}  {place:{place_width}}  "
        about = printable(" ".join((mutation.about or mutation.operator).split()))
        lines.append(f"{start}{clip(about, max(width - len(start), _LEAST_ABOUT))}\n")
    return log_safe("".join(lines))
