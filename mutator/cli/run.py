"""`mutator run`: makes the mutants, runs the properties on them, and publishes the result."""

import dataclasses
import shlex
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from mutator.accepted import ACCEPTED_FILE, load_accepted, mark_accepted
from mutator.analysis.verdicts import conclude, idle
from mutator.cli.accepted_now import Accepted, accepted_among
from mutator.cli.again import plan_again
from mutator.cli.commands import DEFAULT_EFFORT
from mutator.cli.exit_status import INTERRUPTED
from mutator.cli.publish import Publisher, Publishing
from mutator.cli.terminal import progress, say
from mutator.config import Config, load_config, project_name
from mutator.errors import UsageError
from mutator.git import repository_of
from mutator.matrix import Matrix, Request
from mutator.output import Store, open_store
from mutator.progress import Progress
from mutator.rewrite.catalogue import Catalogue, Draft, Only, cores, draft_catalogue, matching
from mutator.trial import Ended, Plan, Selection, Stopped, Trial, changes_since, open_trial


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
    challenge: bool = False
    odds: bool = False
    effort: int = DEFAULT_EFFORT
    no_cache: bool = False
    since: str | None = None
    sample: int | None = None
    shard: tuple[int, int] | None = None
    max_time: float | None = None
    scheduler: str | None = None
    pytest_args: tuple[str, ...] = ()


def run(root: Path, options: RunOptions) -> int:
    began = time.monotonic()
    root = root.resolve()
    _refuse_contradictions(options)
    config = load_config(root)
    load_accepted(root)  # a fault in that file shows before any work
    choices = (options.source, options.only, options.mutant_globs, options.property_globs)
    publisher = Publisher(options, is_narrow=any((*choices, options.since, options.sample)))
    with open_store(options.out, say, reads=not (options.no_cache or options.reference)) as store:
        jobs = options.jobs or cores()
        changes = changes_since(root, options.since, config.mutants) if options.since else None
        # A glob may match nothing, and that should not wait for the tests.
        beside = not (options.mutant_globs or options.scheduler)
        drafting = draft_catalogue(
            root,
            config,
            source=options.source,
            only=options.only,
            store=store,
            jobs=jobs,
            beside=beside,
        )
        with drafting as draft, ExitStack() as stack:
            if draft.so_far.guessed:
                options.say(draft.so_far.announcement)
            plan = Plan(
                root=root,
                out=options.out.resolve(),
                sources=draft.so_far.sources,
                request=_request(draft.so_far, config, options),
                seed=options.seed,
                jobs=jobs,
                reference=options.reference,
                first_kill=options.first_kill,
                deadline=began + (float("inf") if options.max_time is None else options.max_time),
            )
            shown = stack.enter_context(progress(quiet=options.quiet))
            trial, catalogue = stack.enter_context(_trial_of(draft, plan, shown, store))
            selection = Selection(
                matching(catalogue.mutations, options.mutant_globs),
                changes,
                options.shard,
                options.sample,
                publisher.baseline if changes else None,
            )
            settle = _settler(root, catalogue, options)
            matrix, interrupted = _judge(trial, selection, store, options, settle, publisher)
        if interrupted:
            publisher.save(matrix)
            say("Interrupted. The next run goes on from here.")
            return INTERRUPTED
        if options.scheduler and (idlers := _to_challenge(matrix, options)):
            from mutator.cli.challenge import challenge_again

            matrix = challenge_again(
                root, options.out, matrix, idlers, store, effort=options.effort, jobs=jobs
            )
        return publisher.publish(matrix)


@contextmanager
def _trial_of(
    draft: Draft, plan: Plan, shown: Progress, store: Store
) -> Iterator[tuple[Trial, Catalogue]]:
    """Finish the catalogue, and record the tests meanwhile if there is time."""
    with open_trial(plan, shown) as trial:
        if draft.leaves_time:
            trial.start_early(store)
        catalogue = draft.finish()
        if catalogue.sources.keys() == plan.sources.keys():
            yield trial, catalogue
            return
    with open_trial(dataclasses.replace(plan, sources=catalogue.sources), shown) as second:
        second.was_interrupted = trial.was_interrupted
        yield second, catalogue


def _settler(root: Path, catalogue: Catalogue, options: RunOptions) -> Callable[[Matrix], Matrix]:
    """A function that adds to a trial's matrix what the project says, and the verdicts."""
    accepted = accepted_among(
        root, catalogue.sources, catalogue.mutations, all_generated=options.only != "named"
    )
    stale = [] if options.only else _stale(root, accepted, catalogue, is_whole=not options.source)
    top = repository_of(root) or root

    def settle(matrix: Matrix) -> Matrix:
        matrix = replace(
            matrix,
            warnings=(*catalogue.warnings, *stale),
            left_out=catalogue.left_out,
            project=project_name(root),
            folder=root.relative_to(top).as_posix() if top != root else "",
        )
        return conclude(mark_accepted(matrix, accepted.by_id))

    return settle


