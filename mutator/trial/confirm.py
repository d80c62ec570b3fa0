"""Runs properties on one mutant, and makes sure that each catch is the mutant's and the cell's own.

A catch stands if it repeats without the tests that ran before it, and the original passes there.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from mutator.matrix import CATCHES
from mutator.wire.messages import (
    Checked,
    Counterexample,
    Draws,
    Job,
    Load,
    Patience,
    Repeat,
    Replay,
    Result,
    Run,
    Swap,
)

from .hangs import NOT_WAITED_FOR, Hangs, is_firm
from .processes.batches import Answer, Jobs, Program, WriteStopped
from .processes.replies import BRIEF, LONG, SHORT, CannotSwap
from .properties import RecordedProperty

_KILLS = ("killed", "crashed")
_SET_UPS_WHILE_RECENT = 30
_MOST_SLOW_TESTS, _TESTS_AFTER_A_SLOW_ONE = 6, 30  # in a hurried search for a first kill

# A property, how the original was loaded, and an example.
_OnOriginal = tuple[RecordedProperty, Load, int, Draws | int]


class FailsOnOriginal(Exception):
    """A property that seemed to catch a mutant has failed in the same way without it."""

    def __init__(self, prop: RecordedProperty, result: Result) -> None:
        super().__init__(prop.item.id)
        self.prop, self.result = prop, result


class TooSlow(Exception):
    """A hurried run has met a slow test, and no kill."""


@dataclass
class Evidence:
    """What the workers have found so far, which spares them from finding it again."""

    # The properties with a kill that has repeated. That is what their verdict rests on.
    confirmed: set[RecordedProperty] = field(default_factory=set)
    # Many mutants shrink to the same example.
    on_original: dict[_OnOriginal, Answer] = field(default_factory=dict)
    last_passed: dict[RecordedProperty, float] = field(default_factory=dict)  # on the original
    # Whether the original can collect these files of tests without the others.
    collects: dict[frozenset[str], bool] = field(default_factory=dict)
    # The searches for a first kill among few tests: how many found one, and the time of them all.
    kills_among_few: int = 0
    seconds_among_few: float = 0.0
    collection_seconds: float = float("inf")  # what the latest mutant took to collect every test


@dataclass
class Findings:
    """What some properties did on one mutant."""

    results: dict[RecordedProperty, Result] = field(default_factory=dict)
    # The same counterexample on the original.
    originals: dict[RecordedProperty, Result] = field(default_factory=dict)
    real_bugs: dict[RecordedProperty, dict[str, str]] = field(default_factory=dict)
    odds: dict[RecordedProperty, tuple[int, int]] = field(default_factory=dict)
    entered: dict[RecordedProperty, int] = field(default_factory=dict)  # top-level functions
    left_state: bool = False  # a test may have changed something that a later one can see
    # Catches that did not repeat alone.
    unrepeated: dict[RecordedProperty, Result] = field(default_factory=dict)
    depends_on_others: bool = False  # a result may rest on other tests than its own
    depends_on_test_files: bool = False  # or on any line of theirs, since it broke collection
    depends_on_all: bool = False  # or on code that no probe has seen

    @property
    def is_caught(self) -> bool:
        return any(result.outcome in CATCHES for result in self.results.values())


class Confirmer:
    def __init__(
        self,
        mutant: Program,
        original: Program,
        job_for: Callable[[RecordedProperty], Replay],
        settings: Run,
        evidence: Evidence,
        findings: Findings,
        *,
        waits_for_all: bool,
    ) -> None:
        self.cleared: set[RecordedProperty] = set()  # examined since they failed on the original
        self._mutant, self._original = mutant, original
        self._job_for, self._settings = job_for, settings
        self._evidence, self._findings = evidence, findings
        self._whole: set[RecordedProperty] = set()  # these must run all their examples
        unmutated = original.supply.unmutated
        self._slow_set_up = (
            unmutated.fixture_seconds if unmutated and unmutated.has_slow_fixtures else 0
        )
        self._hangs = Hangs(self._wait_alone, self._passes_alone, waits_for_all=waits_for_all)

    def run(self, properties: Sequence[RecordedProperty], *, in_order: bool, hurries: bool) -> None:
        """Add their results to the findings. It raises FailsOnOriginal and TooSlow."""
        ran = self._hurried(properties) if hurries else self._first_run(properties, in_order)
        answers = {answer.prop: answer for answer in ran}
        first_kill, findings = self._settings.first_kill, self._findings
        findings.depends_on_others |= self._hangs.settle(answers, first_kill=first_kill)
        findings.unrepeated |= self._hangs.only_after_others
        kills = [a for a in answers.values() if a.result.outcome in _KILLS and _is_unproven(a)]
        doubted = self._doubted(kills, proven=any(map(_is_verified, answers.values())))
        if not self._repeat([answer for answer in doubted if not self._has_repeated(answer)]):
            doubted = kills
            answers |= {answer.prop: self._twice_alone(answer) for answer in kills}
        for answer in answers.values():
            self._note(answer)
        catches = [a for a in answers.values() if a.result.outcome in CATCHES and _is_unproven(a)]
        self._try_on_original(catches[::-1], {answer.prop for answer in doubted})

    def _hurried(self, properties: Sequence[RecordedProperty]) -> list[Answer]:
        """Where one test hangs another often fails, and that is seen much sooner."""
        self._hangs.patience, answers = SHORT, list[Answer]()
        for slow in range(_MOST_SLOW_TESTS):
            ran = list(self._first_run(properties, in_order=False, ends_at_slow=True))
            answers += [answer for answer in ran if answer.result != NOT_WAITED_FOR]
            is_slow = any(answer.result == NOT_WAITED_FOR for answer in ran)
            if any(map(is_firm, answers)) or not (slow or is_slow):
                return answers
            done = {answer.prop for answer in ran}
            properties = [prop for prop in properties if prop not in done][:_TESTS_AFTER_A_SLOW_ONE]
            self._hangs.patience = BRIEF
        raise TooSlow

    def _first_run(
        self, properties: Sequence[RecordedProperty], in_order: bool, ends_at_slow: bool = False
    ) -> Iterator[Answer]:
        jobs = [(prop, self._job(prop)) for prop in properties]

        def settings() -> Run:
            # Any hang ends the use of a shared process, so there it need not be waited out.
            shared = BRIEF if self._mutant.forks else SHORT
            patience = shared if self._mutant.shares_process else self._hangs.patience
            return self._settings._replace(patience=patience)

        for answer in self._mutant.run(jobs, settings, in_order=in_order):
            details = answer.reply.details if isinstance(answer.reply.details, Checked) else None
            if answer.result.outcome == "timeout" and answer.collected:
                answer = (
                    answer if details and details.endless else self._hangs.meet(answer, len(jobs))
                )
            elif details and details.left_out_too_much and answer.result.outcome == "passed":
                self._whole.add(answer.prop)
                answer = self._alone(answer.prop)
            yield (answer := self._unless_stopped(answer))
            if self._settings.first_kill and is_firm(answer):
                return
            if ends_at_slow and answer.result == NOT_WAITED_FOR:
                return

    def _wait_alone(self, prop: RecordedProperty, patience: Patience) -> Answer:
        return self._unless_stopped(self._alone(prop, patience=patience))

    def _passes_alone(self, prop: RecordedProperty, patience: Patience) -> Answer | None:
        settings = Run(patience, first_kill=True, reusable=True, direct=self._settings.direct)
        job = self._job(prop)._replace(shrink=False, odds=0)
        if not self._hangs.waits_for_all and self._fails_with_skipped_waits(prop, job, settings):
            return None
        answer = self._unless_stopped(self._mutant.run_one(prop, job, settings))
        return None if answer.result.outcome in CATCHES else answer

    def _fails_with_skipped_waits(self, prop: RecordedProperty, job: Job, settings: Run) -> bool:
        """The original must pass in the same way, or the skipping itself may be the cause."""
        patience, fixture_seconds = settings.patience, self._mutant.supply.fixture_seconds
        if self._slow_set_up:
            return False
        skipping = settings._replace(
            patience=patience._replace(blocked_seconds=SHORT.blocked_seconds),
            skipped_seconds=patience.wait(prop.recorded.wall) + fixture_seconds,
            reusable=False,
        )
        reply = self._mutant.run_one(prop, job, skipping).reply
        if reply.stopped or not (
            isinstance(reply.details, Checked) and reply.details.fails_after_skips
        ):
            return False
        return self._original.run_one(prop, job, skipping).result.outcome == "passed"

    def _unless_stopped(self, answer: Answer) -> Answer:
        if answer.reply.stopped and answer.result.outcome in CATCHES:
            paths = ", ".join(sorted(self._mutant.stopped))
            return answer.with_result(Result("skipped", f"Mutator kept it from changing {paths}"))
        return answer

    def _doubted(self, kills: list[Answer], *, proven: bool) -> list[Answer]:
        """Those that may not be their cell's own, and those that a status or verdict rests on."""
        return [
            answer
            for number, answer in enumerate(kills)
            if (number == 0 and not proven)
            or self._mutant.swap  # then the original has just failed too, or it could not be tried
            or answer.reply.found_state
            or not isinstance(answer.reply.details, Checked)
            or answer.reply.details.in_doubt
            or (answer.result.outcome == "killed" and answer.prop not in self._evidence.confirmed)
        ]

    def _has_repeated(self, answer: Answer) -> bool:
        """Whether it failed twice, alone in its process, and left nothing there."""
        reply = answer.reply
        is_clean = answer.alone and not (reply.left_state or self._mutant.swap)
        return is_clean and isinstance(reply.details, Checked) and reply.details.repeated

    def _repeat(self, doubted: list[Answer]) -> bool:
        """Whether they all fail again in reverse order, so that no earlier test is the cause."""
        before = {answer.prop: answer.result.outcome for answer in reversed(doubted)}
        jobs = [(prop, self._job(prop)._replace(shrink=False, odds=0)) for prop in before]
        answers = self._mutant.run(jobs, lambda: Run(LONG))
        if not all(answer.result.outcome == before[answer.prop] for answer in answers):
            return False
        self._evidence.confirmed.update(prop for prop in before if before[prop] == "killed")
        return True

    def _twice_alone(self, answer: Answer) -> Answer:
        first = self._alone(answer.prop)
        if first.result.outcome in CATCHES:
            again = self._alone(answer.prop, shrink=False)
            return first if again.result.outcome == first.result.outcome else self._flaky(first)
        self._findings.unrepeated[answer.prop] = answer.result
        # A process that died once may have been killed from outside.
        return self._flaky(answer) if answer.alone and answer.reply.details else first

    def _flaky(self, answer: Answer) -> Answer:
        result = answer.result
        if (unmutated := self._mutant.supply.unmutated) and not answer.prop.unusable:
            unmutated.doubted[answer.prop] = result
        failure = f"It failed once and not again: {result.failure}"
        return answer.with_result(Result("flaky", failure, result.location))

    def _note(self, answer: Answer) -> None:
        findings, prop, reply = self._findings, answer.prop, answer.reply
        findings.results[prop], findings.entered[prop] = reply.result, reply.hits
        findings.depends_on_others |= reply.found_state
        findings.depends_on_test_files |= not answer.collected
        findings.left_state |= reply.left_state
        if isinstance(reply.details, Checked):
            if reply.details.original:
                findings.originals[prop] = reply.details.original
            if reply.details.odds:
                findings.odds[prop] = reply.details.odds

    def _try_on_original(self, catches: list[Answer], doubted: set[RecordedProperty]) -> None:
        """A shrunk example is new to the original. Any other may fail there by now, or alone."""
        known, jobs = self._evidence.on_original, list[tuple[RecordedProperty, Job]]()
        wanted = []
        for answer in catches:
            prop, example = answer.prop, _replayable(answer.result.counterexample)
            is_doubted = prop in doubted or answer.result.outcome == "timeout"
            if is_doubted or (example and (example.original is not None or self._settings.draw)):
                wanted.append(answer)
                if self._key(answer) not in known or (is_doubted and self._is_outdated(prop)):
                    jobs.append((prop, self._job_on_original(prop, example)))
        settings = Run(LONG, draw=self._settings.draw)
        may_share = not self._slow_set_up and not any(answer.reply.left_state for answer in wanted)
        tried = {a.prop: a for a in self._run_original(jobs, settings, may_share=may_share)}
        for answer in wanted:
            original = tried.get(answer.prop) or known[self._key(answer)]
            if _fails(original) and not original.alone:
                job = self._job_on_original(answer.prop, _replayable(answer.result.counterexample))
                original = self._original.run_one(answer.prop, job, settings)
            self._findings.entered[answer.prop] |= original.reply.hits
            if _fails(original):
                self._fails_on_original(answer, original.result)
            else:
                known[self._key(answer)] = original
                self._findings.originals[answer.prop] = original.result
                if answer.prop in tried:
                    self._evidence.last_passed[answer.prop] = time.monotonic()

    def _is_outdated(self, prop: RecordedProperty) -> bool:
        """Whether to ask the original again, whose waiting process and servers grow old.

        Where that takes a slow set-up, a recent pass does for a mutant with a new process.
        """
        age = time.monotonic() - self._evidence.last_passed.get(prop, 0)
        is_recent = not self._mutant.swap and age < _SET_UPS_WHILE_RECENT * self._slow_set_up
        return self._original.forks and not is_recent

    def _run_original(self, jobs: Jobs, settings: Run, *, may_share: bool) -> list[Answer]:
        """A pass in a fork that mutants have used is as good as any."""
        if may_share and self._original.forks:
            shared = self._original.swapped(Swap((), ()), {}, shares_process=True)
            with suppress(CannotSwap, WriteStopped):
                return list(
                    shared.run(jobs, lambda: settings._replace(first_kill=True, reusable=True))
                )
        return list(self._original.run(jobs, lambda: settings))

    def _fails_on_original(self, answer: Answer, original: Result) -> None:
        prop, result, findings = answer.prop, answer.result, self._findings
        example = _replayable(result.counterexample)
        if example and example.original is not None:
            unshrunk = Counterexample(example.search, example.original_draws, example.original)
            job = self._job_on_original(prop, unshrunk)
            if not _fails(self._original.run_one(prop, job, Run(LONG))):
                findings.real_bugs[prop] = example.arguments
                findings.results[prop] = result._replace(counterexample=unshrunk)
                return
        if not prop.unusable and not (prop in self.cleared and self._original.is_plain):
            raise FailsOnOriginal(prop, original)
        if example and example.is_new and not prop.unusable:  # so plain pytest calls it a catch
            findings.real_bugs[prop] = example.arguments
            return
        failure = f"It also failed without the mutant: {original.failure}"
        findings.results[prop] = Result("flaky", failure, original.location)

    def _key(self, answer: Answer) -> _OnOriginal:
        example = _replayable(answer.result.counterexample) or Counterexample(-1, (), {})
        load = self._original.supply.load._replace(names=frozenset())  # only imports have effects
        return answer.prop, load, example.search, example.draws

    def _job(self, prop: RecordedProperty) -> Replay:
        job = self._job_for(prop)
        return job._replace(site=None) if prop in self._whole else job

    def _job_on_original(self, prop: RecordedProperty, example: Counterexample | None) -> Job:
        if example:
            return Repeat(example.search, example.draws)
        return self._job(prop)._replace(shrink=False, odds=0)

    def _alone(
        self, prop: RecordedProperty, *, shrink: bool = True, patience: Patience = LONG
    ) -> Answer:
        job = self._job(prop) if shrink else self._job(prop)._replace(shrink=False, odds=0)
        settings = Run(patience, verify=self._settings.verify, draw=self._settings.draw and shrink)
        return self._mutant.run_one(prop, job, settings)


def _is_verified(answer: Answer) -> bool:
    """Whether its process has seen it fail twice, and pass in between with the original."""
    details = answer.reply.details
    return (
        isinstance(details, Checked) and details.original is not None and not answer.reply.suspects
    )


def _is_unproven(answer: Answer) -> bool:
    return answer.collected and not _is_verified(answer)


def _fails(answer: Answer) -> bool:
    return answer.result.outcome not in ("passed", "skipped")


def _replayable(example: Counterexample | None) -> Counterexample | None:
    return example if example and example.search >= 0 else None
