"""Puts a trial's findings together as a Matrix. The properties' verdicts are yet to come."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from mutator.analysis.verdicts import status_of
from mutator.matrix import Cell, Matrix, Mutant, Property
from mutator.mutation import Mutation
from mutator.rewrite.diff import unified_diff

from .cache.cells import Judgement
from .plan import Plan
from .properties import RecordedProperty
from .started import StartedTrial

_MOST_NOTED = 3


def assemble(
    trial: StartedTrial, mutations: Sequence[Mutation], judged: Mapping[str, Judgement]
) -> Matrix:
    unmutated = trial.unmutated
    usable = {prop.index: prop for prop in unmutated.usable}
    mutants: list[Mutant] = []
    cells: list[Cell] = []
    drawings: dict[str, str] = {}
    for mutation in mutations:
        mutant, judgement = _mutant(trial.plan, mutation), judged.get(mutation.id)
        if judgement and judgement.broke_import is not None:
            mutant = replace(mutant, status="broke_import", note=judgement.broke_import)
        elif judgement:
            site = trial.sites.site(mutation)
            passed = [n for n in sorted(judgement.passed) if n in usable]
            reached = [n for n in passed if unmutated.reaches(usable[n], site)]
            own = [cell for index, cell in sorted(judgement.cells.items()) if index in usable]
            at_import = bool(site.reach & unmutated.collected.hits)
            mutant = replace(
                mutant,
                passed=tuple(reached),
                at_import=at_import,
                run_by=tuple(n for n in usable if site.reach & usable[n].hits) if at_import else (),
                caught_by=tuple(judgement.caught_by),
                note=_note(judgement),
            )
            mutant = replace(
                mutant, status=status_of(mutant, {cell.outcome for cell in own}, bool(reached))
            )
            cells += own
            drawings |= judgement.drawings
        mutants.append(mutant)
    pictures = (cell.picture.original + cell.picture.mutant for cell in cells if cell.picture)
    return replace(
        unjudged(trial.plan, []),
        complete=all(mutation.id in judged for mutation in mutations),
        properties=tuple(map(_property, unmutated.properties)),
        mutants=tuple(mutants),
        cells=tuple(cells),
        drawings={
            frame.drawing: drawings[frame.drawing] for frames in pictures for frame in frames
        },
    )


def _note(judgement: Judgement) -> str:
    """What the cells cannot say."""
    caught_by = list(judgement.caught_by.items())[:_MOST_NOTED]
    lines = [f"Caught by {name}, which has no row in the matrix: {how}" for name, how in caught_by]
    if judgement.stopped:
        lines.append(f"Mutator kept it from changing {', '.join(judgement.stopped)}.")
    return "\n".join(lines)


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
        drawn_from=mutation.drawn_from,
    )


def _property(prop: RecordedProperty) -> Property:
    item, recorded = prop.item, prop.recorded
    return Property(
        id=item.id,
        kind=recorded.kind,
        file=item.file,
        line=item.line,
        source=item.source,
        weak=item.weak,
        examples=recorded.examples,
        discards=recorded.discards,
        exhaustive=recorded.exhaustive,
        seconds=round(recorded.seconds, 4),
        statistics=recorded.statistics,
        unusable=prop.unusable,
        output=prop.output if prop.unusable else "",
    )
