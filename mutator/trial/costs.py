"""Names the test, or the fixtures, that most of a run's time will go into."""

from .properties import UnmutatedRun

_WORTH_A_WORD_SECONDS = 1.0


def dominant_cost(unmutated: UnmutatedRun) -> list[str]:
    """A sentence about it, if there is one."""
    costs = {f"{prop.item.id} takes": prop.seconds for prop in unmutated.usable}
    costs |= {
        f"The shared fixtures of {prop.item.id} take": prop.recorded.set_up
        for prop in unmutated.usable
    }
    total, dearest = sum(costs.values()), max(costs, key=costs.__getitem__, default="")
    if len(unmutated.usable) < 2 or costs[dearest] < max(_WORTH_A_WORD_SECONDS, total / 2):
        return []
    return [f"{dearest} {costs[dearest]:.1f} s of the suite's {total:.1f} s."]
