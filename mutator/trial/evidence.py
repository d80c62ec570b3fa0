"""Turns results into cells, trying each new counterexample on the original program first."""

import json
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from mutator.digests import digest
from mutator.matrix import Cell, Frame, Odds, Picture
from mutator.wire.messages import Counterexample, Draws, Frames, Job, Repeat, Result, Run

from .processes.bench import Bench
from .processes.stage import LONG
from .properties import Subject


class Gathered(NamedTuple):
    cells: dict[int, Cell]  # for all the results that are not passes
    drawings: dict[str, str]
    hits: dict[int, frozenset[int]]  # the units that the original entered on the counterexample


class Evidence:
    """Shared by the workers, since many mutants shrink to the same example."""

    def __init__(self) -> None:
        self._on_original: dict[tuple[str, int, Draws | int], Result] = {}

    def gather(
        self, bench: Bench, mutant: str, tried: Iterable[Subject], results: Mapping[int, Result]
    ) -> Gathered:
        subjects = {subject.index: subject for subject in tried}
        draw = bench.draws_pictures
        jobs: list[tuple[Subject, Job]] = [
            (subjects[index], Repeat(example.search, example.draws))
            for index, result in results.items()
            if (example := result.counterexample)
            and _needs_original(result, example, draw)
            and (subjects[index].recording, example.search, example.draws) not in self._on_original
        ]
        settings = Run(LONG, draw=draw, direct=not bench.plan.reference)
        for (_, job), answer in zip(jobs, bench.original.run(jobs, lambda: settings), strict=True):
            assert isinstance(job, Repeat)
            self._on_original[answer.subject.recording, job.search, job.draws] = answer.result
        gathered = Gathered({}, {}, {})
        for index, result in results.items():
            if result.ending != "passed":
                gathered.cells[index] = self._cell(subjects[index], mutant, result, gathered)
        return gathered

    def _cell(self, subject: Subject, mutant: str, result: Result, gathered: Gathered) -> Cell:
        assert result.ending != "passed"
        example = result.counterexample or Counterexample(-1, (), {})
        original = self._on_original.get((subject.recording, example.search, example.draws))
        real_bug = picture = None
        if original:
            seen, gathered.hits[subject.index] = original.counterexample, original.hits
            if original.ending != "passed" and example.original is not None:
                real_bug = example.arguments
                example = Counterexample(example.search, example.original_draws, example.original)
            elif seen and not example.arguments:
                example = example._replace(arguments=seen.arguments, draws=seen.draws)
            elif seen and example.frames + seen.frames:
                picture = Picture(*(_frames(e.frames, gathered.drawings) for e in (seen, example)))
        return Cell(
            property=subject.item.id,
            mutant=mutant,
            outcome=result.ending,
            counterexample=example.arguments,
            original=example.original,
            shrinks=example.shrinks,
            stopped_early=example.stopped_early,
            failure=result.failure,
            location="{}:{}".format(*result.location) if result.location else "",
            real_bug=real_bug,
            draws=_written(example),
            picture=picture,
            odds=result.odds and Odds(*result.odds),
        )


def _frames(frames: Frames, drawings: dict[str, str]) -> tuple[Frame, ...]:
    drawings.update((digest(text)[:12], text) for _, text in frames)
    return tuple(Frame(caption, digest(text)[:12]) for caption, text in frames)


def _needs_original(result: Result, example: Counterexample, draw: bool) -> bool:
    """A recorded example has passed there already, unless only its place is known."""
    unwritten = result.ending == "timeout" or result.died
    return example.search >= 0 and (example.original is not None or unwritten or draw)


def _written(example: Counterexample) -> str:
    if example.search < 0:
        return ""
    return json.dumps([example.search, example.draws], separators=(",", ":"))


def repeat_of(cell: Cell) -> Repeat | None:
    """The job that runs a cell's counterexample again."""
    if not cell.draws:
        return None
    search, draws = json.loads(cell.draws)
    return Repeat(search, tuple(draws) if isinstance(draws, list) else draws)
