"""GitLab's Code Quality report: one finding for each survivor."""

from mutator.analysis.score import survivors
from mutator.matrix import Matrix, Mutant

from .. import wording
from ..escaping import excerpt, log_safe_json, printable
from .region import fingerprint, region, repository_path

FILENAME = "gl-code-quality-report.json"


def render(matrix: Matrix) -> str:
    return log_safe_json(
        [
            {
                "description": excerpt(_description(mutant), 1000),
                "check_name": f"mutator/{mutant.status}",
                "fingerprint": fingerprint(mutant),
                "severity": "major" if mutant.named else "minor",
                "location": {
                    "path": printable(repository_path(matrix, mutant)),
                    "lines": {"begin": region(mutant).line},
                },
            }
            for mutant in survivors(matrix)
        ]
    )


def _description(mutant: Mutant) -> str:
    about = wording.description(mutant).removesuffix(".")
    return f"{about}. {wording.survivor_reason(mutant)} ({mutant.id})"
