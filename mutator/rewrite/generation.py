"""Makes the generated mutants of many files: from the cache, or else in several processes."""

import os
import signal
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from fnmatch import fnmatchcase
from functools import partial

from mutator.config import Config
from mutator.digests import digest, harness_digest
from mutator.groups import grouped
from mutator.mutation import Mutation, Rule, module_name
from mutator.output import Store
from mutator.rewrite.source import SourceError, SourceFile

_CHARACTERS_WORTH_A_PROCESS = 40_000

_Made = list[Mutation] | SourceError


class Generation:
    def __init__(
        self, sources: list[SourceFile], config: Config, rules: list[Rule], store: Store | None
    ) -> None:
        settings = (
            harness_digest(),
            config.ignore_calls,
            config.whole_tables,
            config.messages,
            config.skip_operators,
            rules,
        )
        self._store = store
        self._work: Callable[[SourceFile], _Made] = partial(_generate, config=config, rules=rules)
        self._versions = {source.path: digest(settings, source.text) for source in sources}
        self._by_file = {
            path: store and store.get("generated", path, version, list[Mutation])
            for path, version in self._versions.items()
        }
        self._missing = [source for source in sources if self._by_file[source.path] is None]
        self._missing.sort(key=lambda source: -len(source.text))
        self._made: list[Future[_Made] | _Made] = []

    def begin(self, jobs: int, *, beside: bool) -> bool:
        """With `beside`, leave the work to other processes if that is of use, and say if so."""
        store, missing = self._store, self._missing
        # A file that libcst fails on is tried in every run, since a newer libcst may read it.
        refused = (
            store and store.get("refused", s.path, self._versions[s.path], bool) for s in missing
        )
        # Without a function there may be no mutant, and then no test need run.
        beside &= jobs > 1 and any("def " in each.text for each in missing) and not any(refused)
        size = sum(len(source.text) for source in missing)
        workers = max(min(jobs, len(missing), size // _CHARACTERS_WORTH_A_PROCESS), 1)
        if not (hasattr(os, "fork") and (workers > 1 or beside)):
            self._made += map(self._work, missing)
            return False
        pool = ProcessPoolExecutor(workers, initializer=_ignore_interrupts)
        self._made += [pool.submit(self._work, source) for source in missing]
        pool.shutdown(wait=False)
        return beside

    def cancel(self) -> None:
        for made in self._made:
            if isinstance(made, Future):
                made.cancel()

    def finish(self) -> tuple[list[Mutation], dict[str, SourceError]]:
        """The mutants, and the files that libcst fails on."""
        by_file, errors = self._by_file, {}
        for source, made in zip(self._missing, self._made, strict=True):
            result, version = (
                made.result() if isinstance(made, Future) else made,
                self._versions[source.path],
            )
            if isinstance(result, SourceError):
                errors[source.path] = result
            else:
                by_file[source.path] = result
            if self._store:
                kind, value = ("refused", True) if source.path in errors else ("generated", result)
                self._store.put(kind, source.path, version, value)
        # Two paths may give one name of a module, as `a.py` and `src/a.py` do.
        modules = grouped((module_name(path), path) for path in sorted(by_file))
        for module, (_, *others) in modules.items():
            for path in others:
                own = f"{module}_{digest(path)[:4]}"
                by_file[path] = [
                    m._replace(id=m.id.replace(module, own, 1)) for m in by_file[path] or ()
                ]
        return [mutation for mutations in by_file.values() for mutation in mutations or ()], errors


def _ignore_interrupts() -> None:
    """An interrupted run still reports its mutants, as pending."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _generate(source: SourceFile, config: Config, rules: list[Rule]) -> _Made:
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
