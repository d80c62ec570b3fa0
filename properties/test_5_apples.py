"""Where apples go. On a board of six cells, a snake that fills it is an everyday example."""

from game.rules import place_apple, tick
from mutator.check import for_all, settings
from properties.generators import states
from properties.oracle import advance_spec

boards = states(3, 2)


@settings(runs=50)
@for_all(board=boards)
def test_apples_land_on_all_free_cells(board):
    """One apple shows little about a random choice, so this looks at thirty in a row."""
    free = {(x, y) for x in range(3) for y in range(2)}.difference(board.snake)
    apples = set()
    for _ in range(30):
        board = place_apple(board._replace(apple=None))
        apples.add(board.apple)
    assert apples == (free or {None})


@for_all(board=boards)
def test_only_eaten_apples_are_replaced(board):
    moved, apple = advance_spec(board), tick(board).apple
    if moved.apple is None:
        assert apple is not None or len(moved.snake) == 6
    else:
        assert apple == moved.apple
