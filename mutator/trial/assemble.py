"""Puts a trial's findings together as a Matrix, whose statuses and verdicts are yet to come."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from mutator.matrix import Cell, Matrix, Mutant, Property
from mutator.mutation import Mutation
from mutator.rewrite.diff import unified_diff

from .cache.cells import Judgement
from .judge import reaches
from .plan import Plan
from .properties import Subject
from .trial import Trial


def assemble(
    trial: Trial, mutations: Sequence[Mutation], judged: Mapping[str, Judgement]
) -> Matrix:
    baseline = trial.baseline
    usable = {subject.index: subject for subject in baseline.usable}
    mutants: list[Mutant] = []
    cells: list[Cell] = []
    drawings: dict[str, str] = {}
    for mutation in mutations:
        mutant, judgement = _mutant(trial.plan, mutation), judged.get(mutation.id)
        if judgement and judgement.broke_import is not None:
            mutant = replace(mutant, status="broke_import", note=judgement.broke_import)
        elif judgement:
            site = trial.layout.site(mutation)
            passed = (
                n for n in judgement.passed if n in usable and reaches(usable[n], site, baseline)
            )
            mutant = replace(mutant, status="survived", passed=tuple(sorted(passed)))
            cells += [cell for index, cell in sorted(judgement.cells.items()) if index in usable]
            drawings |= judgement.drawings
        mutants.append(mutant)
    pictures = (cell.picture.original + cell.picture.mutant for cell in cells if cell.picture)
    return replace(
        unjudged(trial.plan, []),
        complete=all(mutation.id in judged for mutation in mutations),
        properties=tuple(map(_property, baseline.subjects)),
        mutants=tuple(mutants),
        cells=tuple(cells),
        drawings={
            frame.drawing: drawings[frame.drawing] for frames in pictures for frame in frames
        },
    )


def unjudged(plan: Plan, mutations: Sequence[Mutation]) -> Matrix:
    return Matrix(
        seed=plan.seed,
        first_kill=plan.first_kill,
        complete=False,
        properties=(),
        mutants=tuple(_mutant(plan, mutation) for mutation in mutations),
        cells=(),
        sources={name: source.text for name, source in plan.sources.items()},
        request=plan.request,
    )


def _mutant(plan: Plan, mutation: Mutation) -> Mutant:
    edit = mutation.edits[0]
    source = plan.sources[edit.file]
    start, end = source.position(edit.start), source.position(edit.end)
    return Mutant(
        id=mutation.id,
        file=edit.file,
        line=start.line,
        column=start.column,
        end_line=end.line,
        end_column=end.column,
        replacement=edit.text,
        function=mutation.function,
        diff=unified_diff(plan.sources, mutation),
        operator=mutation.operator,
        about=mutation.about,
    )


def _property(subject: Subject) -> Property:
    item, recorded = subject.item, subject.recorded
    return Property(
        id=item.id,
        kind=recorded.kind,
        file=item.file,
        line=item.line,
        source=item.source,
        weak=item.weak,
        examples=recorded.examples,
        discards=recorded.discards,
        seconds=round(recorded.seconds, 4),
        statistics=recorded.statistics,
        unusable=subject.unusable,
        output=subject.output if subject.unusable else "",
    )
