"""Asks Linux when the threads of a process will wake, so that a hang need not be waited out."""

import os
import platform
import signal
import struct
import time
from collections.abc import Collection
from pathlib import Path

_CALLS = {"x86_64": (202, 230), "aarch64": (98, 115)}  # futex and clock_nanosleep
_WAIT, _WAIT_UNTIL, _PRIVATE, _REAL_TIME = 0, 9, 128, 256  # futex's operation and flags
_ABSOLUTE = 1
# Python, readline, faulthandler and our clock handle these. Any other handler may end the wait.
_USUAL_SIGNALS = ("INT", "WINCH", "VTALRM", "XCPU", "SEGV", "FPE", "ABRT", "BUS", "ILL")


def seconds_asleep(pid: int) -> float:
    """How long no thread of it can run, unless another process sends a signal. 0 if not known.

    It is infinite for a deadlock: every thread waits for a lock, and none has a timeout.
    """
    return _asleep(pid, ())[0]


def deadlock_mark(pid: int, *, but: Collection[int]) -> object:
    """None unless all but these threads wait for ever. It stays equal until one of them runs."""
    seconds, switches = _asleep(pid, but)
    return switches if seconds == float("inf") else None


def _asleep(pid: int, but: Collection[int]) -> tuple[float, object]:
    try:
        before = _switches(pid, but)
        seconds = min((_seconds_of_thread(pid, thread) for thread in before), default=float("inf"))
        # The threads are read one by one, so none may have run in the meantime.
        is_sure = seconds and _switches(pid, but) == before and not _handles_signals(pid)
        return seconds if is_sure else 0, before
    except (OSError, KeyError, ValueError, struct.error):
        return 0, None


def _seconds_of_thread(pid: int, thread: str) -> float:
    futex, sleep = _CALLS[platform.machine()]
    fields = Path(f"/proc/{pid}/task/{thread}/syscall").read_text().split()
    number, first, second, third, fourth = (int(field, 0) for field in fields[:5])
    if number == futex and second & _PRIVATE:
        operation = second & ~(_PRIVATE | _REAL_TIME) & 0xFFFFFFFF
        if operation in (_WAIT, _WAIT_UNTIL) and not fourth:
            return float("inf")
        if operation == _WAIT_UNTIL:
            clock = time.CLOCK_REALTIME if second & _REAL_TIME else time.CLOCK_MONOTONIC
            return _time_at(pid, fourth) - time.clock_gettime(clock)
    if number == sleep and second & _ABSOLUTE and first == time.CLOCK_MONOTONIC:
        return _time_at(pid, third) - time.clock_gettime(first)
    return 0


def _time_at(pid: int, address: int) -> float:
    with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        seconds, nanoseconds = struct.unpack("qq", os.pread(memory.fileno(), 16, address))
    return float(seconds + nanoseconds / 1e9)


def _switches(pid: int, but: Collection[int]) -> dict[str, tuple[str, str]]:
    """For each thread, its state and how often it has gone to sleep."""
    threads = (name for name in os.listdir(f"/proc/{pid}/task") if int(name) not in but)
    statuses = {name: _status(f"{pid}/task/{name}") for name in threads}
    return {name: (s["State"], s["voluntary_ctxt_switches"]) for name, s in statuses.items()}


def _handles_signals(pid: int) -> bool:
    usual = sum(1 << getattr(signal, f"SIG{name}") - 1 for name in _USUAL_SIGNALS)
    of_threads = 0b11 << 31  # the C library's own two
    return bool(int(_status(str(pid))["SigCgt"], 16) & ~usual & ~of_threads)


def _status(place: str) -> dict[str, str]:
    lines = Path(f"/proc/{place}/status").read_text(errors="replace").splitlines()
    return {name: value for name, _, value in (line.partition(":") for line in lines)}
