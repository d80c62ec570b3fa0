"""How sure a kill is, taking fresh examples as independent tries at one rate."""

import math
from typing import NamedTuple

from mutator.matrix import Odds

TOLERATED_MISS = 0.01


class Sureness(NamedTuple):
    share: float  # of the fresh examples that catch the mutant
    mean_examples: float  # until the first failure
    miss_chance: float  # that a run of the configured length passes
    runs_needed: int  # to bring that chance under TOLERATED_MISS


def sureness(odds: Odds, examples: int) -> Sureness | None:
    """None if no fresh example caught the mutant, which leaves no rate to work from."""
    if not odds.caught:
        return None
    share = odds.caught / odds.tried
    return Sureness(share, odds.tried / odds.caught, (1 - share) ** examples, _runs_needed(share))


def _runs_needed(share: float) -> int:
    if share >= 1:
        return 1
    # Rounded, so that a chance of exactly 1% (a share of 0.9, twice) is not taken to be under it.
    return math.floor(round(math.log(TOLERATED_MISS) / math.log1p(-share), 9)) + 1
