"""The scripts that a search starts from: the tests' own calls, and a use of each public name."""

import ast
import itertools
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from mutator.groups import grouped, in_turn
from mutator.trial import StartedTrial
from mutator.trial.programs import Programs
from mutator.trial.properties import RecordedProperty
from mutator.wire.messages import Patience, Replay, Run, Watch
from mutator.wire.scripts import (
    RESULT,
    Entry,
    NoteCalls,
    Noted,
    Observation,
    Parameter,
    call_text,
    main_expression,
    operands,
)

from .runner import Runner
from .variations import Variation, Vocabulary, replaced, text_of
from .written_tests import variable_for

_WATCHED = Run(Patience(seconds=30, factor=100, blocked_seconds=30))
_SECONDS_OF_TESTS, _MOST_TESTS, _EXAMPLES = 5, 1500, 12
_MOST_NOTED, _MOST_OF_A_NAME = 3000, 400
_MOST_RECEIVERS, _MOST_ARGUMENT_LISTS, _LARGEST_WHOLE_SPACE = 8, 24, 1000
_GUESSES = ("1", "'ab'", "[1, 2]", "{'a': 1}", "lambda *args: args[0]")


class Receiver(NamedTuple):
    """An object of a class of the project, as a script makes it."""

    setup: tuple[str, ...]
    expression: str
    owner: str
    oddness: int


