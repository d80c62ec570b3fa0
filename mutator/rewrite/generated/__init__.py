"""Makes a file's generated mutants: applies every operator, and filters the changes."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

import libcst as cst

from mutator.groups import grouped
from mutator.mutation import Edit, Mutation, Rule
from mutator.rewrite.cst.precedence import spaced
from mutator.rewrite.cst.queries import site_span
from mutator.rewrite.cst.tree import Place, Tree
from mutator.rewrite.generated.duplicates import Distinct
from mutator.rewrite.generated.exclusions import left_alone
from mutator.rewrite.generated.format_1_ids import Format1Ids
from mutator.rewrite.generated.ids import Ids
from mutator.rewrite.generated.large_tables import sample_tables
from mutator.rewrite.generated.pragmas import Pragmas
from mutator.rewrite.named.rules import as_operator
from mutator.rewrite.operators import calls, expressions, statements
from mutator.rewrite.operators.base import Change, Operator
from mutator.rewrite.operators.statements import body
from mutator.rewrite.source import SourceFile

# If two operators give the same program, the mutant belongs to the one that is earlier here.
OPERATORS: tuple[Operator, ...] = (
    body,
    *calls.OPERATORS,
    *expressions.OPERATORS,
    *statements.OPERATORS,
)


class _Proposal(NamedTuple):
    operator: str
    place: Place
    ordinal: int  # among the operator's changes at that place
    change: Change


def generate(
    source: SourceFile,
    *,
    ignore_calls: Sequence[str] = (),
    whole_tables: bool = False,
    messages: bool = False,
    skip_operators: Collection[str] = (),
    rules: Sequence[Rule] = (),
) -> list[Mutation]:
    """The file's mutants in source order. `ignore_calls` are globs such as "metrics.*"."""
    tree = Tree(source)
    operators = (
        each for each in (*map(as_operator, rules), *OPERATORS) if each.name not in skip_operators
    )
    kept = _kept(tree, operators, left_alone(tree, ignore_calls, messages=messages))
    mutations = _mutations(tree, kept)
    return mutations if whole_tables else sample_tables(mutations, [p.change.subject for p in kept])


def by_format_1_id(source: SourceFile) -> dict[str, Mutation]:
    """All that the built-in operators can make of the file."""
    tree = Tree(source)
    kept, old = _kept(tree, OPERATORS, left_alone(tree, (), messages=True)), Format1Ids(tree)
    return dict(
        zip((old.take(p.operator, p.change) for p in kept), _mutations(tree, kept), strict=True)
    )


def _kept(tree: Tree, operators: Iterable[Operator], alone: set[Place]) -> list[_Proposal]:
    distinct = Distinct(tree)
    kept = [each for each in _proposals(tree, operators, alone) if distinct.admits(each.change)]
    return sorted(kept, key=lambda proposal: proposal.change.start)


def _mutations(tree: Tree, proposals: Sequence[_Proposal]) -> list[Mutation]:
    ids = Ids(tree)
    return [
        Mutation(
            ids.take(*each),
            each.operator,
            each.change.about,
            each.change.subject.function,
            (_edit(each.change),),
        )
        for each in proposals
    ]


def _proposals(tree: Tree, operators: Iterable[Operator], alone: set[Place]) -> Iterator[_Proposal]:
    pragmas = Pragmas(tree)
    places_by_type = grouped(
        (type(place.node), place) for place in tree.places if place not in alone
    )
    for operator in operators:
        for node_type in operator.node_types:
            for place in places_by_type.get(node_type, ()):
                for ordinal, change in enumerate(operator.propose(place.node, place)):
                    if change.subject not in alone and (allowed := _around(pragmas, change)):
                        text = spaced(tree.source.text, allowed.start, allowed.end, allowed.text)
                        yield _Proposal(operator.name, place, ordinal, allowed._replace(text=text))


def _around(pragmas: Pragmas, change: Change) -> Change | None:
    """Fit a change around the lines that pragmas protect, or give None if that is impossible."""
    subject, source = change.subject, change.subject.tree.source
    first, last = source.line(change.start), source.line(max(change.start, change.end - 1))
    if not isinstance(subject.node, cst.FunctionDef):
        return None if pragmas.protect(first, last) else change
    header = subject[subject.node.name].line
    if pragmas.protect(header, header) or pragmas.protect(first, first) or not change.site:
        return None
    if not pragmas.protect(first, last):
        return change
    # Part of the body is protected, so insert a `return` before it instead of replacing it. The
    # effect is the same, and a generator keeps its `yield`.
    early = change.text if change.text.startswith("return ") else "return"
    inline = source.text[source.line_start(change.start) : change.start].strip()
    separator = "; " if inline else f"\n{change.site.indent}"
    return change._replace(end=change.start, text=early + separator)


def _edit(change: Change) -> Edit:
    source = change.subject.tree.source
    start, end = site_span(_evaluated(change.site or change.subject))
    return Edit(
        source.path,
        change.start,
        change.end,
        change.text,
        source.position(start),
        source.position(end),
    )


def _evaluated(place: Place) -> Place:
    """The node that must run for a change at this place to matter.

    That is the place itself, unless it is in a `case` pattern. Then it is the whole `match`, since
    a changed pattern may match where the original did not.
    """
    inner = place
    while not isinstance(inner.node, cst.BaseStatement | cst.BaseSmallStatement):
        outer = inner.parent
        if isinstance(outer.node, cst.MatchCase) and outer.node.pattern is inner.node:
            return outer.parent
        inner = outer
    return place
