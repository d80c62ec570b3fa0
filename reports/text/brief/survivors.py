"""The generated survivors in brief: where they are, and the first of them grouped by line."""

from rich.cells import cell_len

from mutator.analysis.tallies import files_by_survivors, functions_by_survivors
from mutator.matrix import Mutant

from ... import wording
from ...escaping import clip, excerpt
from ...phrases import elide, elide_apart
from ...summary import Overview
from ...values import compact_arguments, where_they_differ
from ..page import Page

_MOST_ON_A_LINE = 3


class Survivors:
    def __init__(self, view: Overview) -> None:
        self._view = view
        generated = [mutant for mutant in view.matrix.mutants if not mutant.named]
        self._functions = [each for each in functions_by_survivors(generated) if each.survivors]
        self._files = [each for each in files_by_survivors(generated) if each.survivors]
        lines: dict[str, list[Mutant]] = {}
        alive = [mutant for tally in self._functions for mutant in tally.survivors]
        # Those that may be equivalent come last, since no test may be able to kill them.
        for mutant in sorted(alive, key=lambda mutant: mutant.why == "no_difference"):
            lines.setdefault(wording.place(mutant), []).append(mutant)
        self._lines, self._count = list(lines.values()), len(alive)
        self.first = self._lines[0][0] if alive else None

    def places(self, page: Page, most: int) -> None:
        if not (most and self._functions):
            return
        shown = self._functions[:most]
        page.gap()
        of = f" ({len(shown)} of {len(self._functions):,} functions)" * (shown != self._functions)
        page.say(f"Where tests are most needed{of}", style="bold")
        files = elide_apart([excerpt(tally.file, 2000) for tally in shown], page.width * 2 // 5)
        for tally, file in zip(shown, files, strict=True):
            digits = (
                len(f"{len(shown[0].survivors):,}"),
                max(len(f"{t.score.total:,}") for t in shown),
            )
            figures = f"{len(tally.survivors):{digits[0]},} of {tally.score.total:{digits[1]},}"
            unreached = f", {tally.not_reached:,} not reached" * bool(tally.not_reached)
            function = elide(excerpt(tally.function, 2000), page.width * 3 // 10)
            page.line(f"  {figures} survive in {function} ({file}){unreached}")
        if self._files[1:]:
            files = [f"{tally.file} {len(tally.survivors):,}" for tally in self._files]
            page.listing("  Survivors by file:", files, most=1)

    def by_line(self, page: Page, most: int) -> None:
        """The survivors of that many lines of the source."""
        if not (most and self._lines):
            return
        shown = self._lines[:most]
        listed = sum(min(len(group), _MOST_ON_A_LINE) for group in shown)
        page.gap()
        of = f"the first {listed:,} of " * (listed < self._count)
        page.say(f"Survivors ({of}{self._count:,})", style="bold")
        for group in shown:
            first = group[0]
            source = self._view.matrix.sources.get(first.file, "").split("\n")
            code = "".join(source[first.line - 1 : first.line]).strip()
            more = f" ({len(group):,} here)" * (len(group) > _MOST_ON_A_LINE)
            place = elide(excerpt(wording.place(first), 2000), page.width * 3 // 5)
            page.line(f"{place}{more}  {code}", style="red")
            for mutant in group[:_MOST_ON_A_LINE]:
                self._survivor(page, mutant)

    def _survivor(self, page: Page, mutant: Mutant) -> None:
        room = page.width - 4
        name = elide(excerpt(mutant.id, 2000), room + 2)
        change = excerpt(" ".join(wording.description(mutant).split()), 2000)
        if cell_len(change) > room:
            change = "`{}` became `{}`".format(
                *where_they_differ(*wording.old_and_new(mutant), (room - 12) // 2)
            )
        lines = [f"  {name}"]
        for part in filter(None, (change, excerpt(self._reason(mutant, room), 2000))):
            if cell_len(f"{lines[-1]}  {part}") <= page.width:
                lines[-1] += f"  {part}"
            else:
                lines.append(f"    {part}")
        for line in lines:
            page.line(line)

    def _reason(self, mutant: Mutant, room: int) -> str:
        """Why it survived, with the evidence, in about `room` characters."""
        evidence = mutant.explanation
        if evidence and (witness := evidence.witness):
            call = clip(witness.call, room // 2)
            results = (room - len(f"{mutant.why}: {call} ; the mutant ")) // 2
            original, changed = wording.witness_results(witness, max(results, 16))
            return f"{mutant.why}: {call} {original}; the mutant {changed}"
        if evidence and (kill := evidence.kill):
            example = compact_arguments(kill.counterexample, bare=True)
            name = self._view.names.get(kill.property, kill.property)
            return f"unlucky: more examples of {name} catch it, such as {example}"
        if mutant.why == "no_difference":
            return "(equivalent)" if evidence and evidence.exhaustive else "(may be equivalent)"
        if mutant.status == "not_reached":
            return "(not reached)"
        return "(ran at import)" * mutant.ran_at_import
