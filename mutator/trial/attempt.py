"""Tries one mutant: with shortcuts where there is evidence for them, and else on the plain path."""

import sys
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial

from mutator.matrix import CATCHES
from mutator.mutation import Mutation
from mutator.wire.messages import Replay, Result, Run

from .confirm import Confirmer, Evidence, FailsOnOriginal, Findings, TooSlow
from .control import examine
from .order import few_to_collect, likeliest_first
from .processes.batches import BrokeImport, Program, WriteStopped
from .processes.launcher import NotCollected
from .processes.replies import LONG, ONCE_CAUGHT, SHORT, CannotSwap
from .processes.warm import WarmSupply
from .programs import Programs
from .properties import Handling, RecordedProperty

_SECONDS_IN_A_USED_FORK = 0.05  # of tests; past that, a new fork adds little
_COLLECTIONS_TO_RISK = 10


class _NoEvidence(Exception):
    """What the shortcuts have shown is not enough for a status."""


@dataclass
class Tried(Findings):
    import_hits: int = 0  # the top-level functions that a fresh collection entered
    is_plain: bool = False  # the whole suite ran, on the plain path
    # What caught it that is no test: a collector, or pytest's own end.
    other_catches: dict[str, str] = field(default_factory=dict)
    stopped: frozenset[str] = frozenset()  # the paths that it was kept from changing

    @property
    def is_caught(self) -> bool:
        return super().is_caught or bool(self.other_catches)


def _collects(program: Program) -> bool:
    try:
        return bool(program.collect().ids) and not program.supply.new_collection_errors()
    except NotCollected:
        return False


