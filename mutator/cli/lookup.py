"""Finds the mutant or property that a user means by a name."""

from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase

from mutator.errors import UsageError, suggestion

_MOST_LISTED = 10


def candidates(name: str, ids: Sequence[str]) -> list[str]:
    """The ids that a name could mean, by the strictest rule that finds any.

    In order: the id equals the name, ends in it, matches it as a glob, or contains it.
    """
    tests = (
        lambda id_: id_ == name,
        lambda id_: id_.endswith((f":{name}", f".{name}", f"/{name}", f"[{name}]")),
        lambda id_: fnmatchcase(id_, name),
        lambda id_: name in id_,
    )
    return next(filter(None, (list(filter(test, ids)) for test in tests)), [])


def is_glob(name: str, ids: Collection[str]) -> bool:
    return name not in ids and ("*" in name or "?" in name)


def the_ones(name: str, ids: Sequence[str], noun: str) -> list[str]:
    """All the ids that a glob matches, whole or in their ending, or else the one that is meant."""
    globs = (name, f"*[.:]{name}") if is_glob(name, ids) else ()
    found = [id_ for id_ in ids if any(fnmatchcase(id_, glob) for glob in globs)]
    return found or [the_one(name, ids, noun)]


def the_one(name: str, ids: Sequence[str], noun: str) -> str:
    """The one id that a name means. If there are several or none, the error says what to type."""
    found = candidates(name, ids)
    if len(found) == 1:
        return found[0]
    if found:
        listed = "".join(f"\n  {id_}" for id_ in found[:_MOST_LISTED])
        raise UsageError(f"{name!r} could be any of {len(found)}. Say which {noun}:{listed}")
    hint = suggestion(name, ids) or " `mutator list` shows the mutants."
    raise UsageError(f"There is no {noun} {name!r}.{hint}")
