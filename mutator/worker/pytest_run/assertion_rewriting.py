"""Keeps pytest's rewriting of `assert` off the sources, and does it once for all the workers."""

import hashlib
import marshal
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import pytest
from _pytest.assertion import rewrite

from mutator.worker.context import Project
from mutator.worker.loading.import_hook import with_filename


def limit_rewriting(project: Project) -> None:
    """pytest's import hook must leave the sources to ours, and rewrite each test file once."""
    should_rewrite = rewrite.AssertionRewritingHook._should_rewrite
    rewrite_test = rewrite._rewrite_test

    def should_rewrite_other(hook: Any, name: str, path: str, state: Any) -> bool:
        is_engine = name.partition(".")[0] in ("hypothesis", "mutator")
        if is_engine or project.sources.name_of(path):
            return False
        return should_rewrite(hook, name, path, state)

    def rewrite_once(path: Path, config: pytest.Config) -> Any:
        key = hashlib.sha256(
            os.fsencode(project.real_paths(str(path))) + path.read_bytes()
        ).hexdigest()
        saved = Path(project.setup.scratch, f"rewritten-{key}")
        with suppress(OSError, EOFError, ValueError):
            source_hash, code = marshal.loads(saved.read_bytes())
            return source_hash or path.stat(), with_filename(code, str(path))
        version, code = rewrite_test(path, config)  # a hash, or in older versions the file's status
        draft = Path(project.home, saved.name)
        draft.write_bytes(marshal.dumps((version if isinstance(version, bytes) else None, code)))
        draft.replace(saved)
        return version, code

    rewrite.AssertionRewritingHook._should_rewrite = should_rewrite_other  # type: ignore[method-assign,assignment]
    rewrite._rewrite_test = rewrite_once  # type: ignore[assignment]