def _stale(root: Path, accepted: Accepted, catalogue: Catalogue, *, is_whole: bool) -> list[str]:
    """A warning for each accepted mutant that is known to exist no longer."""
    unknown = {each.file for each in catalogue.left_out}.union(catalogue.passed_over)
    return [
        f"{ACCEPTED_FILE}: {entry.mutant!r} is stale: there is no such mutant now. Remove it."
        for entry in accepted.missing
        if entry.file not in unknown
        and (is_whole or entry.file in catalogue.sources or not (root / entry.file).exists())
    ]


def _judge(
    trial: Trial,
    selection: Selection,
    store: Store,
    options: RunOptions,
    settle: Callable[[Matrix], Matrix],
    publisher: Publisher,
) -> Ended:
    if options.scheduler:
        from mutator.cli.dask import run_on_cluster

        plan, arguments, count = trial.plan, _shard_arguments(options), len(selection.mutations)
        matrix = run_on_cluster(
            options.scheduler,
            plan.root,
            arguments,
            count,
            trial.progress,
            out=plan.out,
            deadline=plan.deadline,
        )
        return Ended(matrix)
    matrix, interrupted = trial.run(
        selection, store, lambda early: publisher.publish_early(settle(early))
    )
    matrix = settle(matrix)
    if matrix.complete and (options.explain or options.odds or _to_challenge(matrix, options)):
        return _explain(trial, matrix, selection, options, store)
    return Ended(matrix, interrupted)


def _to_challenge(matrix: Matrix, options: RunOptions) -> list[str]:
    is_wanted = matrix.complete and (options.challenge or options.require_can_fail)
    return idle(matrix, weak=options.challenge) if is_wanted else []


def _explain(
    trial: Trial, matrix: Matrix, selection: Selection, options: RunOptions, store: Store
) -> Ended:
    from mutator.explain import Explainer, with_challenges

    explainer, plan = None, trial.plan
    try:
        if ids := _to_challenge(matrix, options):
            _, mutations = plan_again(plan.root, plan.out, matrix, matrix.sources, store)
            matrix = with_challenges(trial.start(), matrix, ids, mutations, options.effort)
        explainer = Explainer(trial.start(), matrix, selection.mutations, options.effort)
        explainer.explain(None if options.explain else (), odds=options.odds)
    except (Stopped, KeyboardInterrupt) as stop:
        so_far = explainer.matrix if explainer else matrix
        return Ended(replace(so_far, complete=False), isinstance(stop, KeyboardInterrupt))
    return Ended(explainer.matrix)


def _shard_arguments(options: RunOptions) -> list[str]:
    """The options that decide the result, as a command line."""
    values: dict[str, Iterable[object]] = {
        "source": options.source,
        "mutant": options.mutant_globs,
        "property": options.property_globs,
        **{
            name: [getattr(options, name)]
            for name in ("only", "seed", "runs", "since", "sample", "effort")
        },
    }
    if options.baseline:  # the workers do not have it, and cannot tell which kills still hold
        del values["since"]
    flags = ("first_kill", "reference", "explain", "odds", "no_cache")
    return [
        *(f"--{name}={value}" for name in values for value in values[name] if value is not None),
        *(f"--{name.replace('_', '-')}" for name in flags if getattr(options, name)),
        "--",
        *options.pytest_args,
    ]


def _request(catalogue: Catalogue, config: Config, options: RunOptions) -> Request:
    # The configured tests are passed as `testpaths`, so that tests on the command line override
    # them.
    tests = (f"--override-ini=testpaths={shlex.join(config.tests)}",) if config.tests else ()
    return Request(
        source=catalogue.paths,
        pytest_args=(*tests, *options.pytest_args),
        property_globs=options.property_globs,
        runs=options.runs,
        since=options.since,
    )


def _refuse_contradictions(options: RunOptions) -> None:
    if options.first_kill and (options.require_can_fail or options.odds or options.challenge):
        flag = (
            "--odds"
            if options.odds
            else "--challenge"
            if options.challenge
            else "--require-can-fail"
        )
        raise UsageError(f"{flag} needs the full matrix. Leave out --first-kill.")
    if options.shard and options.shard[1] > 1 and options.require_can_fail:
        raise UsageError("--require-can-fail needs the full matrix. Give it to `mutator merge`.")
    if options.shard and options.shard[1] > 1 and options.challenge:
        raise UsageError(
            "--challenge needs the full matrix. Use `mutator challenge` after merging."
        )
    if options.since and options.require_can_fail:
        raise UsageError("--require-can-fail needs the full matrix. Leave out --since.")
    if options.sample and options.require_can_fail:
        raise UsageError("--require-can-fail needs the full matrix. Leave out --sample.")
    if options.shard and options.scheduler:
        raise UsageError("--scheduler makes its own shards. Leave out --shard.")
    if abs(options.seed) >= 1 << 63:
        raise UsageError(f"--seed {options.seed}: is too large. It must fit in 63 bits.")
