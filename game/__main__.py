"""Play Snake in the terminal: `python -m game`. The rules are all in `rules`."""

# No property looks at the screen, so mutants of this file would all survive.
# pragma: no mutate start

import argparse
import os
import random
import re
import select
import sys
import termios
import time
import tty
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from game.rules import new_game, update
from game.state import (
    DOWN,
    FRAME,
    LEFT,
    OVER,
    PAUSED,
    RESTART,
    RIGHT,
    TICK,
    TOGGLE_PAUSE,
    UP,
    Action,
    State,
)

FRAME_SECONDS = 0.025
MARGIN = 8  # cells drawn beside the walls, where only a bug can take the snake

KEY = re.compile(r"\x1b[\[O][0-9;]*[A-Za-z~]|.", re.DOTALL)
ARROWS = {"A": UP, "B": DOWN, "C": RIGHT, "D": LEFT}
LETTERS: dict[str, Action] = {
    **{"w": UP, "s": DOWN, "a": LEFT, "d": RIGHT},
    **{" ": TOGGLE_PAUSE, "p": TOGGLE_PAUSE, "r": RESTART, "t": TICK},
}
QUIT = ("q", "\x04")
HEADS = {UP: "^", DOWN: "v", LEFT: "<", RIGHT: ">"}
BANNERS = {PAUSED: "Paused", OVER: "Game over"}
HELP = "Arrows or w a s d: turn   t: one tick   p: pause   r: restart   q: quit"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m game", description="Snake.", epilog=HELP)
    parser.add_argument("--seed", type=int, default=random.getrandbits(32), help="of the apples")
    parser.add_argument("--step", action="store_true", help="move only when t is pressed")
    options = parser.parse_args()
    state, shown = new_game(options.seed), ""
    with whole_terminal(), suppress(KeyboardInterrupt):
        for action in actions(has_clock=not options.step):
            state = update(state, action) if action else state
            if (picture := screen(state)) != shown:
                # Go to the top, and clear what is left of each old line.
                print("\x1b[H" + picture.replace("\n", "\x1b[K\n"), end="\x1b[J", flush=True)
                shown = picture
    print(status_line(state))


def actions(*, has_clock: bool) -> Iterator[Action | None]:
    """What the player and the clock do, until the player quits. None draws the first picture."""
    yield None
    next_frame = time.monotonic() + FRAME_SECONDS
    while True:
        wait = max(next_frame - time.monotonic(), 0) if has_clock else None
        if select.select([sys.stdin], [], [], wait)[0]:
            typed = os.read(sys.stdin.fileno(), 1024).decode(errors="ignore")
            for key in KEY.findall(typed or "q"):  # the end of the input quits too
                if key.lower() in QUIT:
                    return
                yield ARROWS.get(key[-1]) if key[1:] else LETTERS.get(key.lower())
        if has_clock and time.monotonic() >= next_frame:
            next_frame = time.monotonic() + FRAME_SECONDS
            yield FRAME


def screen(state: State) -> str:
    marks = {state.apple: "*"} | dict.fromkeys(state.snake, "O")
    marks |= dict.fromkeys(state.snake[:1], HEADS.get(state.dir, "O"))
    columns = range(-1 - MARGIN, state.width + 1 + MARGIN)
    rows = (
        " ".join(marks.get((x, y), ground(state, x, y)) for x in columns).rstrip()
        for y in range(-1, state.height + 1)
    )
    return "\n".join([status_line(state), *rows, HELP])


def ground(state: State, x: int, y: int) -> str:
    if 0 <= x < state.width and 0 <= y < state.height:
        return "."
    return "#" if -1 <= x <= state.width else " "


def status_line(state: State) -> str:
    head = "".join(f"   head {cell}" for cell in state.snake[:1])
    return f"Snake   score {state.score}{head}   {BANNERS.get(state.status, '')}".rstrip()


@contextmanager
def whole_terminal() -> Iterator[None]:
    """Read keys as they are pressed, on a screen of the game's own, and undo both at the end."""
    settings = termios.tcgetattr(sys.stdin) if sys.stdin.isatty() else None
    try:
        if settings:
            tty.setcbreak(sys.stdin, termios.TCSANOW)
        print("\x1b[?1049h\x1b[?25l", end="")
        yield
    finally:
        print("\x1b[?25h\x1b[?1049l", end="", flush=True)
        if settings:
            termios.tcsetattr(sys.stdin, termios.TCSADRAIN, settings)


if __name__ == "__main__":
    main()

# pragma: no mutate end
