"""Sees the values that some properties make the sources produce, and tries wrong ones instead."""

import dataclasses
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from mutator.groups import grouped, in_turn
from mutator.mutation import Mutation
from mutator.rewrite.cst.tree import Tree
from mutator.rewrite.sabotage import Point, production_points
from mutator.rewrite.source import SourceError
from mutator.trial import StartedTrial
from mutator.trial.attempt import Attempt
from mutator.trial.processes.batches import BrokeImport, Program
from mutator.trial.processes.replies import LONG, SHORT
from mutator.trial.programs import Programs
from mutator.trial.properties import RecordedProperty
from mutator.wire.messages import Patience, Replay, Result, Run, Watch
from mutator.wire.watching import (
    PRODUCED,
    VALUE,
    Observe,
    Observed,
    Sabotage,
    Sabotaged,
    Sabotaging,
)

Function = tuple[str, str]  # a file, and a name in it

_WATCHED = Run(Patience(seconds=30, factor=100, blocked_seconds=LONG.blocked_seconds))


class Proposed(NamedTuple):
    point: int
    sabotage: Sabotage


class Sabotages:
    def __init__(
        self,
        trial: StartedTrial,
        tree: Callable[[str], Tree],
        properties: Sequence[RecordedProperty],
    ) -> None:
        self._trial, self._programs = trial, dict[Programs, Program]()
        self._points = self._reached_points(tree, properties)
        self.observed: dict[RecordedProperty, Observed] = {}
        workers = len(trial.workers.workers)
        parts = (properties[start::workers] for start in range(workers))
        trial.workers.share(self._observe, filter(None, parts))
        seen = (self.observed[prop].sabotages for prop in properties if prop in self.observed)
        proposed = (Proposed(n, s) for each in seen for n in sorted(each) for s in each[n])
        by_point = grouped((each.point, each) for each in dict.fromkeys(proposed))
        places = {number: self._points[number].statement for number in sorted(by_point)}
        points = grouped(((p.tree.source.path, p.function), by_point[n]) for n, p in places.items())
        self.by_function = {function: list(in_turn(each)) for function, each in points.items()}

    def results(
        self,
        programs: Programs,
        proposed: Sequence[Proposed],
        properties: Sequence[RecordedProperty],
        examples: int,
    ) -> list[tuple[RecordedProperty, Proposed, Result]]:
        """How each ends on that many examples, or on all for 0. Nothing is confirmed."""
        trial, jobs, asked = self._trial, [], {}
        for each in proposed:
            mutation = _watching([self._points[each.point]])
            attempt, site = Attempt(programs, trial.evidence, mutation), trial.sites.site(mutation)
            for prop in (prop for prop in properties if prop.hits & site.reach):
                replay = attempt.job_for(prop)._replace(shrink=False, most=examples)
                again = dataclasses.replace(prop)  # since a program runs each property once
                jobs.append((again, Watch(replay, Sabotaging(*each))))
                asked[again] = prop, each
        return [
            (*asked[answer.prop], answer.result)
            for answer in self._program(programs).run(jobs, lambda: Run(SHORT, direct=True))
            if isinstance(answer.reply.details, Sabotaged) and answer.reply.details.values
        ]

    def mutation(self, proposed: Proposed) -> Mutation:
        code, is_statement = proposed.sabotage
        return self._points[proposed.point].sabotaged(code, VALUE, is_statement=is_statement)

    def close(self) -> None:
        for program in self._programs.values():
            program.close()

    def _program(self, programs: Programs) -> Program:
        if programs not in self._programs:
            watching = _watching(self._points) if self._points else None
            self._programs[programs] = programs.collected_anew(watching)
            self._programs[programs].goes_on_after_stops = True
        return self._programs[programs]

    def _reached_points(
        self, tree: Callable[[str], Tree], properties: Sequence[RecordedProperty]
    ) -> list[Point]:
        sites, reached, points = self._trial.sites, 0, []
        for prop in properties:
            reached |= prop.hits
        for name, file in sites.files.items():
            with suppress(SourceError):
                points += production_points(tree(name)) if file.probes & reached else []
        return [point for point in points if sites.site(_watching([point])).reach & reached]

    def _observe(self, programs: Programs, properties: Sequence[RecordedProperty]) -> None:
        jobs = [(prop, Watch(Replay(None, shrink=False), Observe())) for prop in properties]
        with suppress(BrokeImport):
            for answer in self._program(programs).run(jobs, lambda: _WATCHED):
                if isinstance(seen := answer.reply.details, Observed):
                    is_whole = answer.result.outcome == "passed"
                    self.observed[answer.prop] = (
                        seen if is_whole else Observed(seen.sabotages, "", ())
                    )


def _watching(points: list[Point]) -> Mutation:
    edits = (point.through(PRODUCED, number) for number, point in enumerate(points))
    return Mutation("", "", "", "", tuple(edits))
