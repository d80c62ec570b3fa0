"""The generators, invariants and oracle that Snake's properties rest on."""

import pytest

from game.rules import new_game
from game.state import DOWN, LEFT, OVER, RIGHT, TICK
from mutator.check import Failed, check
from properties.generators import games, playing, snakes, states
from properties.invariants import INVARIANTS, violations
from properties.oracle import advance_spec, lap
from properties.test_3_timing import move_gaps

BREAKS = {
    "snake-not-empty": {"snake": ()},
    "snake-in-bounds": {"snake": ((20, 10), (19, 10))},
    "snake-no-overlap": {"snake": ((10, 10), (9, 10), (10, 10))},
    "snake-connected": {"snake": ((10, 10), (9, 9))},
    "apple-in-bounds": {"apple": (0, -1)},
    "apple-not-on-snake": {"apple": (9, 10)},
    "turn-not-reversed": {"next_dir": LEFT},
    "queued-not-reversed": {"queued": LEFT},
}


def first_example(generator, seed):
    return check(generator, lambda _: False, runs=1, seed=seed).original


@pytest.mark.parametrize("name", INVARIANTS)
def test_each_invariant_is_broken_by_its_own_fault_alone(name):
    assert violations(new_game(1)._replace(**BREAKS[name])) == [name]


def test_the_invariants_keep_their_order():
    assert list(INVARIANTS) == list(BREAKS)


def test_a_game_has_forty_actions():
    assert len(first_example(games, seed=0)) == 40


def test_the_snake_of_seed_zero():
    snake = first_example(snakes(5, 5, 6), seed=0)
    assert snake == ((3, 2), (3, 1), (3, 0), (2, 0), (1, 0), (0, 0))


def test_the_first_state_of_seed_2024_that_moves_onto_its_tail():
    def spares_its_tail(state):
        after = advance_spec(state)
        return after.status is OVER or after.snake[0] not in state.snake

    result = check(states(5, 5), spares_its_tail, runs=500, seed=2024)
    assert isinstance(result, Failed)
    assert result.run == 21
    state = result.original
    assert state.snake == ((0, 1), (0, 0), (1, 0), (1, 1), (1, 2), (1, 3), (0, 3), (0, 2))
    assert (state.dir, state.apple) == (DOWN, (2, 3))


def test_a_lap_visits_every_cell_of_the_ring():
    ring = playing(5, 5, ((0, 0), (1, 0), (1, 1), (0, 1)))
    assert lap(ring)[:4] == [DOWN, TICK, RIGHT, TICK]
    assert lap(ring).count(TICK) == 4


def test_move_gaps():
    assert move_gaps([2, 5, 12]) == [3, 7]
