"""Answers the processes that ask the guard themselves, from Python's audit hook."""

import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Client, Listener

from mutator.wire.actions import Action


class Questions:
    def __init__(self, address: str | None, allows: Callable[[Action], bool]) -> None:
        self._allows = allows
        self._listener = Listener(address, backlog=64)
        self.address = str(self._listener.address)
        self._is_open = True
        self._answerer = threading.Thread(target=self._answer_all, daemon=True)
        self._answerer.start()

    def close(self) -> None:
        self._is_open = False
        with suppress(OSError):
            Client(self.address).close()  # which ends the wait for the next question
            self._answerer.join()
        with suppress(OSError):
            self._listener.close()

    def _answer_all(self) -> None:
        while self._is_open:
            with suppress(OSError, EOFError), self._listener.accept() as process:
                process.send(self._allows(process.recv()))
