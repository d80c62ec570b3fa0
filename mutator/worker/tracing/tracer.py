"""Writes down the calls of one function: its arguments, its result, and what it left changed."""

import builtins
import dis
import inspect
import pickle
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from types import CodeType, FrameType
from typing import Any

from mutator.wire.shared_memory import EXAMPLE, SEARCH
from mutator.wire.text import BUILD
from mutator.wire.watching import Call, Trace, Traced
from mutator.worker.context import Project
from mutator.worker.loading.import_hook import module_file
from mutator.worker.pytest_run.run_item import Report

from .values import Snapshot

_MOST_CALLS = 20_000
_LARGEST_GLOBAL = 1000
_FIXED = (type(None), int, float, str, bytes, tuple, frozenset)
# From Python 3.13, a frame that yields already points to where it will go on.
_YIELDS = {dis.opmap[name] for name in ("YIELD_VALUE", "RESUME")}
_RETURNS = {dis.opmap.get(name) for name in ("RETURN_VALUE", "RETURN_CONST")}


@dataclass
class _Open:
    call: Call
    arguments: dict[str, Any]
    frame: FrameType | None  # until it ends, so that its id is not used again
    error: BaseException | None = None
    printed: str = ""
    yielded: list[str] = field(default_factory=list)


class Tracer:
    def __init__(self, project: Project, job: Trace) -> None:
        self._project, self._job = project, job
        self._calls: list[_Open] = []
        self._by_frame: dict[int, _Open] = {}
        self._texts: dict[bytes, str] = {}

    def details(self) -> Traced:
        return Traced(tuple(entry.call for entry in self._calls))

    def watch(self, test: Callable[[], Report]) -> Report:
        name_of, file = self._project.sources.name_of, self._job.file

        def on_call(frame: FrameType, event: str, argument: object) -> Any:
            if name_of(frame.f_code.co_filename) == file and self._is_watched(frame):
                return self._enter(frame)
            return None

        def noting_print(*values: object, **options: Any) -> None:
            texts = [str(value) for value in values]
            plain_print(*texts, **options)
            for entry in self._by_frame.values():
                entry.printed += f"{' '.join(texts)}\n"

        plain_print, builtins.print = print, noting_print
        threading.settrace(on_call)
        sys.settrace(on_call)
        try:
            return test()
        finally:
            builtins.print = plain_print
            sys.settrace(None)
            threading.settrace(None)

    def _is_watched(self, frame: FrameType) -> bool:
        """The function, or a lambda or generator expression that has outlived its call."""
        function = self._job.function
        if _name(frame) == function:
            return True
        owner, _, name = _name(frame).rpartition(".")
        if name not in ("<lambda>", "<genexpr>") or (owner or "<module>") != function:
            return False
        callers = (caller for caller, _ in traceback.walk_stack(frame))
        return not any(_name(c) == function and c.f_globals is frame.f_globals for c in callers)

    def _enter(self, frame: FrameType) -> Any:
        frame.f_trace_lines = False
        if id(frame) not in self._by_frame:  # else a generator goes on
            if len(self._calls) == _MOST_CALLS:
                return None
            code, progress = frame.f_code, self._project.memory.numbers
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
            changeable = {
                n: v for n, v in arguments.items() if n not in defaults or not isinstance(v, _FIXED)
            }
            self._by_frame[id(frame)] = _Open(call, changeable, frame)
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
        elif event == "return" and instruction in _YIELDS and not _thrown(entry):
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
            for name in self._job.names
            if _is_small_data(value := frame.f_globals.get(name, ...)) or self._is_our_object(value)
        }
        closed_over = {name: frame.f_locals.get(name) for name in frame.f_code.co_freevars}
        left = (
            shared | {n: v for n, v in closed_over.items() if _is_small_data(v)} | entry.arguments
        )
        written = {name: self._write(value) for name, value in left.items()}
        written["printed"] = written.get("printed") or self._write(entry.printed)
        for name in (*self._job.names, *entry.arguments):
            kind = entry.arguments.get(name, frame.f_globals.get(name))
            if isinstance(kind, type) and self._is_ours(kind):
                written[name] = self._write_class(kind)
        entry.call = entry.call._replace(left=tuple(written.items()))
        del self._by_frame[id(frame)]
        entry.arguments, entry.frame, entry.error = {}, None, None

    def _is_ours(self, kind: type) -> bool:
        file = module_file(sys.modules.get(kind.__module__))
        return file is not None and self._project.owns(file)

    def _is_our_object(self, value: object) -> bool:
        return not isinstance(value, type) and self._is_ours(type(value))

    def _write_class(self, kind: type) -> str:
        """With the data that it holds for all its instances."""
        data = (
            f", {name}={self._write(value)}"
            for name, value in vars(kind).items()
            if name.isidentifier() and not name.endswith("_") and _is_small_data(value)
        )
        return f"{BUILD}(type{''.join(data)})"

    def _write(self, value: object) -> str:
        """Most calls repeat values, and pickling one is quicker than writing it."""
        try:
            key = b"" if isinstance(value, BaseException) else pickle.dumps(value)
        except Exception:
            key = b""
        if not key or key not in self._texts:
            self._texts[key] = Snapshot(self._project).write(value)
        return self._texts[key]


def _name(frame: FrameType) -> str:
    return frame.f_code.co_qualname.replace(".<locals>", "")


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
