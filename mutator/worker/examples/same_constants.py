"""Tells from a swapped function alone that a mutant has the constants of the original.

That spares reading all the code that each property names, which most mutants leave as it is.
"""

import ast
import warnings
from functools import lru_cache

from mutator.check.constants.literals import Function, Mentions
from mutator.mutation import Edit, apply_edits
from mutator.wire.messages import FunctionLines
from mutator.worker.loading.import_hook import Sources


def mentions_the_same(sources: Sources) -> bool:
    """False also where there is no telling."""
    match sources.edits, [*sources.swapped.values()]:
        case (edit,), [[function]]:
            return _is_alike(sources.files[edit.file].text, function, edit)
    return False


@lru_cache(maxsize=1)
def _is_alike(text: str, function: FunctionLines, edit: Edit) -> bool:
    lines = text.split("\n")
    start = sum(len(line) + 1 for line in lines[: function.first_line - 1])
    own = "\n".join(lines[function.first_line - 1 : function.last_line])
    mutated = apply_edits(own, [edit._replace(start=edit.start - start, end=edit.end - start)])
    before = _summary(own)
    return before is not None and before == _summary(mutated)


def _summary(text: str) -> object:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(f"if 1:\n{text}" if text[0] in " \t" else text)
    except SyntaxError:
        return None
    # A function inside it may be reached alone, and then it matters which of them has what.
    functions = [node for node in ast.walk(tree) if isinstance(node, Function)]
    return Mentions.of_function(functions[0]).summary() if len(functions) == 1 else None
