"""The rules of Snake, by example."""

import pytest

from game.rules import advance, history, moves_every, new_game, place_apple, replay, update
from game.state import (
    DOWN,
    FRAME,
    LEFT,
    OVER,
    PAUSED,
    PLAYING,
    RESTART,
    RIGHT,
    TICK,
    TOGGLE_PAUSE,
    UP,
)

START = new_game(1)._replace(apple=(0, 0))
RING = START._replace(snake=((5, 5), (6, 5), (6, 6), (5, 6)), dir=LEFT, next_dir=DOWN)


def test_a_new_game_heads_right_from_the_middle():
    game = new_game(1)
    assert (game.width, game.height, game.snake) == (20, 20, ((10, 10), (9, 10), (8, 10)))
    assert (game.dir, game.next_dir, game.queued) == (RIGHT, RIGHT, None)
    assert (game.score, game.status, game.frames) == (0, PLAYING, 0)
    assert game.apple is not None


def test_the_seed_decides_the_game():
    assert new_game(7) == new_game(7)
    assert new_game(7).apple != new_game(8).apple


def test_the_apple_can_land_on_every_free_cell_and_no_other():
    small = START._replace(width=3, height=2, snake=((1, 1), (1, 0), (0, 0)), apple=None)
    apples = {place_apple(small._replace(seed=seed)).apple for seed in range(50)}
    assert apples == {(2, 0), (0, 1), (2, 1)}


def test_a_full_board_gets_no_apple():
    full = START._replace(width=2, height=1, snake=((1, 0), (0, 0)), apple=None)
    assert place_apple(full) == full


def test_eating_grows_the_snake_and_scores():
    after = advance(START._replace(apple=(11, 10)))
    assert (after.snake, after.score, after.apple) == (((11, 10), *START.snake), 1, None)


def test_a_tick_replaces_the_apple_that_it_ate():
    assert update(START._replace(apple=(11, 10)), TICK).apple is not None


def test_the_tenth_tick_meets_the_wall_and_keeps_the_old_snake():
    *_, ninth, tenth = history(START, [TICK] * 10)
    assert (ninth.status, tenth.status) == (PLAYING, OVER)
    assert tenth.snake == ninth.snake


def test_the_head_may_take_the_cell_that_the_tail_leaves():
    assert advance(RING).snake == ((5, 6), (5, 5), (6, 5), (6, 6))


def test_the_head_may_not_take_a_cell_that_stays_occupied():
    assert advance(RING._replace(snake=(*RING.snake, (4, 6)))).status is OVER


@pytest.mark.parametrize(
    ("actions", "next_dir", "queued"),
    [
        ([UP], UP, None),
        ([LEFT], RIGHT, None),
        ([UP, LEFT], UP, LEFT),
        ([UP, UP], UP, None),
        ([UP, DOWN], UP, None),
        ([UP, LEFT, RIGHT], UP, LEFT),
        ([UP, LEFT, TICK], LEFT, None),
        ([UP, LEFT, *[FRAME] * 6], LEFT, None),
    ],
)
def test_a_second_turn_waits_in_the_queue(actions, next_dir, queued):
    end = replay(START, actions)
    assert (end.next_dir, end.queued) == (next_dir, queued)


def test_the_game_speeds_up_after_every_third_apple():
    assert [moves_every(score) for score in (0, 2, 3, 6, 9, 11, 12, 99)] == [6, 6, 5, 4, 3, 3, 2, 2]


def test_the_sixth_frame_is_a_tick():
    assert replay(START, [FRAME] * 5).snake == START.snake
    assert replay(START, [FRAME] * 6) == update(START, TICK)


def test_a_paused_game_stands_still():
    paused = update(START, TOGGLE_PAUSE)
    assert paused.status is PAUSED
    assert replay(paused, [TICK, FRAME, UP]) == advance(paused) == paused


def test_a_finished_game_ignores_all_but_restart():
    over = replay(START, [TICK] * 10)
    assert replay(over, [TICK, FRAME, UP, TOGGLE_PAUSE]) == over
    assert update(over, RESTART) == new_game(over.seed)


def test_history_includes_the_first_state():
    assert history(START, [UP]) == [START, update(START, UP)]
