"""`mutator exec`: runs any command with a mutant in place."""

from collections.abc import Sequence
from pathlib import Path

from mutator.cli.again import catalogue_again
from mutator.cli.last_run import Runs
from mutator.cli.lookup import the_one
from mutator.cli.terminal import say
from mutator.config import load_config
from mutator.errors import UsageError
from mutator.matrix import Request
from mutator.reports.phrases import some
from mutator.rewrite.catalogue import load_catalogue
from mutator.trial import Plan
from mutator.trial.command import NotStarted, run_in_copy

_CANNOT_RUN, _NOT_FOUND = 126, 127  # as in a shell


def execute(root: Path, out: Path, name: str, command: Sequence[str]) -> int:
    if not command:
        raise UsageError("There is no command. Write it after `--`: mutator exec MUTANT -- pytest")
    root, config = root.resolve(), load_config(root)
    catalogue = load_catalogue(root, config, only="named") if config.mutants else None
    if not catalogue or all(mutation.id != name for mutation in catalogue.mutations):
        catalogue = catalogue_again(root, Runs.matrices_in(out))
    by_id = {mutation.id: mutation for mutation in catalogue.mutations}
    mutation = by_id[the_one(name, list(by_id), "mutant")]
    plan = Plan(root=root, out=out, sources=catalogue.sources, request=Request())
    try:
        status, stopped = run_in_copy(plan, mutation, command)
    except NotStarted as failure:
        say(f"{command[0]}: cannot be run: {getattr(failure.__cause__, 'strerror', '')}.")
        return _NOT_FOUND if isinstance(failure.__cause__, FileNotFoundError) else _CANNOT_RUN
    if stopped:
        say(f"Mutator kept the command from changing {some(stopped, 3)}, outside its copy.")
    return status
