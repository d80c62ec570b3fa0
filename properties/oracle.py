"""What the game should do, worked out another way than the game does it."""

from game.state import OVER, PLAYING, TICK, Action, Direction, State
from properties.geometry import REVERSE, heading, neighbour
from properties.invariants import violations


def advance_spec(state: State) -> State:
    """Make the move whatever is in the way, then ask whether the snake that results is legal."""
    if state.status is not PLAYING:
        return state
    state = state._replace(dir=state.next_dir)
    grown = (neighbour(state.snake[0], state.dir), *state.snake)
    if grown[0] == state.apple:
        moved = state._replace(snake=grown, score=state.score + 1, apple=None)
    else:
        moved = state._replace(snake=grown[:-1])
    fatal = {"snake-in-bounds", "snake-no-overlap"}.intersection(violations(moved))
    return state._replace(status=OVER) if fatal else moved


def route_spec(direction: Direction, turns: list[Direction]) -> list[Direction]:
    """The next three moves, after these turns: only the first two real turns count."""
    route = [direction]
    for turn in turns:
        if turn not in (route[-1], REVERSE[route[-1]]):
            route.append(turn)
    taken = route[1:3] or route
    return [taken[0], taken[-1], taken[-1]]


def pace_spec(score: int) -> int:
    """The frames from one move to the next."""
    return (6, 6, 6, 5, 5, 5, 4, 4, 4, 3, 3, 3)[score] if score < 12 else 2


def lap(ring: State) -> list[Action]:
    """The actions that take a ring once round, always onto the cell where its tail is."""
    actions: list[Action] = []
    head = ring.snake[0]
    for tail in reversed(ring.snake):
        actions += [heading(head, tail), TICK]
        head = tail
    return actions
