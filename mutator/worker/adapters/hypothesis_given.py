"""The adapter for Hypothesis. Every use of its internals is here or in `hypothesis_reuse`."""

import inspect
import re
import types
import unittest
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from random import Random
from typing import Any, Literal

from hypothesis import HealthCheck, Phase, Verbosity, core, errors, given, settings, stateful
from hypothesis._settings import local_settings
from hypothesis.control import BuildContext
from hypothesis.database import choices_from_bytes, choices_to_bytes
from hypothesis.internal import filtering, healthcheck
from hypothesis.internal.conjecture import providers
from hypothesis.internal.conjecture.data import ConjectureData, Status
from hypothesis.internal.conjecture.engine import ConjectureRunner, RunIsComplete
from hypothesis.internal.conjecture.shrinker import sort_key
from hypothesis.internal.entropy import get_seeder_and_restorer
from hypothesis.internal.escalation import InterestingOrigin
from hypothesis.reporting import with_reporter
from hypothesis.strategies import DataObject, integers

from mutator.wire.messages import Draws
from mutator.wire.text import storable
from mutator.worker.examples.as_python import LONGEST

from .base import SHRINK_LIMIT, Arguments, Case, Discard, Driver, GaveUp, Shrunk
from .hypothesis_reuse import Noting, Parts, Reusing, recipe_of_all, shape_of

# Hypothesis calls these through the module, and none is part of its typed interface.
_core: Any = core
_State = _core.StateForActualGivenExecution
_run_engine = _State.run_engine
_run_explicit = _core.execute_explicit_examples

_DRAW_LINE = re.compile(r"Draw \d+(?: \(.*?\))?: (.*)", re.DOTALL)
_ORIGIN = InterestingOrigin.from_exception(AssertionError())
_EXPLICIT = "example"


class _OutOfReplays(BaseException):
    pass


def take_over(driver: Driver, seed: int, is_source: Callable[[str], bool]) -> None:
    """Hand each `@given` function to `driver` at the point where its engine would start."""
    busy = False

    def is_property(state: Any) -> bool:
        # `find` and `.example()` use `@given` too, as may the body of a property.
        module = getattr(state.test, "__module__", None) or ""
        return not busy and (module == stateful.__name__ or not module.startswith("hypothesis."))

    def run_engine(state: Any) -> None:
        nonlocal busy
        if not is_property(state):
            return _run_engine(state)  # type: ignore[no-any-return]
        busy = state.ever_executed = True
        try:
            with Given(state).running() as search:
                driver(search)
        finally:
            busy = False

    def run_explicit(state: Any, *arguments: Any) -> Any:
        if not is_property(state):
            return _run_explicit(state, *arguments)
        if not {Phase.reuse, Phase.generate} & set(state.settings.phases):
            run_engine(state)  # Hypothesis would return before it got there
        return ()

    _call_filters_in_sources(is_source)
    _State.run_engine = run_engine
    _core.execute_explicit_examples = run_explicit
    _core.get_random_for_wrapped_test = lambda test, wrapped: _random_for(wrapped, seed)
    for module in (core, healthcheck, stateful):
        module.fail_health_check = lambda *arguments: None  # type: ignore[attr-defined]
    # It mixes literals from local modules into its draws. Only the sources' should count.
    providers.is_local_module_file = is_source  # type: ignore[attr-defined,assignment]
    _forget_literals()


def _forget_literals() -> None:
    """A draw during collection may have read those of every local module."""
    known = providers._local_constants
    for pool in (known.integers, known.floats, known.bytes, known.strings):
        pool.clear()
    providers.CONSTANTS_CACHE.cache.clear()
    providers._seen_modules.clear()
    providers._sys_modules_len = None


def _call_filters_in_sources(is_source: Callable[[str], bool]) -> None:
    """Hypothesis would replace a simple predicate by bounds read from its unmutated text."""
    bounds_of = filtering.get_numeric_predicate_bounds

    def bounds_and_predicate(predicate: Any) -> Any:
        bounds = bounds_of(predicate)
        code = getattr(predicate, "__code__", None)
        is_ours = code and is_source(code.co_filename)
        return bounds._replace(predicate=predicate) if is_ours else bounds

    filtering.get_numeric_predicate_bounds = bounds_and_predicate


def _random_for(wrapped: Any, seed: int) -> Random:
    wrapped._hypothesis_internal_use_generated_seed = None
    pinned = wrapped._hypothesis_internal_use_seed
    return Random(f"{seed} {wrapped.__qualname__}" if pinned is None else pinned)


