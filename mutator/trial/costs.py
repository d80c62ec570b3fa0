"""Tells the user what will make a run slow."""

from .properties import UnmutatedRun

_WORTH_A_WORD_SECONDS = 1.0


def slow_paths(unmutated: UnmutatedRun) -> list[str]:
    """A sentence about the properties that take the plain path, if there are any."""
    plain = [prop.item.id for prop in unmutated.usable if prop.handling.plain]
    others = f" and {len(plain) - 1:,} more" * (len(plain) > 1)
    return [f"No shortcut works for {name}{others}, so this is slower." for name in plain[:1]]


def dominant_cost(unmutated: UnmutatedRun) -> list[str]:
    """A sentence about the test, or the fixtures, that take most of the time, if any do."""
    costs = {f"{prop.item.id} takes": prop.seconds for prop in unmutated.usable}
    costs |= {
        f"The shared fixtures of {prop.item.id} take": prop.recorded.set_up
        for prop in unmutated.usable
    }
    total, dearest = sum(costs.values()), max(costs, key=costs.__getitem__, default="")
    if len(unmutated.usable) < 2 or costs[dearest] < max(_WORTH_A_WORD_SECONDS, total / 2):
        return []
    return [f"{dearest} {costs[dearest]:.1f} s of the suite's {total:.1f} s."]
