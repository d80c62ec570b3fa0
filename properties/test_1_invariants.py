"""Play at random, and look at every state on the way."""

import pytest

from game.rules import history, new_game
from mutator.check import for_all, settings
from properties.generators import GAME_SEED, games
from properties.invariants import INVARIANTS


@pytest.mark.parametrize("name", INVARIANTS)
@settings(runs=300)
@for_all(actions=games)
def test_invariant(name, actions):
    holds = INVARIANTS[name]
    states = history(new_game(GAME_SEED), actions)
    broken = [step for step, state in enumerate(states) if not holds(state)]
    assert not broken, f"{name} is broken at step {broken[0]}"
