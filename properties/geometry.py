"""The properties' own geometry.

A checker that borrowed these from `game` would go blind just when they are mutated.
"""

from game.state import DOWN, LEFT, RIGHT, UP, Cell, Direction

STEPS = {UP: (0, -1), DOWN: (0, 1), LEFT: (-1, 0), RIGHT: (1, 0)}
REVERSE = {UP: DOWN, DOWN: UP, LEFT: RIGHT, RIGHT: LEFT}


def neighbour(cell: Cell, direction: Direction) -> Cell:
    (x, y), (dx, dy) = cell, STEPS[direction]
    return x + dx, y + dy


def heading(start: Cell, end: Cell) -> Direction:
    """The way from a cell to its neighbour."""
    return next(direction for direction in STEPS if neighbour(start, direction) == end)


def on_board(cell: Cell, width: int, height: int) -> bool:
    x, y = cell
    return 0 <= x < width and 0 <= y < height
