"""A state as monospaced text."""

from game.state import DOWN, LEFT, RIGHT, UP, Cell, State
from properties.geometry import STEPS, neighbour

HEADS = {UP: "^", DOWN: "v", LEFT: "<", RIGHT: ">"}
QUEUED_TURNS = {UP: "↑", DOWN: "↓", LEFT: "←", RIGHT: "→"}

# Of a large board, only the middle is drawn, and what the snake is near.
MIDDLE_ROWS, MIDDLE_COLUMNS = 7, 9


def draw(state: State) -> str:
    return "\n".join([*board(state), *readout(state)])


def board(state: State) -> list[str]:
    marks = {state.apple: "*"} | dict.fromkeys(state.snake, "O") | head_and_queued_turn(state)
    rows = in_view(state.height, MIDDLE_ROWS, [y for _, y in state.snake])
    columns = in_view(state.width, MIDDLE_COLUMNS, [x for x, _ in state.snake])
    before, after = ": " * (columns.start >= 0), " :" * (columns.stop <= state.width)
    lines = [
        before + " ".join(marks.get((x, y), ground(state, x, y)) for x in columns) + after
        for y in rows
    ]
    return [*left_out(rows.start), *lines, *left_out(state.height - rows.stop)]


def head_and_queued_turn(state: State) -> dict[Cell, str]:
    """The head points the way it will move. A queued turn is drawn where it will be taken."""
    if not state.snake:
        return {}
    head = state.snake[0]
    marks = {at_most_on_the_wall(state, head): HEADS.get(state.next_dir, "?")}
    if state.queued and state.next_dir in STEPS:
        marks[neighbour(head, state.next_dir)] = QUEUED_TURNS.get(state.queued, "?")
    return marks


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


def in_view(size: int, middle_size: int, snake: list[int]) -> range:
    """The rows or the columns to draw. Those at -1 and at `size` are the walls."""
    middle, reach = size // 2, middle_size // 2
    near_snake = [place + offset for place in snake for offset in (-2, 2)]
    wanted = [middle - reach, middle + reach, *near_snake]
    return range(max(min(wanted), -1), min(max(wanted), size) + 1)


def left_out(rows: int) -> list[str]:
    return [f": {rows} more {'row' if rows == 1 else 'rows'}"] if rows > 0 else []
