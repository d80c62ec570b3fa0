"""Shows Mutator how to draw a counterexample: the board, after each step."""

from collections.abc import Iterable, Iterator

import pytest

from game.rules import advance, new_game, update
from game.state import FRAME, TICK, Action, State
from properties.drawing import draw
from properties.generators import GAME_SEED
from properties.oracle import lap

# Captions and drawings. They are yielded, so a mutant that crashes leaves the frames so far.
Frames = Iterator[tuple[str, str]]


def pytest_mutator_picture(item: pytest.Item, arguments: dict[str, object]) -> Frames | None:
    match arguments:
        case {"start": start, "actions": actions}:
            return play(start, actions)
        case {"actions": actions}:
            return play_new_game(actions)
        case {"first": first, "second": second}:
            return play_new_game(first + second)
        case {"turns": turns}:
            return play_new_game([*turns, TICK, TICK, TICK])
        case {"corridor": corridor, "frames": frames}:
            return play(corridor, [FRAME] * frames)
        case {"ring": ring}:
            return play(ring, lap(ring))
        case {"state": state}:
            return one_move(state)
    return None


def play(state: State, actions: Iterable[Action]) -> Frames:
    yield "start", draw(state)
    for action in actions:
        state = update(state, action)
        yield str(action), draw(state)


def play_new_game(actions: Iterable[Action]) -> Frames:
    yield from play(new_game(GAME_SEED), actions)


def one_move(state: State) -> Frames:
    yield "start", draw(state)
    yield "advance", draw(advance(state))
