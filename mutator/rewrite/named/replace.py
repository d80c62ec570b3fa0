"""Fits a named mutant's `replace` into the place that its `find` matched."""

import libcst as cst

from mutator.mutation import Edit
from mutator.rewrite.cst.precedence import binding, needed_at, spaced, wrapped
from mutator.rewrite.cst.queries import excerpt, site_span
from mutator.rewrite.cst.tree import Place
from mutator.rewrite.named.find import Match
from mutator.rewrite.named.snippet import Snippet
from mutator.rewrite.named.toml import MutantError


def replace_match(match: Match, new: Snippet) -> Edit:
    first = match[0]
    if not isinstance(first.node, cst.BaseExpression):
        return _replace_statements(match, new)
    if new.expression:
        text = wrapped(new.expression.text, binding(new.expression), needed_at(first))
        if first.bare_span[0] != first.start:
            text = new.expression.bare_text  # the parentheses are there already
        return _edit(first, *first.bare_span, text)
    if isinstance(first.parent.node, cst.Expr):
        return _replace_statements([first.parent], new)
    raise MutantError(
        f"`find` matches an expression within a statement, at {first.tree.source.path}:"
        f"{first.line}, but `replace` is not an expression.\n"
        f"  Make it one, or find the whole statement around `{excerpt(first.text)}`."
    )


def _replace_statements(match: Match, new: Snippet) -> Edit:
    first, last = match[0], match[-1]
    step = first.tree.module.default_indent
    before = [each for each in _line_mates(first) if each.start < first.start]
    after = [each for each in _line_mates(last) if each.start > last.start]
    after_colon = isinstance(first.parent.node, cst.SimpleStatementSuite)
    if not (before or after or after_colon):
        return _edit(first, first.start, last.end, new.indented(first.indent, step))
    if all(isinstance(each.node, cst.BaseSmallStatement) for each in new.statements):
        text = "; ".join(each.text for each in new.statements) or "pass"
        return _edit(first, first.start, last.end, text)
    # A compound statement cannot share a line, so all that are on it get their own.
    indent = first.parent.parent.indent + step if after_colon else first.parent.indent
    lines = [*(each.text for each in before), new.indented(indent, step)]
    text = f"\n{indent}".join(lines + [each.text for each in after])
    start, end = (before or match)[0].start, (after or match)[-1].end
    if after_colon:
        start, text = len(first.tree.source.text[:start].rstrip(" \t")), f"\n{indent}{text}"
    return _edit(first, start, end, text)


def _line_mates(statement: Place) -> list[Place]:
    return statement.parent.children if isinstance(statement.node, cst.BaseSmallStatement) else []


def _edit(site: Place, start: int, end: int, text: str) -> Edit:
    source = site.tree.source
    site_start, site_end = map(source.position, site_span(site))
    return Edit(
        source.path, start, end, spaced(source.text, start, end, text), site_start, site_end
    )
