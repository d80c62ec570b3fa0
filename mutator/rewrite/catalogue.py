"""Makes the list of a project's mutants, from its config and the command's options."""

import os
from collections.abc import Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import Literal

import msgspec

from mutator.config import CONFIG_FILE, Config, misnamed_tables
from mutator.digests import digest, file_digest, harness_digest
from mutator.errors import UsageError, suggestion
from mutator.groups import grouped
from mutator.matrix import LeftOut
from mutator.mutation import Mutation, Rule, module_name
from mutator.output import Store
from mutator.rewrite.discovery import Sources
from mutator.rewrite.source import SourceError, SourceFile, read_source

Only = Literal["named", "generated"] | None

_CHARACTERS_WORTH_A_PROCESS = 40_000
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
    generated, refused = _generated(mutated, config, rules, store, jobs or cores())
    _raise_if_required(refused, required)
    errors |= refused
    sources = {file: content for file, content in sources.items() if file not in errors}
    left_out = tuple(errors[file].left_out for file in sorted(errors))
    used = {mutation.operator for mutation in generated}.union(config.skip_operators)
    warnings = (
        *misnamed_tables(root),
        *(
            f"{CONFIG_FILE}: `exclude` has {glob!r}, which matches no file."
            for glob in finder.idle_excludes()
        ),
        *(
            f"The rule {rule.name!r} makes no mutant."
            for rule in rules
            if mutated and not source and rule.name not in used
        ),
    )
    return Catalogue(
        paths, guessed, sources, [*named, *generated], left_out, finder.passed_over, warnings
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


def _generated(
    sources: list[SourceFile], config: Config, rules: list[Rule], store: Store | None, jobs: int
) -> tuple[list[Mutation], dict[str, SourceError]]:
    """The generated mutants, from the cache where possible, and the files that libcst fails on.

    Failures are not cached, since a newer libcst may read the file.
    """
    settings = (
        harness_digest(),
        config.ignore_calls,
        config.whole_tables,
        config.messages,
        config.skip_operators,
        rules,
    )
    versions = {source.path: digest(settings, source.text) for source in sources}
    by_file = {
        path: store and store.get("generated", path, version, list[Mutation])
        for path, version in versions.items()
    }
    missing = [source for source in sources if by_file[source.path] is None]
    missing.sort(key=lambda source: -len(source.text))
    errors = {}
    for source, result in zip(missing, _generate(missing, config, rules, jobs), strict=True):
        if isinstance(result, SourceError):
            errors[source.path] = result
            continue
        by_file[source.path] = result
        if store:
            store.put("generated", source.path, versions[source.path], result)
    # Two paths may give one name of a module, as `a.py` and `src/a.py` do.
    for module, (_, *others) in grouped(
        (module_name(path), path) for path in sorted(by_file)
    ).items():
        for path in others:
            own = f"{module}_{digest(path)[:4]}"
            by_file[path] = [
                m._replace(id=m.id.replace(module, own, 1)) for m in by_file[path] or ()
            ]
    return [mutation for mutations in by_file.values() for mutation in mutations or ()], errors


def _generate(
    sources: list[SourceFile], config: Config, rules: list[Rule], jobs: int
) -> list[list[Mutation] | SourceError]:
    work = partial(_generate_one, config=config, rules=rules)
    size = sum(len(source.text) for source in sources)
    workers = min(jobs, len(sources), size // _CHARACTERS_WORTH_A_PROCESS)
    if workers < 2 or not hasattr(os, "fork"):
        return list(map(work, sources))
    with ProcessPoolExecutor(workers) as pool:
        return list(pool.map(work, sources))


def _generate_one(
    source: SourceFile, config: Config, rules: list[Rule]
) -> list[Mutation] | SourceError:
    from mutator.rewrite.generated import generate  # late: a cached run needs no libcst

    whole = any(fnmatchcase(source.path, glob) for glob in config.whole_tables)
    try:
        return generate(
            source,
            ignore_calls=config.ignore_calls,
            whole_tables=whole,
            messages=config.messages,
            skip_operators=config.skip_operators,
            rules=rules,
        )
    except SourceError as error:
        return error
