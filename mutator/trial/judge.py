"""Tries one mutant: runs the properties that reach it, and gathers evidence for each catch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from mutator.matrix import CATCHES
from mutator.mutation import Mutation
from mutator.wire.messages import Job, Patience, Replay, Result, Run

from .processes.bench import Bench
from .processes.stage import LONG, USUAL, Answer, Stage
from .properties import Baseline, Subject
from .sites import Site

# Once a mutant is known to hang, its other properties share this much waiting between them.
_SECONDS_FOR_FURTHER_HANGS = 4


def runs_at_import(site: Site, baseline: Baseline) -> bool:
    return not site.influence.isdisjoint(baseline.collected.hits)


def reaches(subject: Subject, site: Site, baseline: Baseline) -> bool:
    return not (
        site.reach.isdisjoint(subject.hits) and site.reach.isdisjoint(baseline.collected.hits)
    )


def contenders(site: Site, baseline: Baseline, *, everyone: bool) -> list[Subject]:
    """The properties that the mutant could make any difference to."""
    if everyone or runs_at_import(site, baseline):
        return baseline.usable
    return [subject for subject in baseline.usable if not site.influence.isdisjoint(subject.hits)]


@dataclass
class Tried:
    results: dict[int, Result] = field(default_factory=dict)  # by the property's index
    import_hits: frozenset[int] = frozenset()  # the units that a fresh collection entered


def replay_for(bench: Bench, site: Site) -> Replay:
    plan = bench.plan
    whole = plan.reference or runs_at_import(site, bench.baseline)
    return Replay(
        None if whole else site.influence, shrink=not plan.first_kill, shortcuts=not plan.reference
    )


def try_mutant(
    bench: Bench, mutation: Mutation, site: Site, subjects: list[Subject], job: Replay
) -> Tried:
    """It raises BrokeImport."""
    plan = bench.plan
    settings = Run(
        USUAL, first_kill=plan.first_kill, draw=bench.draws_pictures, direct=not plan.reference
    )

    def work(stage: Stage) -> Tried:
        hearing = _Hearing(stage, job, settings, _patience_once_hung(bench))
        results = hearing.hear(likeliest_first(subjects, mutation) if plan.first_kill else subjects)
        return Tried(results, stage.host.collected.hits)

    return bench.with_mutant(mutation, site, work)


def _patience_once_hung(bench: Bench) -> Patience:
    share = _SECONDS_FOR_FURTHER_HANGS / len(bench.baseline.usable)
    seconds = min(LONG.seconds, max(share, USUAL.seconds if bench.plan.reference else 0.015))
    return Patience(seconds, USUAL.factor, blocked_seconds=0.5 + 2 * seconds)


def likeliest_first(subjects: Sequence[Subject], mutation: Mutation) -> list[Subject]:
    """Tests named after the function, then one case of each test before a second of any."""
    name = mutation.function.rpartition(".")[2].strip("_").lower()
    seen: dict[str, int] = {}

    def rank(subject: Subject) -> tuple[int, bool, bool]:
        function = subject.item.id.partition("[")[0]
        seen[function] = seen.get(function, 0) + 1
        many_examples = subject.recorded.kind != "example"
        return seen[function].bit_length(), name not in function.lower(), many_examples

    return sorted(subjects, key=rank)


class _Hearing:
    def __init__(self, stage: Stage, job: Replay, settings: Run, once_hung: Patience) -> None:
        self._stage, self._job, self._settings = stage, job, settings
        self._once_hung = once_hung
        self._hangs = False
        self._whole: set[int] = set()  # the properties that must run all their examples

    def hear(self, subjects: list[Subject]) -> dict[int, Result]:
        answers = list(self._run(subjects, alone=False))
        doubted = [answer for answer in self._to_confirm(answers) if not self._repeats(answer)]
        # A wide fixture is torn down once, so its failure fell on one property only.
        shared_teardown = len(answers) > 1 and any(o.result.in_teardown for o in answers)
        if doubted or shared_teardown:
            answers = [self._steady(answer) for answer in self._run(subjects, alone=True)]
        results = {answer.subject.index: answer.result for answer in answers}
        for subject, result, alone in doubted:
            subject.suspect = True
            if alone and subject.index in results:
                results[subject.index] = _flaky(result)
        return results

    def _run(self, subjects: list[Subject], *, alone: bool) -> Iterator[Answer]:
        jobs: list[tuple[Subject, Job]] = [(subject, self._job) for subject in subjects]
        for answer in self._stage.run(jobs, lambda: self._settings, alone=alone):
            subject, result, was_alone = answer
            if result.ending == "timeout" and not (self._hangs or result.proven):
                result = self._alone(subject, self._job)
                self._hangs = result.ending == "timeout"
                patience = self._once_hung if self._hangs else LONG
                self._settings = self._settings._replace(patience=patience)
                answer = Answer(subject, result, True)
            elif result.died and result.ending == "crashed" and not was_alone:
                answer = Answer(subject, self._alone(subject, self._job), True)
            elif result.left_out_too_much and result.ending == "passed":
                self._whole.add(subject.index)
                answer = Answer(subject, self._alone(subject, self._job), True)
            yield answer
            if self._settings.first_kill and answer.result.ending in CATCHES:
                return

    def _to_confirm(self, answers: list[Answer]) -> list[Answer]:
        """The kills that the mutant's status or a property's verdict would rest on."""
        kills = [answer for answer in answers if answer.result.ending in ("killed", "crashed")]
        safe = len(kills) > 1 and any(answer.alone for answer in kills)
        return [
            answer
            for number, answer in enumerate(kills)
            if (number == 0 and not safe)
            or answer.result.in_doubt
            or (answer.result.ending == "killed" and not answer.subject.confirmed)
        ]

    def _repeats(self, answer: Answer) -> bool:
        again = self._alone(answer.subject, self._job._replace(shrink=False, odds=False))
        repeats = again.ending == answer.result.ending
        answer.subject.confirmed |= repeats and again.ending == "killed"
        return repeats

    def _steady(self, answer: Answer) -> Answer:
        if answer.result.ending in ("killed", "crashed") and not self._repeats(answer):
            answer.subject.suspect = True
            return answer._replace(result=_flaky(answer.result))
        return answer

    def _alone(self, subject: Subject, job: Replay) -> Result:
        if subject.index in self._whole:
            job = job._replace(site=None)
        draw = self._settings.draw and job.shrink
        settings = self._settings._replace(patience=LONG, draw=draw, direct=False)
        return self._stage.run_one(subject, job, settings)


def _flaky(result: Result) -> Result:
    return Result("flaky", f"It failed once and not again: {result.failure}", result.location)
