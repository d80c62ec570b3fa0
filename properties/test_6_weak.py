"""Properties that are weak on purpose. Guess what each can catch, then look at its row."""

from itertools import pairwise

import pytest

from game.rules import history, new_game, replay
from game.state import TOGGLE_PAUSE
from mutator.check import for_all, gen
from properties.generators import GAME_SEED, any_action, games

pytestmark = pytest.mark.weak

any_actions = gen.lists(any_action, max_size=20)


@for_all(first=any_actions, second=any_actions)
def test_replay_law(first, second):
    """It looks deep, but it is true of a fold over any `update` whatever."""
    start = new_game(GAME_SEED)
    assert replay(start, first + second) == replay(replay(start, first), second)


@for_all(actions=any_actions)
def test_history_ends_where_replay_ends(actions):
    """Both sides call the same rules, so a bug in the rules is on both sides."""
    start = new_game(GAME_SEED)
    assert history(start, actions)[-1] == replay(start, actions)


@for_all(actions=any_actions)
def test_board_keeps_its_size(actions):
    """No rule so much as mentions a new size, so no small slip can change it."""
    start = new_game(GAME_SEED)
    end = replay(start, actions)
    assert (end.width, end.height) == (start.width, start.height)


@for_all(actions=games)
def test_score_never_falls(actions):
    """These games have no restart. It says little until an apple is eaten, which is rare."""
    for before, after in pairwise(history(new_game(GAME_SEED), actions)):
        assert after.score >= before.score


@for_all(actions=any_actions)
def test_pausing_twice_changes_nothing(actions):
    """A pause key that does nothing at all passes too."""
    state = replay(new_game(GAME_SEED), actions)
    assert replay(state, [TOGGLE_PAUSE, TOGGLE_PAUSE]) == state


@for_all(actions=any_actions)
def test_game_never_raises(actions):
    """It checks nothing. Whatever it catches, by a crash, any other caller catches too."""
    replay(new_game(GAME_SEED), actions)
