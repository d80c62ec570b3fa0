"""Writes any mutant of one edit as a named mutant, for its user to paste."""

import ast
from collections.abc import Iterator
from contextlib import suppress

import libcst as cst
import tomlkit

from mutator.compiling import parse_quietly
from mutator.mutation import Edit, Mutation, apply_edits
from mutator.rewrite.cst.queries import BLOCKS, statements
from mutator.rewrite.cst.tree import Tree
from mutator.rewrite.named import all_matches
from mutator.rewrite.named.find import Match
from mutator.rewrite.named.replace import replace_match
from mutator.rewrite.named.snippet import parse_snippet
from mutator.rewrite.named.toml import EditEntry, MutantError


def as_toml(tree: Tree, mutation: Mutation, name: str) -> str:
    """Empty if no `find` and `replace` give the same program."""
    (edit,), text = mutation.edits, tree.source.text
    wanted = ast.dump(parse_quietly(apply_edits(text, [edit])))
    function = None if mutation.function == "<module>" else mutation.function
    for match in _around(tree, edit):
        start, end = min(match[0].start, edit.start), max(match[-1].end, edit.end)
        codes = (
            text[match[0].start : match[-1].end],
            text[start : edit.start] + edit.text + text[edit.end : end],
        )
        indent = match[0].indent * (start == match[0].start)
        find, new = (indent * ("\n" in code) + code for code in codes)
        with suppress(MutantError, SyntaxError, ValueError):
            matches = all_matches(tree, EditEntry(edit.file, function, find, new))
            made = replace_match(match, parse_snippet("replace", new))
            if ast.dump(parse_quietly(apply_edits(text, [made]))) == wanted:
                occurrence = matches.index(match) + 1
                table = {
                    **{"name": name, "about": mutation.about, "file": edit.file},
                    **({"function": function} if function else {}),
                    **{"find": _string(find), "replace": _string(new)},
                    **({"occurrence": occurrence} if len(matches) > 1 else {}),
                }
                return tomlkit.dumps({"mutant": [table]})
    return ""


def _around(tree: Tree, edit: Edit) -> Iterator[Match]:
    """The expressions and the runs of statements that hold the edit, smallest first."""
    changed = tree.source.text[edit.start : edit.end]
    start = edit.start + len(changed) - len(changed.lstrip())
    end = max(start, edit.start + len(changed.rstrip()))
    holders = [place for place in tree.places if place.start <= start and end <= place.end]
    for place in reversed(holders):
        if isinstance(place.node, BLOCKS):
            if run := [s for s in statements(place) if s.start <= end and start <= s.end]:
                yield run
        elif isinstance(place.node, cst.BaseExpression) and place.tokens > 1:
            yield [place]


def _string(code: str) -> object:
    if "\n" in code and "'''" not in code and code.replace("\n", "").isprintable():
        return tomlkit.parse(f"code = '''\n{code}\n'''")["code"]
    return code