class GivenCase:
    def __init__(self, search: "Given", data: Any, explicit: int | None, shown: bool) -> None:
        self._search, self._data, self._explicit, self._shown = search, data, explicit, shown
        self._reported: list[Any] = []
        self._interactive: list[str] = []  # the names of `st.data()` arguments
        self._body_may_draw = False

    def run(self, built: Callable[[Arguments], None]) -> None:
        search, data = self._search, self._data

        def build_and_call(data: Any) -> Any:
            if self._explicit is not None:
                return search.call_explicit(self._explicit, built)
            strategies = search.state.stuff.given_kwargs
            arguments = {name: data.draw(strategy) for name, strategy in strategies.items()}
            self._interactive = [n for n, v in arguments.items() if isinstance(v, DataObject)]
            built({n: v for n, v in arguments.items() if n not in self._interactive})
            self._body_may_draw = bool(self._interactive)
            return search.call(arguments)

        context = BuildContext(data, is_final=self._shown, wrapped_test=search.state.wrapped_test)
        with with_reporter(self._reported.append) if self._shown else nullcontext(), context:
            search.execute(data, build_and_call)

    def draws(self) -> Draws:
        if self._explicit is not None:
            return _EXPLICIT, self._explicit
        return (choices_to_bytes(self._data.choices).hex(),)

    def parts(self) -> object:
        return Parts(self._data.prefix, self._data.by_place)

    def shape(self) -> int:
        return shape_of(self._data.nodes) + getattr(self._data, "reused_shape", 0)

    def order(self) -> Any:
        return sort_key(self._data.nodes)

    def draw_count(self) -> int:
        # One that may draw in its body counts as having done so: no copy could stand in for it.
        return len(self._data.nodes) + self._body_may_draw

    def classes(self) -> list[str]:
        events = self._data.events.items()
        return [name if value == "" else f"{name}: {value}" for name, value in events]

    def shown(self, arguments: dict[str, str]) -> dict[str, str]:
        if self._search.state.test.__module__ == stateful.__name__:
            return {"steps": storable("\n".join(self._reported), LONGEST)}
        drawn = [match[1] for line in self._reported if (match := _DRAW_LINE.fullmatch(line))]
        written = storable(f"[{', '.join(drawn)}]", LONGEST)
        return arguments | dict.fromkeys(self._interactive, written)


