"""How Snake's counterexamples are drawn."""

import pytest

from game.rules import new_game
from game.state import DOWN, LEFT, UP
from properties.conftest import pytest_mutator_picture
from properties.drawing import board, draw
from properties.generators import playing

RING = playing(5, 5, ((0, 0), (1, 0), (1, 1), (0, 1)))


def test_a_small_board_is_drawn_whole():
    state = playing(3, 2, ((1, 0), (0, 0)))._replace(apple=(2, 1), next_dir=UP, queued=LEFT)
    assert draw(state).splitlines() == [
        "# # ← # #",
        "# O ^ . #",
        "# . . * #",
        "# # # # #",
        "playing, score 0",
        "dir right, next up, queued left",
        "head (1, 0), apple (2, 1)",
    ]


def test_a_head_off_the_board_shows_in_the_wall():
    assert "# . . O >" in draw(playing(3, 1, ((3, 0), (2, 0))))


def test_a_tall_board_says_which_rows_it_leaves_out():
    lines = draw(new_game(1)).splitlines()
    assert (lines[0], lines[8]) == (": 7 more rows", ": 6 more rows")


def test_a_wide_board_is_open_at_the_sides_that_are_left_out():
    assert ": . . O O > . . . . :" in draw(new_game(1)).splitlines()
    assert draw(playing(20, 20, ((19, 10), (18, 10)))).splitlines()[4].endswith(" . O > #")


def test_boards_differ_where_only_the_next_or_the_queued_turn_does():
    turns = [(UP, None), (LEFT, None), (UP, LEFT), (UP, DOWN)]
    states = (new_game(1)._replace(next_dir=first, queued=second) for first, second in turns)
    assert len({tuple(board(state)) for state in states}) == len(turns)


def test_a_snake_near_the_top_brings_the_wall_into_view():
    assert draw(playing(20, 20, ((0, 0),))).startswith("# # #")


def test_a_state_that_a_mutant_broke_can_be_drawn():
    assert "head none" in draw(new_game(1)._replace(snake=()))
    assert "O O ?" in draw(new_game(1)._replace(next_dir=None, queued=UP))


@pytest.mark.parametrize(
    ("arguments", "captions"),
    [
        ({"name": "snake-in-bounds", "actions": [UP, LEFT]}, ["start", "up", "left"]),
        ({"first": [UP], "second": [LEFT]}, ["start", "up", "left"]),
        ({"start": RING, "actions": [UP]}, ["start", "up"]),
        ({"turns": [UP]}, ["start", "up", "tick", "tick", "tick"]),
        ({"corridor": RING, "frames": 2}, ["start", "frame", "frame"]),
        ({"state": RING}, ["start", "advance"]),
        (
            {"ring": RING},
            ["start", "down", "tick", "right", "tick", "up", "tick", "left", "tick"],
        ),
    ],
)
def test_there_is_a_frame_for_each_step(arguments, captions):
    assert [caption for caption, _ in pytest_mutator_picture(None, arguments)] == captions


def test_other_arguments_have_no_picture():
    assert pytest_mutator_picture(None, {"score": 3}) is None