class Attempt:
    """Its methods raise BrokeImport."""

    def __init__(
        self,
        programs: Programs,
        evidence: Evidence,
        mutation: Mutation,
        *,
        first_kill: bool = False,
    ) -> None:
        self._programs, self._evidence, self._mutation = programs, evidence, mutation
        self._plan, self._unmutated = programs.plan, programs.unmutated
        self._first_kill = first_kill
        self._site = programs.sites.site(mutation)
        self._cleared: set[RecordedProperty] = set()
        self._job = Replay(self._site.influence, shrink=not self._first_kill)
        self._settles_status = True

    def settle(self, properties: Sequence[RecordedProperty], *, plain: bool = False) -> Tried:
        """Find the mutant's status, and the cells of these properties."""
        if self._first_kill:
            properties = likeliest_first(properties, self._mutation, self._programs.sites)
            can_swap = self._programs.can_swap(self._mutation)
            shortcut = self._kill_in_used_fork if can_swap else self._kill_among_few
            if not plain and (tried := shortcut(properties)):
                return tried
        return self._try(properties, plain=plain)

    def settle_warm(self, warm: WarmSupply, properties: Sequence[RecordedProperty]) -> Tried | None:
        """Like `settle`, with the session's fixtures already set up. None if a doubt is left."""
        if any(prop.handling != Handling() for prop in properties):
            return None
        if self._first_kill:
            properties = likeliest_first(properties, self._mutation, self._programs.sites)
        try:
            mutant = self._programs.swapped_into(warm, self._mutation)
            tried = self._run(mutant, Program(warm), properties, Tried())
        except (CannotSwap, FailsOnOriginal, WriteStopped):
            return None
        # A test that no longer gets to the mutant may have its answer from an earlier run.
        mutated = sum({1 << span.number for span in self._site.functions if span})
        bypassed = (p for p, entered in tried.entered.items() if not entered & mutated)
        if tried.unrepeated or (
            not warm.forks and any(self._site.reach & p.hits for p in bypassed)
        ):
            return None
        tried.left_state = True  # the teardown of the session's fixtures has not been seen
        return tried

    def measure(
        self,
        properties: Sequence[RecordedProperty],
        *,
        shrink: bool,
        enough: int | None = None,
        tries: int = 0,
    ) -> Tried:
        """Count the examples that catch the mutant, until `enough` have, or among `tries`."""
        self._job, self._settles_status = (
            self._job._replace(odds=enough or sys.maxsize, shrink=shrink, tries=tries),
            False,
        )
        return self._try(properties, plain=False)

    def glance(self, properties: Sequence[RecordedProperty]) -> dict[RecordedProperty, Result]:
        """How they end on the mutant. Nothing is shrunk, confirmed or waited for."""
        programs, original = self._programs, self._programs.original
        jobs = [(prop, self.job_for(prop)._replace(shrink=False)) for prop in properties]

        def run(program: Program) -> dict[RecordedProperty, Result]:
            swaps = program.swap is not None
            settings = Run(SHORT, direct=not program.is_plain, verify=swaps, reusable=swaps)
            return {answer.prop: answer.result for answer in program.run(jobs, lambda: settings)}

        if original.is_plain or any(prop.handling.plain for prop in properties):
            return self._programs.plainly(self._mutation, run)
        with suppress(WriteStopped):
            if original.supply.has_used_fork:
                with suppress(CannotSwap):
                    return run(programs.swapped_into(original.supply, self._mutation))
            return programs.with_shortcuts(self._mutation, self._site, run)
        return {}

    def job_for(self, prop: RecordedProperty) -> Replay:
        """Only the examples that reach the site, if it is known which those are."""
        influence = self._site.influence
        is_known = prop.examples_tell and not influence & (prop.influences & ~prop.hits)
        is_known &= not (prop.handling.needs or self._unmutated.runs_at_import(self._site))
        return self._job if is_known else self._job._replace(site=None)

    def _kill_in_used_fork(self, properties: Sequence[RecordedProperty]) -> Tried | None:
        """Try the first few where earlier mutants ran. Only a verified kill counts."""
        original, quick, seconds = self._programs.original, [], 0.0
        for prop in properties:
            seconds += prop.seconds
            if seconds > _SECONDS_IN_A_USED_FORK or prop.handling != Handling():
                break
            quick.append(prop)
        if not (quick and original.supply.has_used_fork):
            return None
        with suppress(CannotSwap, FailsOnOriginal, WriteStopped):
            mutant = self._programs.swapped_into(original.supply, self._mutation)
            if (tried := self._run(mutant, original, quick, Tried())).is_caught:
                return tried
        return None

    def _kill_among_few(self, properties: Sequence[RecordedProperty]) -> Tried | None:
        """Collect only the first few. The original must pass with just their files too."""
        evidence, first = self._evidence, few_to_collect(properties, self._unmutated)
        saved = (evidence.kills_among_few + _COLLECTIONS_TO_RISK) * evidence.collection_seconds
        is_dear = self._unmutated.has_slow_fixtures or evidence.seconds_among_few > saved
        if not (first and self._programs.original.forks) or is_dear:
            return None
        items, kill = [prop.item for prop in first], None
        with (
            closing(self._programs.collected_anew(self._mutation, items)) as mutant,
            closing(self._programs.collected_anew(None, items)) as original,
            suppress(FailsOnOriginal, TooSlow, WriteStopped),
        ):
            files = mutant.supply.load.files
            if not _collects(mutant) and files not in evidence.collects:
                mutant.supply.drop_unused()
                evidence.collects[files] = _collects(original)
                original.close()
            if evidence.collects.get(files, True):
                tried = self._run(mutant, original, first, Tried(), hurries=True)
                if any(result.outcome in CATCHES for result in tried.results.values()):
                    kill = tried
        evidence.kills_among_few += kill is not None
        evidence.seconds_among_few += mutant.supply.seconds + original.supply.seconds
        return kill

    def _try(self, properties: Sequence[RecordedProperty], *, plain: bool) -> Tried:
        while True:
            properties = [prop for prop in properties if prop.unusable in (None, "skipped")]
            try:
                if not (plain or self._programs.original.is_plain):
                    with suppress(_NoEvidence, WriteStopped):
                        return self._with_shortcuts(properties)
                plain = True
                return self._programs.plainly(
                    self._mutation, partial(self._run_plainly, properties=properties)
                )
            except FailsOnOriginal as failure:
                if failure.prop in self._cleared:
                    plain = True
                else:
                    self._cleared.add(failure.prop)
                    examine(self._programs, failure.prop, failure.result)

    def _with_shortcuts(self, properties: Sequence[RecordedProperty]) -> Tried:
        fast = [prop for prop in properties if not prop.handling.plain]
        slow = [prop for prop in properties if prop.handling.plain]

        def work(program: Program) -> Tried:
            is_cheap = self._programs.original.forks and not self._unmutated.has_slow_fixtures
            if self._first_kill and is_cheap and len(fast) > 1:
                with suppress(TooSlow):
                    return self._run(program, self._programs.original, fast, Tried(), hurries=True)
            return self._run(program, self._programs.original, fast, Tried())

        tried = Tried()
        if fast:
            tried = self._programs.with_shortcuts(self._mutation, self._site, work)
        if slow and not (self._first_kill and tried.is_caught):
            original = self._programs.plain_original()
            self._programs.plainly(
                self._mutation, lambda program: self._run(program, original, slow, tried)
            )
        if self._settles_status and tried.unrepeated and not tried.is_caught:
            raise _NoEvidence
        return tried

    def _run_plainly(self, program: Program, properties: Sequence[RecordedProperty]) -> Tried:
        original = self._programs.plain_original()
        if not self._settles_status:
            return self._run(program, original, properties, Tried())
        suite = self._unmutated.runnable
        tried = self._run(program, original, suite, Tried(is_plain=True), in_order=True)
        if self._first_kill and not tried.is_caught and len(tried.results) < len(suite):
            tried = self._run(program, original, suite, tried, in_order=True, to_the_end=True)
        if not tried.is_caught and (tried.unrepeated or program.exit_status != 0):
            self._find_catch_by_the_suite(program, tried)
        return tried

    def _find_catch_by_the_suite(self, program: Program, tried: Tried) -> None:
        """Plain pytest may fail though no test fails alone. The first to fail gets the cell."""
        mutant = self._programs.run_suite(program)
        if program.stopped:
            return
        original = self._programs.plain_suite
        for prop, result in tried.unrepeated.items():
            if prop.item.id in mutant.failures - original.failures:
                failure = f"Only after the tests before it: {result.failure}"
                tried.results[prop] = result._replace(failure=failure)
                return
        if not mutant.failures and mutant.exit_status != original.exit_status == 0:
            status = mutant.exit_status
            ending = "does not end" if status is None else f"exits with {status}"
            tried.other_catches["pytest"] = f"No test fails, but pytest {ending}."

    def _run(
        self,
        program: Program,
        original: Program,
        properties: Sequence[RecordedProperty],
        tried: Tried,
        *,
        in_order: bool = False,
        to_the_end: bool = False,
        hurries: bool = False,
    ) -> Tried:
        settings = Run(
            LONG,
            first_kill=self._first_kill and not to_the_end,
            reusable=self._first_kill and not to_the_end,
            direct=not program.is_plain,
            verify=program.swap is not None or (self._first_kill and not program.is_plain),
            once_caught=ONCE_CAUGHT,
            draw=self._unmutated.collected.draws_pictures and not self._first_kill,
        )
        added = self._collect(program, tried) if program.swap is None else []
        confirmer = Confirmer(
            program,
            original,
            self.job_for,
            settings,
            self._evidence,
            tried,
            waits_for_all=self._plan.reference,
        )
        confirmer.cleared = self._cleared
        confirmer.run([*properties, *added], in_order=in_order, hurries=hurries)
        tried.depends_on_all |= program.is_plain or bool(added)
        tried.stopped = frozenset(program.stopped)
        return tried

    def _collect(self, program: Program, tried: Tried) -> list[RecordedProperty]:
        """Note what collecting shows, and give the tests that the mutant has added."""
        try:
            collected = program.collect()
        except NotCollected:  # which then fails every test
            tried.depends_on_all = True
            return []
        if not (collected.errors or program.supply.load.files or program.is_plain):
            self._evidence.collection_seconds = program.supply.seconds
        errors = {} if program.stopped else program.supply.new_collection_errors()
        if errors and collected.broke_import:
            raise BrokeImport(next(iter(errors.values())))
        tried.import_hits |= collected.hits
        if not self._settles_status:
            return []
        tried.other_catches |= errors
        if not (collected.ids or errors or program.stopped):
            tried.other_catches["pytest"] = "It finds no test, and so exits with 5."
        return [] if self._plan.request.property_globs else program.supply.added_tests()
