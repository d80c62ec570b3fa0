"""The properties in brief: the best, those that never failed, and the answers of challenges."""

from mutator.analysis.ranking import without_parameters
from mutator.matrix import Property

from ... import wording
from ...phrases import count
from ...summary import Overview
from ..page import Page

_TITLES = {
    "never_failed": "Never failed",
    "only_crashes": "Never failed a check, and only crashed or timed out",
    "reaches_nothing": "Reached no mutant",
}
_WORST_FIRST = ("cannot_fail", "not_found", "can_fail")


class Properties:
    def __init__(self, view: Overview, *, only_named: bool) -> None:
        """Against a few named mutants most properties kill nothing, and they share one list."""
        self._view, self._only_named = view, only_named
        properties, grid = view.matrix.properties, view.grid
        able = {without_parameters(prop.id) for prop in properties if prop.verdict == "can_fail"}

        def interest(index: int) -> tuple[bool, bool, int]:
            prop = properties[index]
            is_one_item = without_parameters(prop.id) in able
            return prop.weak and not only_named, is_one_item, -grid.reached[index].bit_count()

        idle = (index for index in grid.usable if properties[index].verdict in _TITLES)
        self._idle = [properties[index] for index in sorted(idle, key=interest)]
        worth_a_challenge = (
            prop
            for prop in self._idle
            if prop.verdict != "reaches_nothing" and not prop.challenge
            if only_named or not (prop.weak or without_parameters(prop.id) in able)
        )
        self.first: Property | None = next(worth_a_challenge, None)

    def _best(self, page: Page, most: int) -> None:
        """Those that kill the most. With only named mutants, the matrix has shown that."""
        best = [row for row in self._view.ranking if row.verdict == "can_fail"]
        if most and best and not self._only_named:
            labels = [f"{self._view.label(row)} {row.killed.bit_count():,}" for row in best]
            page.open_section()
            page.listing("Most kills:", labels, most=most)

    def lists(self, page: Page, most: int) -> None:
        self._best(page, min(most, 1))
        self._idle_lists(page, most)

    def _idle_lists(self, page: Page, most: int) -> None:
        """Each list gets up to `most` lines."""
        view = self._view
        if self._only_named or not most:
            any_crash = any(prop.verdict == "only_crashes" for prop in self._idle)
            lists = {"Never failed" + " a check" * any_crash: self._idle}
        else:
            lists = {
                title: [prop for prop in self._idle if prop.verdict == verdict]
                for verdict, title in _TITLES.items()
            }
        for title, idle in lists.items():
            if idle:
                page.open_section()
                page.listing(f"{title} ({len(idle):,}):", self._labels(idle), most=max(most, 1))
        if most > 1 and " (weak)" in page.text():
            page.say(wording.WEAK_MEANS, style="dim", most=2)
        usable = (view.matrix.properties[index] for index in view.grid.usable)
        if most and (proofs := self._labels([prop for prop in usable if prop.exhaustive])):
            page.open_section()
            page.listing("Exhaustive, so a pass is a proof for their inputs:", proofs, most=1)

    def _labels(self, properties: list[Property]) -> list[str]:
        """In a large suite, the items of one test share a label."""
        view = self._view
        groups: dict[str, list[Property]] = {}
        for prop in properties:
            key = without_parameters(prop.id) if view.is_large else prop.id
            groups.setdefault(key, []).append(prop)
        return [
            view.label_of(group) + " (weak)" * (group[0].weak and not self._only_named)
            for group in groups.values()
        ]

    def challenges(self, page: Page, most: int) -> None:
        answers = sorted(
            ((prop.id, prop.challenge) for prop in self._view.matrix.properties if prop.challenge),
            key=lambda answer: _WORST_FIRST.index(answer[1].answer),
        )
        if not answers:
            return
        kinds = [challenge.answer for _, challenge in answers]
        counts = [
            f"{kinds.count(kind):,} {wording.ANSWER[kind].removeprefix('was ')}"
            for kind in _WORST_FIRST
            if kind in kinds
        ]
        page.gap()
        page.say(f"Challenged {count(len(answers), 'property')}: {', '.join(counts)}", style="bold")
        for prop, challenge in answers[:most]:
            sentence = wording.challenge_sentence(challenge)
            page.brief(f"{self._view.names[prop]} {sentence}", indent=2, most=2)
