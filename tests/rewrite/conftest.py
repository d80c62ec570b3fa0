import subprocess
from textwrap import dedent

import pytest

from mutator.mutation import apply_edits
from mutator.rewrite.generated import generate
from mutator.rewrite.source import read_source


@pytest.fixture
def save(tmp_path):
    """Writes text or bytes into the project, and reads it back as a source file."""

    def save(content, path="m.py"):
        file = tmp_path / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else dedent(content).encode())
        return read_source(tmp_path, path)

    return save


@pytest.fixture
def mutants(save):
    """The text of each generated mutant, of one operator or of all."""

    def mutants(code, operator=None, **options):
        source = save(code)
        return [
            apply_edits(source.text, mutation.edits)
            for mutation in generate(source, **options)
            if operator in (None, mutation.operator)
        ]

    return mutants


@pytest.fixture
def git_apply(tmp_path):
    def git_apply(diff, encoding="utf-8"):
        command = ["git", "-c", "core.autocrlf=false", "apply", "--whitespace=nowarn"]
        done = subprocess.run(
            command, input=diff.encode(encoding), cwd=tmp_path, capture_output=True
        )
        assert done.returncode == 0, done.stderr

    return git_apply
