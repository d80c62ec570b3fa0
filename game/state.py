"""What a game of Snake is made of."""

from enum import StrEnum, auto
from typing import NamedTuple

Cell = tuple[int, int]  # (x, y), from the top left: y grows downwards


class Direction(StrEnum):
    UP = auto()
    DOWN = auto()
    LEFT = auto()
    RIGHT = auto()


class Command(StrEnum):
    TICK = auto()  # move now
    FRAME = auto()  # 25 ms have passed: move if it is time to
    TOGGLE_PAUSE = auto()
    RESTART = auto()


class Status(StrEnum):
    PLAYING = auto()
    PAUSED = auto()
    OVER = auto()


UP, DOWN, LEFT, RIGHT = Direction
TICK, FRAME, TOGGLE_PAUSE, RESTART = Command
PLAYING, PAUSED, OVER = Status

Action = Direction | Command  # a direction asks the snake to turn that way


class State(NamedTuple):
    width: int
    height: int
    snake: tuple[Cell, ...]  # head first
    dir: Direction  # the way it last moved
    next_dir: Direction  # the way it will move; a turn is pending if that is not `dir`
    queued: Direction | None  # a second turn, waiting for the pending one to be made
    apple: Cell | None
    score: int
    status: Status
    frames: int  # since the last move
    seed: int  # decides where the next apple goes
