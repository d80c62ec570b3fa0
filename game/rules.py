"""The rules of Snake.

They are total: an action that does not apply leaves the state as it is. So every list of actions
is a game, and shrinking may delete any of them.
"""

from collections.abc import Iterable
from random import Random

from game.state import (
    DOWN,
    LEFT,
    OVER,
    PAUSED,
    PLAYING,
    RESTART,
    RIGHT,
    TICK,
    TOGGLE_PAUSE,
    UP,
    Action,
    Cell,
    Direction,
    State,
)

OPPOSITE = {UP: DOWN, DOWN: UP, LEFT: RIGHT, RIGHT: LEFT}


def new_game(seed: int) -> State:
    return place_apple(
        State(
            width=20,
            height=20,
            snake=((10, 10), (9, 10), (8, 10)),
            dir=RIGHT,
            next_dir=RIGHT,
            queued=None,
            apple=None,
            score=0,
            status=PLAYING,
            frames=0,
            seed=seed,
        )
    )


def place_apple(state: State) -> State:
    """Put the apple on a random free cell, unless the board is full."""
    free_cells = state.width * state.height - len(state.snake)
    if free_cells == 0:
        return state
    # A mutant without the seed would play a different game in every run.
    random = Random(state.seed)  # pragma: no mutate
    # Count that many cells along the rows, and one more for each cell of the snake on the way.
    index = random.randrange(free_cells)
    for taken in sorted(y * state.width + x for x, y in state.snake):
        if taken <= index:
            index += 1
    y, x = divmod(index, state.width)
    return state._replace(apple=(x, y), seed=random.getrandbits(32))


def step(cell: Cell, direction: Direction) -> Cell:
    x, y = cell
    if direction is UP:
        return x, y - 1
    if direction is DOWN:
        return x, y + 1
    if direction is LEFT:
        return x - 1, y
    return x + 1, y


def in_bounds(state: State, cell: Cell) -> bool:
    x, y = cell
    return 0 <= x < state.width and 0 <= y < state.height


def advance(state: State) -> State:
    """Move the snake by one cell."""
    if state.status is not PLAYING:
        return state
    head = step(state.snake[0], state.next_dir)
    eats = head == state.apple
    # The tail leaves its cell as the head moves, so the head may take that very cell.
    body = state.snake if eats else state.snake[:-1]
    if not in_bounds(state, head) or head in body:
        return state._replace(dir=state.next_dir, status=OVER)
    moved = state._replace(dir=state.next_dir, snake=(head, *body))
    return moved._replace(score=state.score + 1, apple=None) if eats else moved


def turn(state: State, direction: Direction) -> State:
    """Steer. Two quick turns between moves both count, but neither may reverse the snake."""
    if state.next_dir is state.dir:
        return state if direction is OPPOSITE[state.dir] else state._replace(next_dir=direction)
    if state.queued is None and direction not in (state.next_dir, OPPOSITE[state.next_dir]):
        return state._replace(queued=direction)
    return state


def take_queued_turn(state: State) -> State:
    if state.queued is None:
        return state
    return state._replace(next_dir=state.queued, queued=None)


def tick(state: State) -> State:
    """Move, and get ready for the next move."""
    state = advance(state)
    if state.apple is None:
        state = place_apple(state)
    return take_queued_turn(state)


def moves_every(score: int) -> int:
    """The frames from one move to the next: one fewer after every third apple."""
    return max(2, 6 - score // 3)


def frame(state: State) -> State:
    frames = state.frames + 1
    if frames < moves_every(state.score):
        return state._replace(frames=frames)
    return tick(state._replace(frames=0))


def toggle_pause(state: State) -> State:
    if state.status is OVER:
        return state
    return state._replace(status=PAUSED if state.status is PLAYING else PLAYING)


def update(state: State, action: Action) -> State:
    if action is RESTART:
        return new_game(state.seed)  # pragma: no mutate
    if action is TOGGLE_PAUSE:
        return toggle_pause(state)
    if state.status is not PLAYING:
        return state
    if isinstance(action, Direction):
        return turn(state, action)
    return tick(state) if action is TICK else frame(state)


def replay(state: State, actions: Iterable[Action]) -> State:
    """Where the actions lead."""
    for action in actions:
        state = update(state, action)
    return state


def history(state: State, actions: Iterable[Action]) -> list[State]:
    """Every state on the way, the first included."""
    states = [state]
    for action in actions:
        states.append(update(states[-1], action))
    return states
