"""The snake's pace.

Random play almost never eats three apples, so it never sees the game speed up. A property is only
as good as its examples: these start one move before the speed-up.
"""

from itertools import pairwise

from game.rules import history, moves_every
from game.state import FRAME, State
from mutator.check import for_all, gen
from properties.generators import corridors, playing
from properties.oracle import pace_spec


def move_frames(states: list[State]) -> list[int]:
    """The frames on which the head moved."""
    heads = [state.snake[0] for state in states]
    return [frame for frame in range(1, len(heads)) if heads[frame] != heads[frame - 1]]


def move_gaps(moves: list[int]) -> list[int]:
    return [later - earlier for earlier, later in pairwise(moves)]


@for_all(corridor=corridors(), frames=gen.integers(0, 40))
def test_steps_are_even(corridor, frames):
    states = history(corridor, [FRAME] * frames)
    moves = move_frames(states)
    gaps = move_gaps(moves)
    assert gaps == [pace_spec(states[move].score) for move in moves[:-1]]


@for_all(score=gen.integers(0, 20))
def test_pace_follows_the_score(score):
    start = playing(20, 1, ((0, 0),))._replace(score=score)
    assert moves_every(score) == pace_spec(score)
    assert move_frames(history(start, [FRAME] * 6))[:1] == [pace_spec(score)]