class Starts:
    def __init__(self, trial: StartedTrial, runner: Runner, files: Collection[str]) -> None:
        """It runs the tests that reach these sources, and then the scripts, on the original."""
        self._trial, self._runner = trial, runner
        self.scripts: list[str] = []
        self.tests_own: set[str] = set()
        self.whole_spaces: dict[tuple[str, str], list[str]] = {}  # by file and function
        self.receivers: dict[str, list[Receiver]] = {}  # by class
        public = runner.list_public(files)
        self._members: dict[str, list[Entry]] = defaultdict(list)
        by_name: dict[str, list[Entry]] = defaultdict(list)
        for entry in public.entries:
            by_name[entry.name.rpartition(".")[2]].append(entry)
            if entry.kind in ("method", "attribute"):
                self._members[entry.owner].append(entry)
        noted, values = self._note_calls(files)
        self.vocabulary = Vocabulary(by_name, public.enums, values)
        self._add(noted)
        own = [entry for entry in public.entries if entry.file in files]
        for is_for_classes in (True, False):  # since functions may need objects
            calls = (e for e in own if e.kind == "call" and bool(e.owner) == is_for_classes)
            self._add(each for entry in calls for each in self._calls_of(entry))
        self._add((entry.name, 2) for entry in own if entry.kind == "value")
        for owner in sorted({entry.owner for entry in own} & self.receivers.keys()):
            self._add(each for r in self.receivers[owner] for each in self.uses_of(r, 3))

    def uses_of(self, receiver: Receiver, most: int) -> Iterator[Variation]:
        """Scripts that end in one of its methods or attributes; at most so many for each."""
        for entry in self._members[receiver.owner]:
            for arguments, oddness in itertools.islice(self._arguments(entry), most):
                line = call_text(entry, receiver.expression, arguments)
                yield "\n".join([*receiver.setup, line]), receiver.oddness + oddness

    def receivers_after(self, script: str) -> Iterator[Receiver]:
        """The script's result, and the object on which its last call was made."""
        observation, oddness = self._runner.originals[script], self._runner.oddness[script]
        *setup, last = script.split("\n")
        taken = " ".join([script, *self._runner.imports.copy()])
        if observation.result_class and observation.form == "{}":
            yield Receiver(tuple(setup), last, observation.result_class, oddness)
        elif observation.receiver:
            node = _operand(last, observation.receiver[0])
            name = node.id if isinstance(node, ast.Name) else variable_for(node, taken)
            setup += [] if isinstance(node, ast.Name) else [f"{name} = {text_of(node, [last])}"]
            setup.append(replaced(last, node, name))
            yield Receiver(tuple(setup), name, observation.receiver[1], oddness)

    def with_other_receivers(self, script: str) -> Iterator[Variation]:
        if known := self._runner.originals[script].receiver:
            last = script.rpartition("\n")[2]
            for each in self.receivers.get(known[1], ()):
                line = replaced(last, _operand(last, known[0]), each.expression)
                yield "\n".join([*each.setup, line]), each.oddness

    def _note_calls(self, files: Collection[str]) -> tuple[list[Variation], dict[str, list[str]]]:
        trial, answers = self._trial, dict[RecordedProperty, Noted]()
        probes = trial.sites.probes_of(files)
        reaching = [prop for prop in trial.unmutated.usable if prop.hits & probes]
        # The first case of each test comes before the second of any.
        by_test = grouped((prop.item.id.partition("[")[0], prop) for prop in reaching)
        ordered = list(in_turn(by_test.values()))[:_MOST_TESTS]
        seconds = itertools.accumulate(p.recorded.wall for p in ordered)
        chosen = [p for p, sum_ in zip(ordered, seconds, strict=True) if sum_ < _SECONDS_OF_TESTS]
        job = Watch(
            Replay(None, shrink=False, most=_EXAMPLES), NoteCalls(self._runner.imports.copy())
        )

        def note(programs: Programs, part: list[RecordedProperty]) -> None:
            for answer in programs.original.run([(p, job) for p in part], lambda: _WATCHED):
                if isinstance(answer.reply.details, Noted):
                    answers[answer.prop] = answer.reply.details

        chosen = sorted(chosen or ordered[:1], key=lambda prop: prop.position or 0)
        trial.workers.share(note, [chosen[: len(chosen) // 2], chosen[len(chosen) // 2 :]])
        notes = [answers[prop] for prop in chosen if prop in answers]
        for each in notes:
            self._runner.learn(each.imports)
        direct, indirect, values = (
            _merged(getattr(each, part) for each in notes) for part in Noted._fields[:3]
        )
        self.tests_own = {script for scripts in direct.values() for script in scripts}
        # What the project passes to its own public names may be nothing that a user would.
        groups = [[(s, 0) for s in scripts[:_MOST_OF_A_NAME]] for scripts in direct.values()]
        groups += [[(s, 1) for s in indirect[name][:3]] for name in indirect.keys() - direct.keys()]
        return list(in_turn(sorted(groups)))[:_MOST_NOTED], values

    def _calls_of(self, entry: Entry) -> Iterator[Variation]:
        space = [each.samples for each in entry.parameters]
        is_finite = all(each.is_finite for each in entry.parameters) and bool(space)
        if is_finite and math.prod(map(len, space)) <= _LARGEST_WHOLE_SPACE and not entry.owner:
            lists = (_written(entry.parameters, each) for each in itertools.product(*space))
            scripts = [call_text(entry, "", arguments) for arguments in lists]
            self.whole_spaces[entry.file, entry.function] = scripts
            yield from ((script, 0) for script in scripts)
        # Where the tests make the objects of a class in another way, so do its users.
        is_unusual = entry.owner in self.receivers and not any(
            f"{entry.name}(" in script for script in self.tests_own
        )
        for arguments, oddness in self._arguments(entry):
            yield call_text(entry, "", arguments), oddness + is_unusual

    def _arguments(self, entry: Entry) -> Iterator[tuple[list[str], int]]:
        required = [each for each in entry.parameters if each.is_required]
        known = [self._values(each, entry) for each in required]
        choices = [values or list(_GUESSES) for values in known]
        alike = ([each[n % len(each)] for each in choices] for n in range(len(_GUESSES)))
        lists = itertools.chain(map(tuple, alike), itertools.product(*choices))
        for values in dict.fromkeys(itertools.islice(lists, _MOST_ARGUMENT_LISTS)):
            yield _written(required, values), int(not all(known))

    def _values(self, parameter: Parameter, entry: Entry) -> list[str]:
        classes = (*parameter.classes, *[entry.owner] * (parameter.name == "other"))
        objects = (each for owner in classes for each in self.receivers.get(owner, ()))
        made = [each.expression for each in objects if not each.setup][:3]
        return list(dict.fromkeys([*made, *self.vocabulary.for_parameter(parameter)]))

    def _add(self, variations: Iterable[Variation]) -> None:
        self.scripts += self._runner.try_everywhere(variations)
        by_state: dict[tuple[str, str], Receiver] = {}
        for script in sorted(self.scripts, key=self._runner.rank):
            for receiver in self.receivers_after(script):
                state = _state_of(self._runner.originals[script], bool(receiver.setup))
                by_state.setdefault((receiver.owner, state), receiver)
        for owner, found in grouped((r.owner, r) for r in by_state.values()).items():
            plainest = [each for each in found if each.oddness == found[0].oddness]
            half = _MOST_RECEIVERS // 2
            others = plainest[half:]
            self.receivers[owner] = plainest[:half] + others[:: len(others) // half or 1][:half]


def _state_of(observation: Observation, is_receiver: bool) -> str:
    is_result = bool(observation.result_class) or not is_receiver
    return repr([v for path, v in observation.facets.items() if (RESULT in path) == is_result])


def _operand(line: str, index: int) -> ast.expr:
    return operands(main_expression(ast.parse(line).body[0]))[index]


def _written(parameters: Sequence[Parameter], values: Sequence[str]) -> list[str]:
    pairs = zip(parameters, values, strict=True)
    return [f"{each.name}=" * (each.passed == "keyword") + value for each, value in pairs]


def _merged(parts: Iterable[Mapping[str, list[str]]]) -> dict[str, list[str]]:
    """Each list without repeats, the shortest first."""
    pairs = ((name, text) for part in parts for name, texts in part.items() for text in texts)
    return {
        name: sorted(set(texts), key=lambda text: (len(text), text))
        for name, texts in grouped(pairs).items()
    }
