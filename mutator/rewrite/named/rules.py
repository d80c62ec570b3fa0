"""Turns a project's rule into an operator, which makes a mutant wherever its pattern matches."""

import re
from collections.abc import Iterator

import libcst as cst

from mutator.mutation import Rule
from mutator.rewrite.cst.precedence import binding, needed_at, wrapped
from mutator.rewrite.cst.queries import BLOCKS, statements
from mutator.rewrite.cst.tree import Place
from mutator.rewrite.named.find import MANY, ONE, Bindings, Match, match_pattern, match_text
from mutator.rewrite.named.replace import replace_match
from mutator.rewrite.named.snippet import Snippet, parse_snippet
from mutator.rewrite.named.toml import MutantError
from mutator.rewrite.operators.base import Change, Operator, became, dropped

_STRING_OR_VARIABLE = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\$(\*?)(\w+)""")


def as_operator(rule: Rule) -> Operator:
    """It raises MutantError if the rule is wrong."""
    find, new = _pattern("find", rule.find), _pattern("replace", rule.replace)
    if not find.statements or (
        find.expression and find.expression.text.startswith(ONE) and find.expression.tokens == 1
    ):
        raise MutantError("`find` would match any code.\n  Write the code around the variables.")
    if unknown := _variables(new) - _variables(find):
        name = min(unknown).replace(MANY, "$*").replace(ONE, "$")
        raise MutantError(f"`replace` has {name}, and `find` does not.\n  Spell them alike.")

    def propose(node: cst.CSTNode, place: Place) -> Iterator[Change]:
        for match in _candidates(find, place):
            if (bindings := match_pattern(find, match)) is not None:
                yield from _change(match, _filled(new, bindings))

    node_types = (type(find.expression.node),) if find.expression else BLOCKS
    return Operator(rule.name, node_types, propose, {})


def _pattern(key: str, text: str) -> Snippet:
    def as_name(found: re.Match[str]) -> str:
        return f"{f'*{MANY}' if found[1] else ONE}{found[2]}" if found[2] else found[0]

    snippet = parse_snippet(key, _STRING_OR_VARIABLE.sub(as_name, text))
    for place in snippet.block.walk():
        is_name = isinstance(place.node, cst.Name)
        if is_name and place.text.startswith(MANY) and not isinstance(place.parent.node, cst.Arg):
            raise MutantError(
                f"`{key}` has $* outside a call.\n  It stands for a run of arguments."
            )
    return snippet


def _variables(snippet: Snippet) -> set[str]:
    names = (place.node.value for place in snippet.block.walk() if isinstance(place.node, cst.Name))
    return {name for name in names if name.startswith((ONE, MANY))}


def _candidates(find: Snippet, place: Place) -> Iterator[Match]:
    if find.expression:
        yield [place]
    else:
        block, length = statements(place), len(find.statements)
        yield from (block[first : first + length] for first in range(len(block) - length + 1))


def _filled(new: Snippet, bindings: Bindings) -> str:
    """The replacement's code, with what each variable has matched."""
    text = new.block.tree.source.text
    for place in reversed(new.block.tree.places):
        if not (isinstance(place.node, cst.Name) and place.node.value in bindings):
            continue
        bound, (start, end) = bindings[place.node.value], place.bare_span
        if place.node.value.startswith(ONE):
            code = wrapped(bound[0].text, binding(bound[0]), needed_at(place))
            code = f"({code})" if "\n" in code and not bound[0].parenthesized else code
        else:
            code = ", ".join(argument.text.removesuffix(",") for argument in bound)
            start, end = place.parent.start, end if bound else place.parent.end
        text = text[:start] + code + text[end:]
    return text.removeprefix(new.opening)


def _change(match: Match, code: str) -> Iterator[Change]:
    try:
        edit = replace_match(match, parse_snippet("replace", code))
    except MutantError:  # it does not fit this place, as a statement does not fit an expression's
        return
    about = became(match_text(match), code) if code.strip() else dropped(match_text(match))
    yield Change(edit.start, edit.end, edit.text, about, match[0], anchor=match[0])
