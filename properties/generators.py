"""Where the examples come from: random play, and states that random play would never reach."""

from game.state import DOWN, LEFT, PLAYING, RIGHT, TICK, UP, Cell, Command, Direction, State
from mutator.check import gen
from properties.geometry import REVERSE, STEPS, heading, neighbour, on_board

GAME_SEED = 1  # every random game starts from `new_game(GAME_SEED)`

# Three ticks to four turns, and forty of them: a shorter or twistier game rarely meets a wall.
moves = gen.sampled_from([TICK, TICK, TICK, UP, DOWN, LEFT, RIGHT])
games = gen.lists(moves, length=40)

any_action = gen.sampled_from([*Command, *Direction])
seeds = gen.below(2**32)


def playing(width: int, height: int, snake: tuple[Cell, ...]) -> State:
    """A game in which this snake is going straight on, with no apple and no score."""
    direction = heading(snake[1], snake[0]) if len(snake) > 1 else RIGHT
    return State(
        width=width,
        height=height,
        snake=snake,
        dir=direction,
        next_dir=direction,
        queued=None,
        apple=None,
        score=0,
        status=PLAYING,
        frames=0,
        seed=0,
    )


@gen.composite
def snakes(draw, width: int, height: int, max_len: int) -> tuple[Cell, ...]:
    """A walk that never crosses itself. Building one beats drawing cells and hoping."""
    snake = [(draw(gen.below(width)), draw(gen.below(height)))]
    while len(snake) < max_len:
        around = [neighbour(snake[-1], direction) for direction in STEPS]
        free = [cell for cell in around if on_board(cell, width, height) and cell not in snake]
        if not free:
            break
        snake.append(draw(gen.sampled_from(free)))
    return tuple(snake)


@gen.composite
def states(draw, width: int, height: int) -> State:
    """Any game in progress. On a small board, walls and tails are never far away."""
    max_len = 1 + draw(gen.below(width * height))
    state = playing(width, height, draw(snakes(width, height, max_len)))
    sideways = [way for way in STEPS if way not in (state.dir, REVERSE[state.dir])]
    next_dir = draw(gen.sampled_from([state.dir, *sideways]))
    free = [(x, y) for y in range(height) for x in range(width) if (x, y) not in state.snake]
    apple = draw(gen.sampled_from(free)) if draw(gen.below(2)) and free else None
    return state._replace(next_dir=next_dir, apple=apple)


@gen.composite
def rings(draw) -> State:
    """A snake that lies all round a rectangle, so that its head is right behind its tail."""
    right, bottom = draw(gen.integers(1, 4)), draw(gen.integers(1, 4))
    snake = (
        *((x, 0) for x in range(right)),
        *((right, y) for y in range(bottom)),
        *((x, bottom) for x in range(right, 0, -1)),
        *((0, y) for y in range(bottom, 0, -1)),
    )
    return playing(5, 5, snake)


@gen.composite
def corridors(draw) -> State:
    """One move before the third apple, which speeds the game up."""
    return playing(20, 1, ((2, 0), (1, 0), (0, 0)))._replace(
        score=2, apple=(3, 0), frames=draw(gen.below(6)), seed=draw(seeds)
    )
