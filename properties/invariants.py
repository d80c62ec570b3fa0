"""What holds in every state of every game."""

from collections.abc import Callable
from itertools import pairwise

from game.state import State
from properties.geometry import REVERSE, on_board


def snake_not_empty(state: State) -> bool:
    return len(state.snake) > 0


def snake_in_bounds(state: State) -> bool:
    width, height = state.width, state.height
    return all(0 <= x < width and 0 <= y < height for x, y in state.snake)


def snake_no_overlap(state: State) -> bool:
    return len(set(state.snake)) == len(state.snake)


def snake_connected(state: State) -> bool:
    return all(abs(x1 - x2) + abs(y1 - y2) == 1 for (x1, y1), (x2, y2) in pairwise(state.snake))


def apple_in_bounds(state: State) -> bool:
    return state.apple is None or on_board(state.apple, state.width, state.height)


def apple_not_on_snake(state: State) -> bool:
    return state.apple not in state.snake


def turn_not_reversed(state: State) -> bool:
    return state.next_dir is not REVERSE[state.dir]


def queued_not_reversed(state: State) -> bool:
    return state.queued is not REVERSE[state.next_dir]


INVARIANTS: dict[str, Callable[[State], bool]] = {
    "snake-not-empty": snake_not_empty,
    "snake-in-bounds": snake_in_bounds,
    "snake-no-overlap": snake_no_overlap,
    "snake-connected": snake_connected,
    "apple-in-bounds": apple_in_bounds,
    "apple-not-on-snake": apple_not_on_snake,
    "turn-not-reversed": turn_not_reversed,
    "queued-not-reversed": queued_not_reversed,
}


def violations(state: State) -> list[str]:
    """The names of the invariants that this state breaks."""
    return [name for name, holds in INVARIANTS.items() if not holds(state)]
