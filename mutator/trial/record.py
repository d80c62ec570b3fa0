"""The unmutated run: collects the tests, and records them in order, in one process.

A test that does not pass among the probes gets its chance on the plain path, and then alone.
"""

import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from fnmatch import fnmatchcase

from mutator.errors import UntrustedError, UsageError
from mutator.progress import Progress
from mutator.wire.messages import (
    Collected,
    Item,
    Job,
    Load,
    Patience,
    Record,
    Recorded,
    Replay,
    Run,
    Usage,
)

from .cache.unmutated import Keeper, Known, keep_nothing
from .plan import Plan
from .processes.batches import Answer, Program
from .processes.launcher import Launcher, NotCollected
from .processes.supply import Supply
from .properties import NOTHING_RECORDED, Handling, RecordedProperty, UnmutatedRun, Unusable
from .sites import Sites

_PYTEST_USAGE_ERROR = 4
_UNUSABLE: dict[str, Unusable | None] = {
    "passed": None,
    "skipped": "skipped",
    "flaky": "flaky",
    "starved": "gives_up",
}
_SEEDS_FOR_A_FAILURE = 8


class Recorder:
    """Records on one worker, since nothing is known yet of what the tests may fight over."""

    def __init__(
        self, launcher: Launcher, plan: Plan, sites: Sites, progress: Progress, keeper: Keeper
    ) -> None:
        self.probed = probed_original(launcher, None)
        self._plain = Program(Supply(launcher, None, Load("none", records=True), start="plain"))
        self._plan, self._sites, self._progress, self._keeper = plan, sites, progress, keeper

    def record(self) -> UnmutatedRun:
        """It raises WriteStopped if the copy must be made more private first."""
        with closing(self._plain):
            unmutated, program = self._collect()
            tests = [prop for prop in unmutated.properties if prop.position is not None]
            self._record_in_order(program, unmutated, tests)
            if program is self.probed:
                troubled = [prop for prop in tests if prop.unusable not in (None, "skipped")]
                self._record_plainly(unmutated, tests if self._plan.reference else troubled)
                self._record_apart([prop for prop in troubled if prop.unusable])
        unmutated.fixture_seconds = sum(prop.recorded.set_up for prop in tests)
        return unmutated

    def _collect(self) -> tuple[UnmutatedRun, Program]:
        began, program, collected = time.monotonic(), self.probed, None
        with suppress(NotCollected):
            collected = program.collect()
        seconds = time.monotonic() - began
        if collected is None or collected.errors:  # perhaps because of the probes
            program.supply.drop_unused()
            began = time.monotonic()
            plain = _collected_or_error(self._plain)
            if collected is None or collected.errors.keys() != plain.errors.keys():
                program, seconds = self._plain, time.monotonic() - began
                collected = plain._replace(hits=self._sites.all_probes)
            else:
                self._plain.supply.drop_unused()
        collected = collected._replace(
            hits=collected.hits | self._sites.probes_of(collected.usage.unprobed)
        )
        tests = [RecordedProperty(item, n) for n, item in enumerate(collected.items)]
        properties = _properties(collected, tests, self._plan.request.property_globs)
        unmutated = UnmutatedRun(
            collected, tests, properties, seconds, program.launcher.copy.mirror
        )
        unmutated.shares_session = bool(self.probed.launcher.guard.take_shared())
        self.probed.supply.unmutated = self._plain.supply.unmutated = unmutated
        return unmutated, program

    def _record_in_order(
        self, program: Program, unmutated: UnmutatedRun, tests: Sequence[RecordedProperty]
    ) -> None:
        keeper = keep_nothing if program.is_plain else self._keeper
        with keeper("in order", program.launcher, unmutated) as (known, keep):
            answers = self._answers(program, tests, known, keep)
            outcomes = {answer.result.outcome for answer in answers if answer.prop not in known}
            if known and outcomes - {"passed", "skipped"}:
                answers = self._answers(program, tests, {}, keep)  # it may need those left out
        left_by_earlier = 0
        for answer in answers:
            self._adopt(answer, program)
            answer.prop.hidden_hits = left_by_earlier
            if answer.reply.left_state:
                left_by_earlier |= answer.prop.hits
        program.supply.drop_unused()

    def _answers(
        self,
        program: Program,
        tests: Sequence[RecordedProperty],
        known: Known,
        keep: Callable[[Answer], None],
    ) -> list[Answer]:
        def note(answer: Answer) -> None:
            keep(answer)
            self._progress.advance()

        jobs = [(prop, _record_job(prop, program)) for prop in tests if prop not in known]
        if known:
            self._progress.say(f"An earlier run has recorded {len(known):,} of the tests.")
        self._progress.begin("Recording", len(jobs))
        answers = program.run(jobs, lambda: _recording(program), in_order=True, on_answer=note)
        by_test = known | {answer.prop: answer for answer in answers}
        return [by_test[prop] for prop in tests]

    def _record_plainly(self, unmutated: UnmutatedRun, tests: Sequence[RecordedProperty]) -> None:
        """Run the suite as far as the last of these tests, and take pytest's word on them."""
        if not tests:
            return
        asked, program = set(tests), self._plain
        jobs: list[tuple[RecordedProperty, Job]] = [
            (prop, _record_job(prop, program) if prop in asked else Replay(None, shrink=False))
            for prop in unmutated.tests[: (tests[-1].position or 0) + 1]
        ]
        for answer in program.run(jobs, lambda: _recording(program), in_order=True):
            prop, passed = answer.prop, answer.result.outcome == "passed"
            if prop in asked and passed == bool(prop.unusable):
                self._adopt(answer, program)

    def _record_apart(self, failing: Sequence[RecordedProperty]) -> None:
        """A test may fail only because of those before it, or only with some random numbers."""
        program = self.probed
        batches = [[prop] for prop in failing] if program.forks else [failing[::-1]]
        for batch in batches:
            jobs = [(prop, _record_job(prop, program)) for prop in batch]
            for answer in program.run(jobs, lambda: _recording(program)):
                prop = answer.prop
                if answer.result.outcome == "passed":
                    self._adopt(answer, program)
                    prop.handling = Handling(apart=True)
                elif program.forks and self._passes_with_another_seed(prop):
                    prop.unusable = "flaky"

    def _passes_with_another_seed(self, prop: RecordedProperty) -> bool:
        if prop.has_examples or not prop.recorded.uses_random:
            return False
        runs = (
            _recording(self.probed)._replace(shuffle=n + 1) for n in range(_SEEDS_FOR_A_FAILURE)
        )
        answers = (self.probed.run_one(prop, Replay(None, shrink=False), run) for run in runs)
        return any(answer.result.outcome == "passed" for answer in answers)

    def _adopt(self, answer: Answer, program: Program) -> None:
        prop = answer.prop
        adopt_recording(prop, answer, _record_job(prop, program), self._sites)
        prop.exclusive |= bool(answer.shared)
        prop.ends_process = answer.reply.details is None
        if program.is_plain:
            prop.hits, prop.handling = self._sites.all_probes, Handling(plain=True)


