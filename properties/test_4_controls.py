"""The player's keys. A game that ignored them all would keep every invariant."""

from game.rules import advance, history, new_game, replay, update
from game.state import FRAME, OVER, PAUSED, RESTART, TICK, TOGGLE_PAUSE, Direction
from mutator.check import for_all, gen, settings
from properties.generators import GAME_SEED, playing, seeds, states
from properties.oracle import route_spec

directions = gen.sampled_from([*Direction])
play = gen.lists(gen.sampled_from([TICK, FRAME, *Direction]), max_size=5)


@for_all(turns=gen.lists(directions, max_size=5))
def test_two_quick_turns_both_count(turns):
    start = new_game(GAME_SEED)
    _, *moves = history(replay(start, turns), [TICK, TICK, TICK])
    route, expected = [state.dir for state in moves], route_spec(start.dir, turns)
    assert route == expected
    assert moves[-1].queued is None


@settings(runs=30)
@for_all(start=states(5, 5), actions=play.map(lambda play: [TOGGLE_PAUSE, *play, TOGGLE_PAUSE]))
def test_a_paused_game_stands_still(start, actions):
    _, *during, after = history(start, actions)
    assert during == [start._replace(status=PAUSED)] * len(during)
    assert advance(during[0]) == during[0]
    assert after == start


@settings(runs=30)
@for_all(
    start=states(5, 5).map(lambda state: state._replace(status=OVER)),
    actions=play.map(lambda play: [*play, TOGGLE_PAUSE]),
)
def test_a_finished_game_stays_finished(start, actions):
    assert replay(start, actions) == start


@settings(runs=30)
@for_all(old=states(5, 5), seed=seeds)
def test_restart_begins_afresh(old, seed):
    fresh = update(old._replace(seed=seed), RESTART)
    assert fresh.apple is not None
    assert fresh._replace(apple=None, seed=0) == playing(20, 20, ((10, 10), (9, 10), (8, 10)))
