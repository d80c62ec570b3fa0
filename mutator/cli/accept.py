"""`mutator accept`: records that mutants are equivalent to the original."""

from collections.abc import Sequence
from pathlib import Path

from mutator.accepted import ACCEPTED_FILE, Entry, accept
from mutator.analysis.score import CAUGHT, SURVIVING
from mutator.cli.accepted_now import accepted_among, known, pointing_at
from mutator.cli.again import catalogue_again
from mutator.cli.last_run import Runs
from mutator.cli.lookup import is_glob, the_ones
from mutator.cli.terminal import say
from mutator.errors import UsageError


def accept_mutants(root: Path, out: Path, names: Sequence[str], reason: str) -> None:
    if not reason.strip():
        raise UsageError(
            "--reason is empty. Say why no test could tell the mutant from the original."
        )
    root = root.resolve()
    matrices = Runs.matrices_in(out)
    judged = {mutant.id: mutant for matrix in reversed(matrices) for mutant in matrix.mutants}
    catalogue = catalogue_again(root, matrices)
    by_id = {mutation.id: mutation for mutation in catalogue.mutations}
    renamed = {mutant.former_id: mutant.id for mutant in judged.values() if mutant.former_id}
    statuses = {id_: mutant.status for id_, mutant in judged.items()}
    ids: dict[str, None] = {}
    for name in (renamed.get(name, name) for name in names):
        found = the_ones(name, list(by_id), "mutant")
        if is_glob(name, by_id):
            found = [id_ for id_ in found if statuses.get(id_) in (*SURVIVING, "accepted")]
        if not found:
            raise UsageError(f"{name!r} matches no survivor of the last run.")
        if statuses.get(found[0]) in CAUGHT:
            raise UsageError(
                f"{found[0]} was caught in the last run, so it is not equivalent. "
                "`mutator show` gives the counterexample."
            )
        ids |= dict.fromkeys(found)
    text = reason.encode(errors="backslashreplace").decode()
    today = known(catalogue.mutations, catalogue.sources)
    entries = [pointing_at(today[id_], Entry(id_, text, change=by_id[id_].about)) for id_ in ids]
    accept(root, entries, accepted_among(root, catalogue.sources, catalogue.mutations).now)
    say(f"Accepted {', '.join(ids)} in {ACCEPTED_FILE}. Commit that file.")
