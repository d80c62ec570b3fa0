"""`mutator run`."""

import shlex
import time
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from mutator.accepted import load_accepted, mark_accepted, stale_entries
from mutator.analysis.verdicts import conclude
from mutator.catalogue import Catalogue, Only, cores, load_catalogue, matching
from mutator.cli.commands import INTERRUPTED
from mutator.cli.publish import Publisher, Publishing
from mutator.cli.terminal import progress, say
from mutator.config import Config, load_config
from mutator.errors import UsageError
from mutator.matrix import Request
from mutator.store import Store, open_store
from mutator.trial.plan import Plan
from mutator.trial.run import Ended, Selection, run_trial
from mutator.trial.since import changes_since
from mutator.trial.trial import open_trial


@dataclass(frozen=True, kw_only=True)
class RunOptions(Publishing):
    source: tuple[str, ...] = ()
    only: Only = None
    mutant_globs: tuple[str, ...] = ()
    property_globs: tuple[str, ...] = ()
    seed: int = 0
    runs: int | None = None
    jobs: int | None = None
    reference: bool = False
    first_kill: bool = False
    explain: bool = False
    odds: bool = False
    no_cache: bool = False
    since: str | None = None
    shard: tuple[int, int] | None = None
    max_time: float | None = None
    scheduler: str | None = None
    pytest_args: tuple[str, ...] = ()


def run(root: Path, options: RunOptions) -> int:
    began = time.monotonic()
    root = root.resolve()
    _refuse_contradictions(options)
    config, accepted = load_config(root), load_accepted(root)
    publisher = Publisher(options)
    with open_store(options.out, say, reads=not (options.no_cache or options.reference)) as store:
        jobs = options.jobs or cores()
        catalogue = load_catalogue(
            root, config, source=options.source, only=options.only, store=store, jobs=jobs
        )
        if catalogue.guessed:
            say(catalogue.announcement)
        plan = Plan(
            root=root,
            out=options.out.resolve(),
            sources=catalogue.sources,
            request=_request(catalogue, config, options),
            seed=options.seed,
            jobs=jobs,
            reference=options.reference,
            first_kill=options.first_kill,
            deadline=began + (float("inf") if options.max_time is None else options.max_time),
        )
        changes = changes_since(root, options.since, config.mutants) if options.since else None
        mutations = matching(catalogue.mutations, options.mutant_globs)
        matrix, interrupted = _judge(
            plan, Selection(mutations, changes, options.shard), store, options
        )
        ids = {mutation.id for mutation in catalogue.mutations}
        searched = catalogue.sources if options.source else None
        stale = [] if options.only else stale_entries(root, accepted, ids, searched)
        matrix = conclude(mark_accepted(replace(matrix, warnings=tuple(stale)), accepted))
        if interrupted:
            publisher.save(matrix)
            say("Interrupted. The next run goes on from here.")
            return INTERRUPTED
        return publisher.publish(matrix)


def _judge(plan: Plan, selection: Selection, store: Store, options: RunOptions) -> Ended:
    with progress() as shown, open_trial(plan, shown) as trial:
        return run_trial(trial, selection, store)


def _request(catalogue: Catalogue, config: Config, options: RunOptions) -> Request:
    # As `testpaths`, the configured tests give way to any that the command line names.
    tests = (f"--override-ini=testpaths={shlex.join(config.tests)}",) if config.tests else ()
    return Request(
        source=catalogue.paths,
        pytest_args=(*tests, *options.pytest_args),
        property_globs=options.property_globs,
        runs=options.runs,
    )


def _refuse_contradictions(options: RunOptions) -> None:
    if options.first_kill and (options.require_can_fail or options.odds):
        flag = "--odds" if options.odds else "--require-can-fail"
        raise UsageError(f"{flag} needs the full matrix. Leave out --first-kill.")
    if options.shard and options.scheduler:
        raise UsageError("--scheduler makes its own shards. Leave out --shard.")
    if abs(options.seed) >= 1 << 63:
        raise UsageError(f"--seed {options.seed}: is too large. It must fit in 63 bits.")
