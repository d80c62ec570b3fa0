"""The sentences about a suite as a whole, and the definitions of the words in them."""

from collections.abc import Mapping

from mutator.analysis.covered import Covered
from mutator.analysis.suite import Suite
from mutator.matrix import Matrix

from .phrases import count, score_figure, some

DOMINATOR_MEANS = (
    "A dominator is one of the hardest mutants to catch: properties that catch all the dominators "
    "catch every mutant that was caught."
)
IMPLIED_MEANS = (
    "A property is implied by one that catches all that it catches and more, and kills all that "
    "it kills."
)


def smallest_set_sentence(matrix: Matrix, suite: Suite) -> str:
    usable = sum(not prop.unusable for prop in matrix.properties)
    method = "exact: no smaller set does" if suite.exact else "greedy: a smaller set may exist"
    return (
        f"{len(suite.smallest_set):,} of {count(usable, 'property')} "
        f"{'catches' if len(suite.smallest_set) == 1 else 'catch'} all that the suite catches "
        f"({method})"
    )


def dominator_sentence(suite: Suite) -> str:
    groups, total = suite.dominator_score
    return (
        f"Dominator score: {score_figure(suite.dominator_score)}: {count(groups, 'dominator')} "
        f"against {count(total - groups, 'survivor')}. Easy mutants do not raise it."
    )


def covered_sentence(covered: Covered, names: Mapping[str, str], most: int = 6) -> str:
    """What covers a property that is outside the smallest set. It follows the property's name."""
    if not covered.by:
        return "catches nothing."
    others = [
        names[prop] + " (only by crashes)" * (prop in covered.crash_only) for prop in covered.by
    ]
    sentence = f"catches {count(covered.caught, 'mutant')}, also caught by {some(others, most)}."
    return f"{sentence} {kills_lost_sentence(covered)}".rstrip()


def kills_lost_sentence(covered: Covered) -> str:
    """Empty unless the smallest set only crashes or times out where this property's check fails."""
    if not covered.kills_lost:
        return ""
    return f"It kills {covered.kills_lost:,} that the set catches only by a crash or a timeout."
