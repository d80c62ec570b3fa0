"""A state as monospaced text."""

from game.state import DOWN, LEFT, RIGHT, UP, Cell, State

HEADS = {UP: "^", DOWN: "v", LEFT: "<", RIGHT: ">"}
MIDDLE_ROWS = 7  # of a tall board, only these are drawn, and those that the snake is near


def draw(state: State) -> str:
    return "\n".join([*board(state), *readout(state)])


def board(state: State) -> list[str]:
    marks = {state.apple: "*"} | dict.fromkeys(state.snake, "O")
    if state.snake:
        marks[at_most_on_the_wall(state, state.snake[0])] = HEADS.get(state.dir, "?")
    rows = rows_in_view(state)
    columns = range(-1, state.width + 1)
    lines = [" ".join(marks.get((x, y), ground(state, x, y)) for x in columns) for y in rows]
    above, below = rows.start, state.height - rows.stop
    return [*left_out(above), *lines, *left_out(below)]


def readout(state: State) -> list[str]:
    head = state.snake[0] if state.snake else None
    return [
        f"{state.status}, score {state.score}",
        f"dir {state.dir}, next {state.next_dir}, queued {state.queued or 'none'}",
        f"head {head or 'none'}, apple {state.apple or 'none'}",
    ]


def ground(state: State, x: int, y: int) -> str:
    return "." if 0 <= x < state.width and 0 <= y < state.height else "#"


def at_most_on_the_wall(state: State, cell: Cell) -> Cell:
    """A head that has left the board is drawn in the wall that it went through."""
    x, y = cell
    return min(max(x, -1), state.width), min(max(y, -1), state.height)


def rows_in_view(state: State) -> range:
    """Rows -1 and `height` are the walls."""
    middle, reach = state.height // 2, MIDDLE_ROWS // 2
    near_snake = [y + offset for _, y in state.snake for offset in (-2, 2)]
    wanted = [middle - reach, middle + reach, *near_snake]
    return range(max(min(wanted), -1), min(max(wanted), state.height) + 1)


def left_out(rows: int) -> list[str]:
    return [f": {rows} more {'row' if rows == 1 else 'rows'}"] if rows > 0 else []
