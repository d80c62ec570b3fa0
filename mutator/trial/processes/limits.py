"""What one step of a process may use, and what it has used so far."""

import os
import time
from contextlib import suppress
from typing import NamedTuple

import psutil


class Limits(NamedTuple):
    """For one step. Time spent ready to run, but waiting for a core, counts towards neither."""

    cpu: float
    blocked: float
    memory: float = float("inf")  # in bytes
    grace: float = 2  # seconds in which to react to an interrupt, before it is killed
    # Of its other threads, while the main one waits: only that one can act on the worker's clock.
    cpu_while_waiting: float = float("inf")


UNHURRIED = Limits(cpu=600, blocked=600)


class Use(NamedTuple):
    cpu: float  # in seconds
    own_cpu: float  # less that of its children
    memory: int  # in bytes
    is_running: bool  # its main thread, or a child's, wants a core or the disk


class Step:
    def __init__(self, number: int, allowed: Limits, use: Use) -> None:
        self.number, self.allowed, self.began = number, allowed, time.monotonic()
        self.blocked = self._cpu_while_waiting = 0.0
        self._first = self._latest = use

    @property
    def has_used_its_cpu(self) -> bool:
        cpu, allowed = self._latest.cpu - self._first.cpu, self.allowed
        return cpu > allowed.cpu or self._cpu_while_waiting > allowed.cpu_while_waiting

    def add(self, use: Use, seconds: float) -> None:
        """Count another look, which came this long after the last."""
        if not use.is_running:
            in_threads = use.own_cpu - self._latest.own_cpu
            self._cpu_while_waiting += in_threads
            self.blocked += max(seconds - in_threads, 0)
        self._latest = use


def usage_of(family: list[psutil.Process]) -> Use:
    """That of a process, which comes first, and of its children."""
    cpu, own_cpu, memory, is_running = 0.0, 0.0, 0, False
    for process in family:
        with suppress(psutil.Error), process.oneshot():
            times = process.cpu_times()
            cpu += times.user + times.system + times.children_user + times.children_system
            own_cpu += (times.user + times.system) * (process is family[0])
            memory += process.memory_info().rss
            # Windows calls every process running, so there only the clock can tell.
            is_running |= os.name != "nt" and process.status() in ("running", "disk-sleep")
    return Use(cpu, own_cpu, memory, is_running)
