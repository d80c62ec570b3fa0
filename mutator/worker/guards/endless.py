"""Proves the commonest endless loop, the one that has lost its step, in two ticks of the clock.

If a loop writes only to its local variables, calls nothing, and comes back to one instruction
with the same locals, it will do so for ever, unless a thread, a child process or a signal steps
in. Where one could, and for any other loop, the hang has to be waited out.
"""

import dis
import functools
import operator
import signal
import sys
from types import CodeType, FrameType

from mutator.worker.forking import count_threads, has_children

_READS_OR_JUMPS = (
    *("LOAD_", "STORE_FAST", "JUMP", "POP_", "UNARY_", "BINARY_", "COMPARE_OP", "IS_OP"),
    *("TO_BOOL", "COPY", "SWAP", "NOP", "NOT_TAKEN", "EXTENDED_ARG", "BUILD_", "PUSH_NULL"),
    "RETURN_",
)


class Prover:
    def __init__(self, tick: CodeType) -> None:
        self._tick = tick  # the clock's handler, which is the one call that is not the loop's
        self._frame: FrameType | None = None
        self._instruction = 0
        self._locals: list[object] = []

    def is_endless(self, frame: FrameType) -> bool:
        """Call it at each tick, from the signal's handler, with the interrupted frame."""
        now = list(frame.f_locals.values())
        is_back = frame is self._frame and frame.f_lasti == self._instruction
        same = (
            is_back and len(now) == len(self._locals) and all(map(operator.is_, now, self._locals))
        )
        self.forget()
        if same:
            return count_threads() == 1 and not has_children() and not _handles_signals()
        if sys.getprofile() is None and _only_reads(frame.f_code, frame.f_lasti):
            self._frame, self._instruction, self._locals = frame, frame.f_lasti, now
            sys.setprofile(self._on_event)
        return False

    def forget(self) -> None:
        if self._frame is not None:
            self._frame, self._locals = None, []
            sys.setprofile(None)

    def _on_event(self, frame: FrameType, event: str, argument: object) -> None:
        """Give up at any call by the loop, such as one that hides behind an operator."""
        if frame is self._frame or (frame.f_back is self._frame and frame.f_code is not self._tick):
            self.forget()


def _handles_signals() -> bool:
    """Whether any signal would run code other than the clock's, or is on its way."""
    clocks = {signal.SIGVTALRM, signal.SIGXCPU}
    handlers = map(signal.getsignal, signal.valid_signals() - clocks)
    if any(callable(each) and each is not signal.default_int_handler for each in handlers):
        return True
    return any(signal.getitimer(timer)[0] for timer in (signal.ITIMER_REAL, signal.ITIMER_PROF))


@functools.lru_cache(maxsize=64)
def _only_reads(code: CodeType, offset: int) -> bool:
    """Whether the loops around this instruction, and any that overlap them, write only locals."""
    instructions = list(dis.get_instructions(code))
    loops = [(i.argval, i.offset) for i in instructions if "BACKWARD" in i.opname]
    start = end = offset
    for first, last in loops * len(loops):
        if first <= end and start <= last:
            start, end = min(start, first), max(end, last)
    body = [instruction for instruction in instructions if start <= instruction.offset <= end]
    return start < end and all(
        i.opname.startswith(_READS_OR_JUMPS)
        and not (i.opname == "BINARY_OP" and i.argrepr.endswith("="))  # `+=` may change a list
        for i in body
    )
