"""Generators whose values go on drawing while the property's body runs: `data` and `functions`.

Each such value keeps a log of what it has drawn, which is what a failure's report shows of it.
"""

import inspect
from collections.abc import Callable, Hashable, Iterable
from functools import partial
from typing import Any, NoReturn, TypeVar, get_args, get_type_hints

from mutator.check.draws import Example, Replay, Source
from mutator.check.generator import Gen, require_gen
from mutator.check.validation import require_callable

from .combinators import none
from .containers import lists
from .from_types import from_type
from .snapshots import snapshot

T = TypeVar("T")


class _Drawing:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._log: list[Any] = []
        source.logs = (*source.logs, self._log)

    def __reduce__(self) -> NoReturn:
        raise TypeError("A value of gen.data() or gen.functions() belongs to its run.")

    def __deepcopy__(self, memo: object) -> "_Drawing":
        return self


def rebuild(build: Callable[[Source], T], example: Example, logs: Iterable[list[Any]]) -> T:
    """Build an example's value again, as if the body had drawn what these logs hold."""
    source = Replay(example)
    value = build(source)
    for new, old in zip(source.logs, logs, strict=False):
        new[:] = old
    return value


class Data(_Drawing):
    """The value of `gen.data()`."""

    def draw(self, gen: Gen[T], label: object = None) -> T:
        """Make a value of `gen`. A failure's report lists it, under the label if there is one."""
        value = self._source.draw(require_gen("draw", gen))
        self._log.append((label, snapshot(value)))
        return value

    def __repr__(self) -> str:
        drawn = (f"{value!r}" if name is None else f"{name}={value!r}" for name, value in self._log)
        return f"data({', '.join(drawn)})"


def data() -> Gen[Data]:
    """An object whose `draw(generator)` makes values inside the property's body."""
    return Gen(Data, "data")


class _Function(_Drawing):
    def __init__(
        self, source: Source, like: Callable[..., object], results: Gen[Any], pure: bool
    ) -> None:
        super().__init__(source)
        self._results, self._pure = results, pure
        self.__signature__ = inspect.signature(like)
        self.__name__ = self.__qualname__ = getattr(like, "__name__", "function")

    def __call__(self, /, *args: object, **kwargs: object) -> Any:
        bound = self.__signature__.bind(*args, **kwargs)
        bound.apply_defaults()
        call = (bound.args, bound.kwargs)
        if self._pure:
            for earlier, result, _ in self._log:
                if earlier == call:
                    return result
        result = self._source.draw(self._results)
        # An argument that is compared by identity is its own snapshot.
        self._log.append((snapshot(call), result, snapshot(result)))
        return result

    def __repr__(self) -> str:
        calls = []
        for (args, kwargs), _, result in self._log:
            arguments = [*map(repr, args), *(f"{name}={one!r}" for name, one in kwargs.items())]
            calls.append(f"({', '.join(arguments)}) -> {result!r}")
        return f"<function: {'; '.join(calls) or 'never called'}>"


def functions(
    *,
    like: Callable[..., object] = lambda: None,
    returns: Gen[Any] | None = None,
    pure: bool = False,
) -> Gen[Callable[..., Any]]:
    """Functions that take the arguments of `like`, and return a value of `returns` for each call.

    Without `returns`, the values come from `like`'s return annotation, or else they are None. A
    `pure` function gives the same result for equal arguments.
    """
    require_callable("functions", like)
    is_async = inspect.iscoroutinefunction(like) or inspect.isasyncgenfunction(like)
    yields = inspect.isgeneratorfunction(like) or inspect.isasyncgenfunction(like)
    if pure and (is_async or yields):
        raise ValueError("functions: pure=True needs a plain function, and `like` is not one.")
    if returns is None:
        kind = (
            get_type_hints(like, include_extras=True).get("return") if _is_annotated(like) else None
        )
        returns = (
            from_type(next(iter(get_args(kind)), None) if yields else kind) if kind else none()
        )
    results = lists(returns) if yields else require_gen("functions", returns)

    def make(source: Source) -> Callable[..., Any]:
        function = _Function(source, like, results, pure)
        return _of_its_kind(function, is_async, yields) if is_async or yields else function

    return Gen(make, "functions", like, returns, pure)


def _is_annotated(like: Hashable) -> bool:
    return inspect.isroutine(like) and "return" in inspect.get_annotations(like)


def _of_its_kind(function: _Function, is_async: bool, yields: bool) -> Callable[..., Any]:
    """Wrap it in a real coroutine function or generator function, as `inspect` would know one."""

    async def awaited(*args: object, **kwargs: object) -> Any:
        return function(*args, **kwargs)

    def iterated(*args: object, **kwargs: object) -> Any:
        yield from function(*args, **kwargs)

    async def streamed(*args: object, **kwargs: object) -> Any:
        for item in function(*args, **kwargs):
            yield item

    wrapper: Any = streamed if is_async and yields else awaited if is_async else iterated
    return _Wrapped(wrapper, function)


class _Wrapped(partial):  # type: ignore[type-arg]
    """`inspect` looks through a `partial` for the kind of function. This one shows its calls."""

    def __new__(cls, wrapper: Callable[..., Any], function: _Function) -> "_Wrapped":
        wrapped = super().__new__(cls, wrapper)
        vars(wrapped).update(
            function=function, __signature__=function.__signature__, __name__=function.__name__
        )
        return wrapped

    def __repr__(self) -> str:
        return repr(vars(self)["function"])
