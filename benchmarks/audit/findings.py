"""What an audit finds, and its tables."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

from ..measuring import print_table

Kind = Literal["agrees", "false kill", "false survivor", "differs", "not checked"]
DISAGREEMENTS: tuple[Kind, ...] = ("false kill", "false survivor", "differs")
_KINDS: tuple[Kind, ...] = ("agrees", *DISAGREEMENTS, "not checked")
_MOST_NAMED = 3


class Finding(NamedTuple):
    kind: Kind
    mutant: str
    property: str  # empty if it is about the mutant as a whole
    detail: str


def print_findings(by_check: dict[str, list[Finding]]) -> None:
    print_table(
        ["check", "mutants", *_KINDS, "agrees by"],
        [_summary(check, findings) for check, findings in by_check.items()],
    )
    groups: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for check, findings in by_check.items():
        for kind, mutant, prop, detail in findings:
            if kind != "agrees":
                groups[check, kind, mutant, detail].append(prop)
    if groups:
        rows = [[*key, _some(properties)] for key, properties in sorted(groups.items())]
        escaped = [[text.replace("|", "\\|") for text in row] for row in rows]
        print_table(["check", "finding", "mutant", "detail", "properties"], escaped)


def _summary(check: str, findings: Sequence[Finding]) -> list[object]:
    counts = Counter(finding.kind for finding in findings)
    bases = Counter(finding.detail for finding in findings if finding.kind == "agrees")
    return [
        check,
        len({finding.mutant for finding in findings}),
        *(counts[kind] for kind in _KINDS),
        ", ".join(f"{basis}: {count}" for basis, count in bases.most_common()),
    ]


def _some(properties: Sequence[str]) -> str:
    more = len(properties) - _MOST_NAMED
    return ", ".join(properties[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
