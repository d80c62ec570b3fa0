"""One move, from any state.

A game that ends too early breaks no invariant, since a dead snake is a legal snake. Seeing that
bug takes a property that knows what should have happened.
"""

import pytest

from game.rules import advance, replay
from game.state import PLAYING
from mutator.check import for_all, settings
from properties.generators import rings, states
from properties.invariants import violations
from properties.oracle import advance_spec, lap


@pytest.mark.weak  # It tests the generator, which no mutant of the game can change.
@for_all(state=states(5, 5))
def test_generated_states_are_sane(state):
    assert violations(state) == []


@settings(runs=500)
@for_all(state=states(5, 5))
def test_advance_keeps_states_sane(state):
    broken = violations(advance(state))
    assert not broken


@settings(runs=500)
@for_all(state=states(5, 5))
def test_advance_matches_spec(state):
    actual, expected = advance(state), advance_spec(state)
    assert actual == expected


@settings(runs=20)
@for_all(ring=rings())
def test_tail_chase_is_survivable(ring):
    status = replay(ring, lap(ring)).status
    assert status is PLAYING
