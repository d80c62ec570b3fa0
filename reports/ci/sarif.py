"""SARIF 2.1.0, as GitHub code scanning takes it: one result for each survivor."""

import re
from collections.abc import Mapping
from urllib.parse import quote

from mutator.analysis.score import SURVIVING, survivors
from mutator.matrix import Matrix, Mutant, Status

from .. import wording
from ..escaping import log_safe_json, printable
from .region import fingerprint, region, repository_path

FILENAME = "mutator.sarif"

MOST_RESULTS = 5_000  # GitHub keeps no more

# A rule for each status, not for each reason: explaining a survivor must not make it a new alert.
_RULES: dict[Status, tuple[str, str, str]] = {
    "survived": (
        "Surviving mutant",
        "This code was changed on purpose, and every property that ran it still passed.",
        "`mutator explain MUTANT` tells whether a generator or a check is too weak. "
        "`mutator accept MUTANT --reason TEXT` records a change that makes no difference.",
    ),
    "not_reached": (
        "Mutant that no property reaches",
        "This code was changed on purpose, and no example of any property ran it.",
        "Widen a generator, or add a property that runs this code.",
    ),
}


def render(matrix: Matrix) -> str:
    names = wording.short_names(prop.id for prop in matrix.properties)
    alive = survivors(matrix)
    notes = wording.caveats(matrix)
    if len(alive) > MOST_RESULTS:
        notes.append(f"Only {MOST_RESULTS:,} of {len(alive):,} survivors are listed.")
    invocation = {
        "executionSuccessful": matrix.complete,
        "toolExecutionNotifications": [{"message": {"text": note}} for note in notes],
    }
    run = {
        "tool": {"driver": {"name": "Mutator", "rules": [_rule(status) for status in SURVIVING]}},
        "invocations": [invocation],
        "columnKind": "unicodeCodePoints",
        "results": [_result(matrix, mutant, names) for mutant in alive[:MOST_RESULTS]],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return log_safe_json({"$schema": schema, "version": "2.1.0", "runs": [run]})


def _rule(status: Status) -> dict[str, object]:
    title, description, advice = _RULES[status]
    return {
        "id": status,
        "shortDescription": {"text": title},
        "fullDescription": {"text": description},
        "help": {"text": advice, "markdown": advice},
        "defaultConfiguration": {"level": "warning"},
    }


def _result(matrix: Matrix, mutant: Mutant, names: Mapping[str, str]) -> dict[str, object]:
    reason, *details = wording.survivor_lines(mutant, names)
    span = zip(("startLine", "startColumn", "endLine", "endColumn"), region(mutant), strict=True)
    location = {
        "artifactLocation": {
            "uri": quote(repository_path(matrix, mutant), errors="backslashreplace")
        },
        "region": dict(span),
    }
    return {
        "ruleId": mutant.status,
        "ruleIndex": SURVIVING.index(mutant.status),
        "level": "error" if mutant.named else "warning",
        "message": {"text": _literal("\n".join([reason, *details, printable(mutant.id)]))},
        "locations": [{"physicalLocation": location}],
        "partialFingerprints": {"mutantId/v1": fingerprint(mutant)},
        "properties": {"mutant": mutant.id},
    }


def _literal(message: str) -> str:
    """Escape what SARIF would read as a placeholder, "{0}", or as a link, "[text](target)"."""
    if "](" in message:
        message = re.sub(r"[][\\]", r"\\\g<0>", message)
    return message.replace("{", "{{").replace("}", "}}")
