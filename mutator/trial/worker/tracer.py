"""Writes down the calls of one function: its arguments, its result, and what it left changed."""

import dis
import inspect
import pickle
import sys
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from types import CodeType, FrameType
from typing import Any

from ..messages import Call, Observe
from .board import EXAMPLE, SEARCH
from .project import Project
from .protocol import Report
from .snapshot import Snapshot

_MOST_CALLS = 20_000
_LARGEST_GLOBAL = 1000
_RETURNS = {dis.opmap.get(name) for name in ("RETURN_VALUE", "RETURN_CONST")}


@dataclass
class _Open:
    call: Call
    arguments: dict[str, Any]
    frame: FrameType | None  # until it ends, so that its id is not used again
    error: BaseException | None = None
    yielded: list[str] = field(default_factory=list)


class Tracer:
    def __init__(self, project: Project, observe: Observe) -> None:
        self.imports: set[tuple[str, str]] = set()
        self._project, self._observe = project, observe
        self._calls: list[_Open] = []
        self._by_frame: dict[int, _Open] = {}
        self._texts: dict[bytes, str] = {}

    def calls(self) -> tuple[Call, ...]:
        return tuple(entry.call for entry in self._calls)

    def trace(self, test: Callable[[], Report]) -> Report:
        path, function = self._project.program.paths[self._observe.file], self._observe.function

        def on_call(frame: FrameType, event: str, argument: object) -> Any:
            code = frame.f_code
            if code.co_filename == path and code.co_qualname.replace(".<locals>", "") == function:
                return self._enter(frame)
            return None

        threading.settrace(on_call)
        sys.settrace(on_call)
        try:
            return test()
        finally:
            sys.settrace(None)
            threading.settrace(None)

    def _enter(self, frame: FrameType) -> Any:
        frame.f_trace_lines = False
        if id(frame) not in self._by_frame:  # else a generator goes on
            if len(self._calls) == _MOST_CALLS:
                return None
            code, progress = frame.f_code, self._project.board.progress
            given = inspect.getargvalues(frame)
            stars = {given.varargs: "*", given.keywords: "**"}
            names = [*given.args, *filter(None, stars)]
            arguments = {name: given.locals[name] for name in names}
            defaults = _defaults(frame)
            written = tuple(
                (stars.get(name, "") + name + "=" * _by_keyword(code, name), self._write(value))
                for name, value in arguments.items()
                if name not in defaults or value is not defaults[name]
            )
            callee = f"{frame.f_globals.get('__name__')}:{code.co_qualname}"
            ending: Any = "yielded" if code.co_flags & inspect.CO_GENERATOR else "returned"
            call = Call((progress[SEARCH], progress[EXAMPLE]), callee, written, ending, "[]", ())
            self._by_frame[id(frame)] = _Open(call, arguments, frame)
            self._calls.append(self._by_frame[id(frame)])
        return self._on_event

    def _on_event(self, frame: FrameType, event: str, argument: Any) -> Any:
        entry = self._by_frame[id(frame)]
        instruction = frame.f_code.co_code[frame.f_lasti]
        if event == "exception":
            entry.error = argument[1]
        elif event == "return" and instruction in _RETURNS:
            if entry.call.ending == "returned":
                entry.call = entry.call._replace(value=self._write(argument))
            self._end(entry, frame)
        elif event == "return" and dis.opname[instruction] == "YIELD_VALUE" and not _thrown(entry):
            if entry.call.ending == "yielded" and len(entry.yielded) < _LARGEST_GLOBAL:
                entry.yielded.append(self._write(argument))
                entry.call = entry.call._replace(value=f"[{', '.join(entry.yielded)}]")
        elif event == "return":
            if not isinstance(entry.error, GeneratorExit):
                entry.call = entry.call._replace(ending="raised", value=self._write(entry.error))
            self._end(entry, frame)
        return self._on_event

    def _end(self, entry: _Open, frame: FrameType) -> None:
        shared = {
            name: value
            for name in self._observe.names
            if _is_small_data(value := frame.f_globals.get(name, ...))
        }
        closed_over = {name: frame.f_locals.get(name) for name in frame.f_code.co_freevars}
        left = (
            shared | {n: v for n, v in closed_over.items() if _is_small_data(v)} | entry.arguments
        )
        entry.call = entry.call._replace(left=tuple((n, self._write(v)) for n, v in left.items()))
        del self._by_frame[id(frame)]
        entry.arguments, entry.frame, entry.error = {}, None, None

    def _write(self, value: object) -> str:
        """Most calls repeat values, and pickling one is quicker than writing it."""
        try:
            key = b"" if isinstance(value, BaseException) else pickle.dumps(value)
        except Exception:
            key = b""
        if not key or key not in self._texts:
            snapshot = Snapshot(self._project)
            self._texts[key] = snapshot.write(value)
            self.imports |= snapshot.imports
        return self._texts[key]


def _thrown(entry: _Open) -> bool:
    return isinstance(entry.error, GeneratorExit)


def _is_small_data(value: Any) -> bool:
    if isinstance(value, list | dict | set | deque | bytearray):
        return len(value) <= _LARGEST_GLOBAL
    return value is None or type(value) in (bool, int, float, str)


def _by_keyword(code: CodeType, name: str) -> bool:
    return name in code.co_varnames[code.co_argcount : code.co_argcount + code.co_kwonlyargcount]


def _defaults(frame: FrameType) -> dict[str, object]:
    """Those of the running function, if it can be found by name and they can be left out."""
    first, *rest = frame.f_code.co_qualname.split(".")
    found = frame.f_globals.get(first)
    for name in rest:
        found = inspect.getattr_static(found, name, None)
    found = inspect.unwrap(found) if callable(found) else found
    if getattr(found, "__code__", None) is not frame.f_code:
        return {}
    code, values = frame.f_code, frame.f_locals
    defaults = dict(found.__kwdefaults__ or {})  # type: ignore[union-attr]
    if not code.co_flags & inspect.CO_VARARGS:
        names = reversed(code.co_varnames[: code.co_argcount])
        for name, default in zip(names, reversed(found.__defaults__ or ()), strict=False):  # type: ignore[union-attr]
            if values[name] is not default:
                break
            defaults[name] = default
    return defaults
