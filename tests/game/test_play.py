"""`python -m game`, played through a pseudo-terminal."""

import os
import pty
import select
import shutil
import subprocess
import sys
import termios
from contextlib import contextmanager
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
UP, LEFT = "\x1b[A", "\x1bOD"  # terminals send either form


class Player:
    def __init__(self, terminal, process):
        self.terminal, self.process, self.unread = terminal, process, ""

    def press(self, keys):
        os.write(self.terminal, keys.encode())

    def sees(self, text):
        """Read up to the text, and return what came before it."""
        while text not in self.unread:
            assert select.select([self.terminal], [], [], 60)[0], (text, self.unread)
            self.unread += os.read(self.terminal, 4096).decode()
        before, _, self.unread = self.unread.partition(text)
        return before


@contextmanager
def playing(*options, folder=ROOT):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "game", "--seed=1", *options]
    process = subprocess.Popen(command, cwd=folder, stdin=theirs, stdout=theirs, stderr=theirs)
    try:
        yield Player(ours, process)
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)


def echoes(terminal):
    return bool(termios.tcgetattr(terminal)[3] & termios.ECHO)


def test_left_alone_the_snake_runs_into_the_wall_and_can_start_again():
    with playing() as player:
        player.sees("head (19, 10)   Game over")
        player.press("r")
        player.sees("head (11, 10)")


def test_the_keys_steer_to_the_apple_and_pause():
    with playing("--step") as player:
        player.sees("O O >")
        player.press(f"{UP}ttttttt{LEFT}tt")
        player.sees("score 1   head (8, 3)")
        player.press("pt")
        player.sees("head (8, 3)   Paused")
        player.press(" st")
        player.sees("head (8, 4)")


@pytest.mark.parametrize("how", ["q", "interrupt"])
def test_quitting_gives_the_terminal_back(how):
    with playing("--step") as player:
        player.sees("q: quit")
        assert not echoes(player.terminal)
        player.press("q") if how == "q" else player.process.send_signal(2)
        player.sees("\x1b[?25h\x1b[?1049lSnake   score 0")
        assert player.process.wait(60) == 0
        assert echoes(player.terminal)


def test_without_walls_the_snake_is_seen_to_leave_the_board(tmp_path):
    shutil.copytree(ROOT / "game", tmp_path / "game", ignore=shutil.ignore_patterns("__pycache__"))
    rules = tmp_path / "game/rules.py"
    rules.write_text(rules.read_text().replace("not in_bounds(state, head) or ", ""))
    with playing("--step", folder=tmp_path) as player:
        player.press("t" * 14)
        assert "Game over" not in player.sees("head (24, 10)")
        player.sees(". #   O O >")


def test_the_screen_has_no_mutants(project):
    listed = subprocess.check_output(project.command("list"), cwd=ROOT, text=True)
    assert "game/rules.py" in listed
    assert "__main__" not in listed