class Given:
    kind: Literal["hypothesis"] = "hypothesis"

    def __init__(self, state: Any) -> None:
        self.state = state
        phases = state.settings.phases
        self.runs: int = state.settings.max_examples if Phase.generate in phases else 0
        written = getattr(state.wrapped_test, "hypothesis_explicit_examples", ())
        self._explicit = list(reversed(written)) if Phase.explicit in phases else []
        self.fixed: list[Draws] = [(_EXPLICIT, index) for index in range(len(self._explicit))]
        self._seed_randoms, self._restore_randoms = get_seeder_and_restorer(0)
        self._no_draws = ConjectureData.for_choices([])

    @contextmanager
    def running(self) -> Iterator["Given"]:
        test_case = self.state.stuff.selfy
        with ExitStack() as stack:
            stack.callback(self._restore_randoms)
            stack.enter_context(local_settings(self.state.settings))
            # Copied arguments need no draws, but `assume`, `note` and `event` need a context.
            stack.enter_context(BuildContext(self._no_draws, wrapped_test=self.state.wrapped_test))
            if isinstance(test_case, unittest.TestCase):
                stack.callback(setattr, test_case, "subTest", test_case.subTest)
                test_case.subTest = types.MethodType(_core.fake_subTest, test_case)  # type: ignore[method-assign]
            yield self

    def generate(self, attempt: Callable[[Case], bool], runs: int, seed: int | None) -> None:
        counted = 0

        def test(data: Any) -> None:
            nonlocal counted
            if attempt(GivenCase(self, data, None, False)):
                counted += 1
            else:
                _conclude(data, Status.INVALID)

        if not self.runs:
            return
        random = self.state.random if seed is None else Random(f"{seed} {self.state.test.__name__}")
        self._runner(test, random, runs).run()
        if not counted:
            raise GaveUp("Hypothesis found no example that meets the test's assumptions.")

    def case(self, draws: Draws, *, shown: bool = False, parts: Any = None) -> Case:
        if draws[0] == _EXPLICIT:
            return GivenCase(self, ConjectureData.for_choices([]), draws[1], shown)
        data = Reusing(parts) if parts else Noting(Parts(_choices(draws), {}))
        return GivenCase(self, data, None, shown)

    def recipe(self) -> int | None:
        return recipe_of_all(self.state.stuff.given_kwargs)

    def check(self, arguments: Arguments) -> None:
        self._no_draws.target_observations.clear()
        self.execute(self._no_draws, lambda data: self.call(arguments))

    def shrink(self, draws: Draws, still_fails: Callable[[Case], bool]) -> Shrunk:
        smallest: list[Case] = []
        replays = 0

        def test(data: Any) -> None:
            nonlocal replays
            replays += 1
            if replays > SHRINK_LIMIT:
                raise _OutOfReplays
            case = GivenCase(self, data, None, False)
            try:
                if still_fails(case):
                    if not smallest or case.order() < smallest[-1].order():
                        smallest.append(case)
                    _conclude(data, Status.INTERESTING, _ORIGIN)
            except Discard:
                _conclude(data, Status.INVALID)

        runner = self._runner(test, Random(0), SHRINK_LIMIT)
        with suppress(_OutOfReplays, RunIsComplete, errors.Flaky):
            start = runner.cached_test_function(_choices(draws))
            if smallest:
                runner.shrink(start, lambda result: result.status == Status.INTERESTING)
        if not smallest:
            return Shrunk(draws, 0, False)
        return Shrunk(smallest[-1].draws(), len(smallest) - 1, replays > SHRINK_LIMIT)

    def execute(self, data: Any, function: Callable[[Any], Any]) -> None:
        if self.state.stuff.selfy is not None:
            data.hypothesis_runner = self.state.stuff.selfy
        try:
            self._seed_randoms()
        except AssertionError:  # older versions seed only once between restores
            self._restore_randoms()
            self._seed_randoms()
        try:
            try:
                self.state.test_runner(data, function)
            except BaseExceptionGroup:
                with _core.unwrap_markers_from_group():
                    raise
        except (errors.UnsatisfiedAssumption, errors.StopTest):
            raise Discard from None

    def call(self, arguments: Arguments) -> Any:
        stuff = self.state.stuff
        return self.state.test(*stuff.args, **stuff.kwargs, **arguments)

    def call_explicit(self, index: int, built: Callable[[Arguments], None]) -> Any:
        example = self._explicit[index]
        given = self.state.stuff.given_kwargs
        names = [name for name in inspect.signature(self.state.test).parameters if name in given]
        arguments = dict(zip(names, example.args, strict=False)) | example.kwargs
        built(arguments)
        if example.raises is None:
            return self.call(arguments)
        try:
            self.call(arguments)
        except _core.failure_exceptions_to_catch() as error:
            if not isinstance(error, example.raises):
                raise
        else:
            raise AssertionError("This example is marked `xfail`, and it passed.")

    def _runner(self, test: Callable[[Any], None], random: Random, runs: int) -> Any:
        chosen = settings(
            self.state.settings,
            backend="hypothesis",
            database=None,
            deadline=None,
            max_examples=runs,
            phases=(Phase.generate, Phase.target, Phase.shrink),
            suppress_health_check=list(HealthCheck),
            verbosity=Verbosity.quiet,
        )
        return ConjectureRunner(test, settings=chosen, random=random)


def _choices(draws: Draws) -> Any:
    return choices_from_bytes(bytes.fromhex(draws[0]))


def _conclude(data: Any, status: Status, origin: Any = None) -> None:
    if not data.frozen:
        data.conclude_test(status, origin)


def works() -> bool:
    """Generate, replay and shrink a sample property. It raises if the internals have moved."""
    shrunk: list[Arguments] = []

    def fails(case: Case) -> bool:
        case.run(shrunk.append)
        return bool(shrunk[-1]["x"] >= 2)

    def drive(state: Any) -> None:
        cases: list[Case] = []

        def keep(case: Case) -> bool:
            fails(case)
            cases.append(case)
            return True

        state.ever_executed = True
        with Given(state).running() as search:
            search.generate(keep, 4, 0)
            largest = max(cases, key=lambda case: case.order())
            search.check({"x": 0})
            smallest = search.shrink(largest.draws(), fails).draws
            fails(noted := search.case(smallest))
            fails(search.case(smallest, parts=noted.parts()))

    @settings(database=None, phases=[Phase.generate])
    @given(x=integers(0, 3))
    def sample(x: int) -> None:
        pass

    is_local = providers.is_local_module_file  # type: ignore[attr-defined]
    _State.run_engine = drive
    providers.is_local_module_file = lambda path: False  # type: ignore[attr-defined,assignment]
    try:
        sample()
    finally:
        _State.run_engine = _run_engine
        providers.is_local_module_file = is_local  # type: ignore[attr-defined]
        _forget_literals()
    return shrunk[-1] == {"x": 2}
