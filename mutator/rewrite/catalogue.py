"""Makes the list of a project's mutants, from its config and the command's options."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from mutator.config import CONFIG_FILE, Config, misnamed_tables
from mutator.digests import digest, file_digest, harness_digest
from mutator.errors import UsageError, suggestion
from mutator.groups import grouped
from mutator.matrix import LeftOut
from mutator.mutation import Mutation, Rule
from mutator.output import Store
from mutator.rewrite.discovery import Sources
from mutator.rewrite.generation import Generation
from mutator.rewrite.source import SourceError, SourceFile, read_source

Only = Literal["named", "generated"] | None

_MOST_NAMED = 4


@dataclass(frozen=True)
class Catalogue:
    """The source files of a run, and all their mutants."""

    paths: tuple[str, ...]  # as configured, given or guessed
    guessed: bool
    sources: dict[str, SourceFile]
    mutations: list[Mutation]  # the named ones first
    left_out: tuple[LeftOut, ...]  # the files that cannot be mutated, which are not in `sources`
    passed_over: dict[str, str]  # what a guess has left out, and why
    config_warnings: tuple[str, ...]

    @property
    def announcement(self) -> str:
        lines = [f"Mutating {', '.join(self.paths)}. `--source PATH` chooses otherwise."]
        for kind, names in grouped((kind, name) for name, kind in self.passed_over.items()).items():
            more = f" and {len(names) - _MOST_NAMED:,} more" * (len(names) > _MOST_NAMED)
            lines.append(f"Left out, as {kind}: {', '.join(names[:_MOST_NAMED])}{more}.")
        return "\n".join(lines)

    @property
    def warnings(self) -> list[str]:
        """What every report should mention."""
        unread = (f"{each.file} cannot be mutated, and was left out." for each in self.left_out)
        return [*unread, *self.config_warnings]


class Draft(NamedTuple):
    """A catalogue whose generated mutants may still be in the making."""

    so_far: Catalogue  # without those, and with any file that libcst will fail on
    leaves_time: bool  # other processes are making them
    finish: Callable[[], Catalogue]


class _Named(msgspec.Struct):
    mutations: list[Mutation]
    digests: dict[str, str]  # of the files that they edit


def cores() -> int:
    usable = getattr(os, "sched_getaffinity", None)
    return len(usable(0)) if usable else os.cpu_count() or 1


def load_catalogue(
    root: Path,
    config: Config,
    *,
    source: Sequence[str] = (),
    only: Only = None,
    store: Store | None = None,
    jobs: int | None = None,
    strict: bool = True,
) -> Catalogue:
    """Find the source files, and make their mutants.

    A file that cannot be mutated is left out, unless the user asked for that very file. It is an
    error if a named mutant edits it or, with `strict`, if `source` or the config names it.
    """
    with draft_catalogue(
        root, config, source=source, only=only, store=store, jobs=jobs, strict=strict
    ) as draft:
        return draft.finish()


@contextmanager
def draft_catalogue(
    root: Path,
    config: Config,
    *,
    source: Sequence[str],
    only: Only,
    store: Store | None,
    jobs: int | None,
    strict: bool = True,
    beside: bool = False,
) -> Iterator[Draft]:
    """Begin `load_catalogue`. With `beside`, the caller has other work to do meanwhile."""
    finder = Sources(root, config)
    paths = tuple(source or config.source or finder.guess())
    guessed = not (source or config.source)
    files = finder.authored(finder.files(paths)) if guessed else finder.files(paths)
    named = [] if only == "generated" else _named(root, config, store)
    if source:
        named = [mutation for mutation in named if not set(mutation.files).isdisjoint(files)]
    if not paths and not named:
        raise UsageError(
            f"Found no Python package or module to mutate in {root}.\n  Run Mutator from the "
            "project's root, or name the code: `--source PATH`, or `source` in [tool.mutator]."
        )
    edited = [file for mutation in named for file in mutation.files]
    sources, errors = _read(root, dict.fromkeys([*files, *edited]))
    named_by_user = [path for path in paths if strict and not guessed and (root / path).is_file()]
    required = {*edited, *finder.files(named_by_user)}
    _raise_if_required(errors, required)
    mutated = [] if only == "named" else [sources[file] for file in files if file in sources]
    rules = _rules(root, config, store)
    generation = Generation(mutated, config, rules, store)
    so_far = Catalogue(paths, guessed, sources, named, (), finder.passed_over, ())

    def finish() -> Catalogue:
        generated, refused = generation.finish()
        _raise_if_required(refused, required)
        left_out = errors | refused
        used = {mutation.operator for mutation in generated}.union(config.skip_operators)
        idle_rules = [rule for rule in rules if mutated and not source and rule.name not in used]
        return replace(
            so_far,
            sources={file: content for file, content in sources.items() if file not in left_out},
            mutations=[*named, *generated],
            left_out=tuple(left_out[file].left_out for file in sorted(left_out)),
            config_warnings=_warnings(root, finder, idle_rules),
        )

    try:
        yield Draft(so_far, generation.begin(jobs or cores(), beside=beside), finish)
    finally:
        generation.cancel()


def _warnings(root: Path, finder: Sources, idle_rules: list[Rule]) -> tuple[str, ...]:
    return (
        *misnamed_tables(root),
        *(
            f"{CONFIG_FILE}: `exclude` has {glob!r}, which matches no file."
            for glob in finder.idle_excludes()
        ),
        *(f"The rule {rule.name!r} makes no mutant." for rule in idle_rules),
    )


def _read(root: Path, files: Iterable[str]) -> tuple[dict[str, SourceFile], dict[str, SourceError]]:
    sources, errors = {}, {}
    for file in files:
        try:
            sources[file] = read_source(root, file)
        except SourceError as error:
            errors[file] = error
    return sources, errors


def _raise_if_required(errors: dict[str, SourceError], required: set[str]) -> None:
    for file, error in errors.items():
        if file in required:
            raise error


def matching(mutations: Sequence[Mutation], globs: Sequence[str]) -> list[Mutation]:
    """The mutants whose id, function or file matches a glob, or all if there are no globs."""
    chosen: set[str] = set()
    for glob in globs:
        found = {
            mutation.id
            for mutation in mutations
            if mutation.id == glob
            or any(fnmatchcase(t, glob) for t in (mutation.id, mutation.function, *mutation.files))
        }
        if not found:
            raise UsageError(f"--mutant {glob!r} matches no mutant. `mutator list` shows them.")
        chosen |= found
    return [mutation for mutation in mutations if not globs or mutation.id in chosen]


def _named(root: Path, config: Config, store: Store | None) -> list[Mutation]:
    """The named mutants, from the cache if neither their TOML nor their sources have changed."""
    if not config.mutants:
        return []

    def digests(files: Iterable[str]) -> dict[str, str]:
        return {file: file_digest(root / file) for file in files}

    version = digest(harness_digest(), digests(config.mutants))
    known = store and store.get("named", "", version, _Named)
    if known and known.digests == digests(known.digests):
        return known.mutations
    from mutator.rewrite.named import load_named

    mutations = load_named(root, config.mutants)
    if store:
        edited = {file for mutation in mutations for file in mutation.files}
        store.put("named", "", version, _Named(mutations, digests(edited)))
    return mutations


def _rules(root: Path, config: Config, store: Store | None) -> list[Rule]:
    """The project's own operators. It also checks `skip_operators`, which may name those."""
    if not (config.mutants or config.skip_operators):
        return []
    files = [file_digest(root / file) for file in config.mutants]
    version = digest(harness_digest(), files, config.skip_operators)
    if store and (known := store.get("rules", "", version, list[Rule])) is not None:
        return known
    from mutator.rewrite.generated import OPERATORS
    from mutator.rewrite.named import load_rules

    names = [operator.name for operator in OPERATORS]
    rules = load_rules(root, config.mutants, names)
    names += [rule.name for rule in rules]
    for name in set(config.skip_operators).difference(names):
        fix = suggestion(name, names).strip() or f"The operators are {', '.join(sorted(names))}."
        raise UsageError(
            f"{CONFIG_FILE}: `skip_operators` has {name!r}, which is no operator.\n  {fix}"
        )
    if store:
        store.put("rules", "", version, rules)
    return rules