def probed_original(launcher: Launcher, unmutated: UnmutatedRun | None) -> Program:
    return Program(Supply(launcher, unmutated, Load("regions", records=True)))


def record_more(
    program: Program, prop: RecordedProperty, effort: int, sites: Sites
) -> RecordedProperty:
    """The same property on other examples, `effort` times as many."""
    more, job = replace(prop, hidden_hits=0), Record(f"{prop.position}-{effort}", effort)
    adopt_recording(more, program.run_one(more, job, _recording(program)), job, sites)
    if program.is_plain:
        more.hits = prop.hits
    return more


def adopt_recording(prop: RecordedProperty, answer: Answer, job: Record, sites: Sites) -> None:
    reply, outcome = answer.reply, answer.result.outcome
    prop.recorded = reply.details if isinstance(reply.details, Recorded) else NOTHING_RECORDED
    prop.recording = job.name if prop.recorded.digest else ""
    prop.usage = reply.usage or Usage()
    prop.hits = reply.hits | sites.probes_of(prop.usage.unprobed)
    prop.constant_hits = sites.probes_in_code(prop.recorded.consulted)
    prop.examples_tell = not prop.usage.unprobed
    prop.unusable, prop.output = _UNUSABLE.get(outcome, "fails"), answer.result.failure
    if outcome == "timeout":
        prop.output = "One step of it went past the time limit."


def _recording(program: Program) -> Run:
    seconds = program.launcher.step_seconds
    return Run(Patience(seconds=seconds, factor=0, blocked_seconds=seconds))


def _record_job(prop: RecordedProperty, program: Program) -> Record:
    return Record(f"{prop.position}{'-plain' * program.is_plain}")


def _collected_or_error(program: Program) -> Collected:
    try:
        return program.collect()
    except NotCollected as error:
        # pytest gives the same status for a conftest.py that does not import.
        misused = error.refused.exit_status == _PYTEST_USAGE_ERROR and "conftest" not in str(error)
        raise (UsageError if misused else UntrustedError)(
            f"pytest could not collect the tests:\n{error}\n"
            "Plain `pytest` must work in this environment, with the project's test dependencies."
        ) from None


def _properties(
    collected: Collected, tests: list[RecordedProperty], globs: tuple[str, ...]
) -> list[RecordedProperty]:
    """The tests that the globs select, and a row for each collector that failed."""
    for glob in globs:
        if not collected.errors and not any(_matches(item, glob) for item in collected.items):
            raise UsageError(
                f"--property {glob!r} matches none of the {len(collected.items)} tests that pytest "
                "collects. It is matched against node ids and test names."
            )
    chosen: dict[str, RecordedProperty] = {}
    for prop in tests:
        if not globs or any(_matches(prop.item, glob) for glob in globs):
            chosen.setdefault(prop.item.id, prop)
    for collector, output in collected.errors.items():
        item = Item(collector, collector.partition("::")[0])
        chosen[collector] = RecordedProperty(item, None, unusable="fails", output=output)
    for index, prop in enumerate(chosen.values()):
        prop.index = index
    return list(chosen.values())


def _matches(item: Item, glob: str) -> bool:
    if item.id == glob:
        return True
    name = item.id.rpartition("::")[2] if "[" not in item.id else item.id.partition("::")[2]
    bare = name.partition("[")[0]
    spellings = (item.id, item.id.partition("::")[2], name, bare, bare.rpartition("::")[2])
    # Brackets are common in ids, so a glob's own stand for themselves.
    return any(fnmatchcase(text, glob.replace("[", "[[]")) for text in spellings)
