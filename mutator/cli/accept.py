"""`mutator accept`: records that a mutant is equivalent to the original."""

from pathlib import Path

from msgspec.structs import replace

from mutator.accepted import ACCEPTED_FILE, Entry, accept
from mutator.analysis.score import CAUGHT
from mutator.cli.lookup import the_one
from mutator.cli.terminal import say
from mutator.config import load_config
from mutator.errors import UsageError
from mutator.matrix import load
from mutator.output import MATRIX_FILE
from mutator.rewrite.catalogue import load_catalogue


def accept_mutant(root: Path, out: Path, name: str, reason: str) -> None:
    if not reason.strip():
        raise UsageError(
            "--reason is empty. Say why no test could tell the mutant from the original."
        )
    root = root.resolve()
    last = load(out / MATRIX_FILE) if (out / MATRIX_FILE).exists() else None
    config = load_config(root)
    # The last run's paths are passed as config. Passed as `--source`, they would leave out the
    # named mutants of other files.
    catalogue = load_catalogue(
        root, replace(config, source=last.request.source) if last else config, strict=False
    )
    by_id = {mutation.id: mutation for mutation in catalogue.mutations}
    mutation = by_id[the_one(name, list(by_id), "mutant")]
    statuses = {mutant.id: mutant.status for mutant in last.mutants} if last else {}
    if statuses.get(mutation.id) in CAUGHT:
        raise UsageError(
            f"{mutation.id} was caught in the last run, so it is not equivalent. "
            "`mutator show` gives the counterexample."
        )
    text = reason.encode(errors="backslashreplace").decode()
    accept(root, Entry(mutation.id, text, mutation.edits[0].file, mutation.about))
    say(f"Accepted {mutation.id} in {ACCEPTED_FILE}. Commit that file.")
