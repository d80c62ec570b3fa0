"""Estimates how reliably a property kills a mutant.

It assumes that each new example catches the mutant independently, with the same probability.
"""

import math
from typing import NamedTuple

from mutator.matrix import Odds

TOLERATED_MISS = 0.01


class Sureness(NamedTuple):
    share: float  # the fraction of new examples that catch the mutant
    mean_examples: float  # how many examples it takes, on average, to catch it
    miss_chance: float  # the chance that a run of the configured length passes
    runs_needed: int  # how many examples bring that chance under TOLERATED_MISS


def sureness(odds: Odds, examples: int) -> Sureness | None:
    """Estimate how likely a run of this many examples is to miss the mutant.

    Returns None if no new example caught it, since there is then no rate to work from.
    """
    if not odds.caught:
        return None
    share = odds.caught / odds.tried
    return Sureness(share, odds.tried / odds.caught, (1 - share) ** examples, _runs_needed(share))


def _runs_needed(share: float) -> int:
    if share >= 1:
        return 1
    # Rounded, so that a chance of exactly 1% (a share of 0.9, twice) is not taken to be under it.
    return math.floor(round(math.log(TOLERATED_MISS) / math.log1p(-share), 9)) + 1
