"""The ids that generated mutants have in files of format 1: a hash of the text of their line."""

import hashlib
from collections import Counter
from functools import cache

from mutator.mutation import module_name
from mutator.rewrite.cst.tree import Tree
from mutator.rewrite.operators.base import Change

_HASH_DIGITS = 6


class Format1Ids:
    """Hands out the ids of one file's mutants.

    Call `take` in source order: mutants that would share an id are numbered in the order of the
    calls.
    """

    def __init__(self, tree: Tree) -> None:
        self._source = tree.source
        self._comment_starts = {tree.source.line(at): at for at, _ in tree.comments}
        self._module = module_name(tree.source.path)
        self._taken: Counter[str] = Counter()
        self._line_key = cache(self._read_line)  # one long line may hold thousands of mutants

    def take(self, operator: str, change: Change) -> str:
        function = change.subject.function
        scope = self._module if function == "<module>" else f"{self._module}.{function}"
        # With the path in the hash, files whose readable names coincide still differ.
        digest = _digest(f"{self._source.path}\0{change.identity or self._identity(change)}")
        name = f"{scope}:{operator}-{digest[:_HASH_DIGITS]}"
        self._taken[name] += 1
        return name if self._taken[name] == 1 else f"{name}-{self._taken[name]}"

    def _identity(self, change: Change) -> str:
        code_start, line_digest = self._line_key(self._source.line(change.start))
        old = self._source.text[change.start : change.end]
        column = max(change.start - code_start, 0)
        return "\0".join([line_digest, str(column), *old.split(), "", *change.text.split()])

    def _read_line(self, line: int) -> tuple[int, str]:
        """Where the line's code starts, and its digest without indentation or comment."""
        start = self._source.line_starts[line - 1]
        end = self._comment_starts.get(line, self._source.next_line_start(start))
        code = self._source.text[start:end].lstrip()
        return end - len(code), _digest(code.rstrip())


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()
