"""Writes a test's calls of public names as scripts, with the calls that made their arguments."""

import functools
import inspect
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path, PurePath
from types import FrameType
from typing import Any, NamedTuple

from mutator.wire.scripts import SPECIAL_METHODS, Entry, Imports, Noted, call_text
from mutator.worker.context import Project
from mutator.worker.pytest_run.run_item import Report
from mutator.worker.tracing.values import Snapshot

from .literals import Literals, Unwritable
from .names import Names
from .public import Api

_MOST_CALLS, _MOST_OF_A_NAME, _MOST_INDIRECT = 400, 40, 3
_MOST_LINES, _LONGEST_LINE, _LARGEST_FILE = 10, 600, 300


class _Recipe(NamedTuple):
    """How a script makes an object."""

    value: object  # kept, so that its id is not used again
    setup: tuple[str, ...]
    expression: str


@functools.cache
def _api(project: Project, imports: tuple[tuple[str, tuple[str, str]], ...]) -> tuple[Names, Api]:
    names = Names(dict(imports))
    return names, Api(project, names)


class CallNotes:
    def __init__(self, project: Project, imports: Imports) -> None:
        self._project = project
        self._names, self._api = _api(project, tuple(imports.items()))
        self._noted = Noted(defaultdict(list), defaultdict(list), defaultdict(list), {})
        self._recipes: dict[int, _Recipe] = {}
        self._variables, self._calls = Counter[str](), Counter[tuple[str, bool]]()
        self._is_inside = False
        self._setup: list[str] = []

    def watch(self, test: Callable[[], Report]) -> Report:
        sys.settrace(self._on_call)
        try:
            return test()
        finally:
            sys.settrace(None)

    def details(self) -> Noted:
        direct, indirect, values = map(dict, self._noted[:3])
        return Noted(direct, indirect, values, self._names.imports)

    def _on_call(self, frame: FrameType, event: str, argument: object) -> Any:
        known = self._api.by_code.get(code := frame.f_code)
        if known is None or frame.f_lineno != code.co_firstlineno:  # or a generator goes on
            return None
        is_direct, name = not self._is_inside, known[0].name
        self._calls[name, is_direct] += 1
        if self._calls[name, is_direct] > (_MOST_OF_A_NAME if is_direct else _MOST_INDIRECT):
            known = None
        elif self._calls.total() > _MOST_CALLS and not is_direct:
            return None
        after = None
        with suppress(Unwritable):
            after = known and self._note(frame, *known, is_direct=is_direct)
        if not is_direct:
            return None
        self._is_inside, frame.f_trace_lines = True, False

        def on_event(frame: FrameType, event: str, value: object) -> Any:
            if event == "return":
                self._is_inside = False
                if after:
                    after(value)
            return on_event

        return on_event

    def _note(
        self, frame: FrameType, entry: Entry, function: Any, *, is_direct: bool
    ) -> Callable[[object], None]:
        """Note a call. It gives what to do with the result."""
        given, self._setup = frame.f_locals, []
        parameters = list(inspect.signature(function).parameters.values())
        is_maker = entry.kind == "call" and bool(entry.owner)
        has_receiver = (
            entry.kind != "call" or is_maker or [p.name for p in parameters[:1]] == ["cls"]
        )
        receiver = given[parameters.pop(0).name] if has_receiver and parameters else None
        if is_maker:
            made = receiver if isinstance(receiver, type) else type(receiver)
            entry = entry._replace(name=self._write(made))
        subject = self._write(receiver) if entry.kind != "call" else ""
        arguments = self._arguments(entry, parameters, given)
        line, setup = call_text(entry, subject, arguments), tuple(dict.fromkeys(self._setup))
        if len(line) > _LONGEST_LINE or len(setup) >= _MOST_LINES:
            raise Unwritable
        scripts = self._noted.direct if is_direct else self._noted.indirect
        scripts[entry.name].append("\n".join([*setup, line]))
        before = Snapshot(self._project).write(receiver) if subject and is_direct else ""

        def after(result: object) -> None:
            made = receiver if is_maker and not isinstance(receiver, type) else result
            if before and before != Snapshot(self._project).write(receiver):
                name = subject if subject.isidentifier() else self._variable(receiver)
                lines = [f"{name} = {subject}"] * (name != subject)
                lines.append(call_text(entry, name, arguments))
                self._recipes[id(receiver)] = _Recipe(receiver, (*setup, *lines), name)
            elif type(made).__module__ != "builtins" and not self._is_literal(made):
                self._recipes.setdefault(id(made), _Recipe(made, setup, line))

        return after

    def _arguments(
        self, entry: Entry, parameters: list[inspect.Parameter], given: Any
    ) -> list[str]:
        if entry.name in SPECIAL_METHODS:
            return [
                self._argument(p.name, given[p.name]) for p in parameters[: len(entry.parameters)]
            ]
        written = []
        has_many = any(p.kind is p.VAR_POSITIONAL and given[p.name] for p in parameters)
        for each in parameters:
            value = given[each.name]
            if each.kind is each.VAR_POSITIONAL:
                written += [self._argument(each.name, part) for part in value]
            elif each.kind is each.VAR_KEYWORD:
                if not all(key.isidentifier() for key in value):
                    raise Unwritable
                written += [f"{key}={self._argument(key, part)}" for key, part in value.items()]
            elif each.kind is not each.KEYWORD_ONLY and (
                has_many or each.default is each.empty or each.kind is each.POSITIONAL_ONLY
            ):
                written.append(self._argument(each.name, value))
            elif value is not each.default:
                is_first = each is parameters[0] and each.kind is not each.KEYWORD_ONLY
                written.append(f"{each.name}=" * (not is_first) + self._argument(each.name, value))
        return written

    def _argument(self, parameter: str, value: object) -> str:
        lines = len(self._setup)
        text = self._write(value)
        if len(self._setup) == lines and len(text) < _LONGEST_LINE:
            self._noted.values[parameter].append(text)
        return text

    def _write(self, value: object) -> str:
        return Literals(self._names, self._special).write(value)

    def _is_literal(self, value: object) -> bool:
        with suppress(Unwritable):
            return bool(Literals(self._names, lambda value: None).write(value))
        return False

    def _special(self, value: object) -> str | None:
        if recipe := self._recipes.get(id(value)):
            self._setup += recipe.setup
            return recipe.expression
        if not isinstance(value, str | PurePath) or self._project.setup.scratch not in str(value):
            return None
        path = Path(value)
        if not path.is_relative_to(Path(self._project.home, "tmp")):
            raise Unwritable
        written = "tmp_path" if path.is_dir() else f"tmp_path / {path.name!r}"
        if path.is_file():
            if path.stat().st_size > _LARGEST_FILE:
                raise Unwritable
            self._setup.append(f"({written}).write_bytes({path.read_bytes()!r})")
        return f"str({written})" if isinstance(value, str) else written

    def _variable(self, value: object) -> str:
        name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", type(value).__name__).lower().strip("_")
        self._variables[name] += 1
        return f"{name}{self._variables[name]}"
