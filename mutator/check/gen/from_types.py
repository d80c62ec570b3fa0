"""Generators derived from types and from annotated signatures."""

import inspect
import sys
from collections import OrderedDict, abc, deque
from collections.abc import Callable, Iterable, Mapping
from dataclasses import InitVar, is_dataclass
from enum import Enum
from types import NoneType, SimpleNamespace, UnionType
from typing import (
    Annotated,
    Any,
    Literal,
    NewType,
    TypeVar,
    Union,
    get_args,
    get_origin,
    get_type_hints,
    overload,
)

from mutator.check.draws import Source
from mutator.check.generator import Gen, require_gen
from mutator.check.validation import require_callable

from .combinators import none, one_of, sampled_from, spell_each, tuples
from .containers import binary, dictionaries, frozensets, lists, sets, text
from .recursion import deferred
from .scalars import booleans, floats, integers

T = TypeVar("T")

_SCALARS: dict[object, Callable[[], Gen[Any]]] = {
    None: none,
    NoneType: none,
    bool: booleans,
    int: integers,
    float: floats,
    complex: lambda: builds(complex, floats(), floats()),
    str: text,
    bytes: binary,
    bytearray: lambda: binary().map(bytearray),
}
_CONTAINERS: dict[object, Callable[..., Gen[Any]]] = {
    **dict.fromkeys([list, abc.Sequence, abc.MutableSequence, abc.Collection, abc.Iterable], lists),
    **dict.fromkeys([set, abc.Set, abc.MutableSet], sets),
    **dict.fromkeys([dict, abc.Mapping, abc.MutableMapping], dictionaries),
    frozenset: frozensets,
    deque: lambda elements: lists(elements).map(deque),
    OrderedDict: lambda keys, values: dictionaries(keys, values).map(OrderedDict),
}


class UnsupportedType(TypeError):
    """No generator can be derived from a type."""


@overload
def from_type(kind: type[T]) -> Gen[T]: ...
@overload
def from_type(kind: object) -> Gen[Any]: ...
def from_type(kind: object) -> Gen[Any]:
    """The generator for a type. If `kind` is a generator already, it is returned as it is."""
    return _Deriver().derive(kind, {})


def builds(target: Callable[..., T], /, *args: Gen[Any], **kwargs: Gen[Any]) -> Gen[T]:
    """Results of calling `target`. Required arguments left out come from their annotations."""
    require_callable("builds", target)
    for gen in (*args, *kwargs.values()):
        require_gen("builds", gen)
    try:
        signature = inspect.signature(target)
    except ValueError:  # some builtins have none
        return _calls(target, args, kwargs)
    given = signature.bind_partial(*args, **kwargs).arguments
    for parameter in named_parameters(signature):
        if parameter.name not in given and parameter.default is parameter.empty:
            gen = for_parameter(target, parameter)
            if parameter.kind is parameter.POSITIONAL_ONLY:
                args = (*args, gen)
            else:
                kwargs[parameter.name] = gen
    return _calls(target, args, kwargs)


def named_parameters(signature: inspect.Signature) -> list[inspect.Parameter]:
    return [
        parameter
        for parameter in signature.parameters.values()
        if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
    ]


def for_parameter(
    owner: Callable[..., object],
    parameter: inspect.Parameter,
    given: object = inspect.Parameter.empty,
) -> Gen[Any]:
    """The generator for a parameter: from the type or generator `given`, or its annotation."""
    kind = parameter.annotation if given is parameter.empty else given
    return _Deriver().derive_part(owner, parameter.name, kind, {})


def _calls(
    target: Callable[..., T], args: Iterable[Gen[Any]], kwargs: Mapping[str, Gen[Any]]
) -> Gen[T]:
    named = tuple(kwargs.items())

    def make(source: Source) -> T:
        values, keywords = [*map(source.draw, args)] if args else (), {}
        for name, gen in named:
            keywords[name] = source.draw(gen)
        return target(*values, **keywords)

    def spell(value: object) -> list[int] | None:
        if args or type(value) is not target or not _is_record(type(value)):
            return None
        return spell_each(kwargs.values(), (getattr(value, name, ...) for name in kwargs))

    name = getattr(target, "__name__", "builds")
    return Gen(make, name, *args, *named, spell=spell, target=target)


_Variables = Mapping[object, Gen[Any]]


class _Deriver:
    """Derives generators from types.

    It tracks the types that it is in the middle of, so that a recursive type gets a generator that
    refers to itself.
    """

    def __init__(self) -> None:
        self.known: dict[object, Gen[Any]] = {}
        self.inside: set[object] = set()
        self.recursive: set[object] = set()
        self.classes: dict[str, object] = {}  # resolves the names of classes local to a function

    def derive_part(self, owner: Any, name: str, kind: object, variables: _Variables) -> Gen[Any]:
        """Derive the generator of a parameter or field, and name that in any error."""
        where = f"parameter {name!r} of {getattr(owner, '__name__', owner)}"
        if kind is inspect.Parameter.empty:
            raise UnsupportedType(f"{where} has no annotation. Add one, or give it a generator.")
        try:
            return self.derive(self._evaluate(owner, name, kind), variables)
        except (UnsupportedType, NameError) as error:
            raise UnsupportedType(f"{where}: {error}") from None

    def _evaluate(self, owner: Any, name: str, kind: object) -> object:
        """Resolve the names in a quoted annotation, in the module that wrote it."""
        if isinstance(kind, Gen):
            return kind
        for base in getattr(owner, "__mro__", ()):
            if name in inspect.get_annotations(base):
                owner = base
                break
        module = sys.modules.get(getattr(owner, "__module__", ""))
        names = getattr(inspect.unwrap(owner), "__globals__", getattr(module, "__dict__", {}))
        own = {variable.__name__: variable for variable in getattr(owner, "__type_params__", ())}
        holder = SimpleNamespace(__annotations__={name: kind})
        return get_type_hints(holder, names, self.classes | own, include_extras=True)[name]

    def derive(self, kind: Any, variables: _Variables) -> Gen[Any]:
        if isinstance(kind, Gen):
            return kind
        if type(kind).__hash__ is None:
            raise UnsupportedType(f"{kind!r} is neither a generator nor a type.")
        origin, args = get_origin(kind) or kind, get_args(kind)

        def parts() -> list[Gen[Any]]:
            return [self.derive(arg, variables) for arg in args if arg is not ...]

        if origin in _SCALARS:
            return _SCALARS[origin]()
        if origin in variables:
            return variables[origin]
        if origin is Annotated:
            given = [note for note in args[1:] if isinstance(note, Gen)]
            return given[-1] if given else self.derive(args[0], variables)
        if origin is Literal:
            return sampled_from(args)
        if origin in (Union, UnionType):
            args = tuple(sorted(args, key=lambda arg: arg is not NoneType))  # None is simplest
            return one_of(parts())
        if origin is tuple and hasattr(kind, "__args__"):
            return lists(*parts()).map(tuple) if ... in args else tuples(*parts())
        if origin is tuple or (origin in _CONTAINERS and not args):
            raise UnsupportedType(f"{kind!r} does not say what it holds, as list[int] does.")
        if origin in _CONTAINERS:
            return _CONTAINERS[origin](*parts())
        if isinstance(kind, NewType):
            return self.derive(kind.__supertype__, variables)
        if isinstance(kind, InitVar):
            return self.derive(kind.type, variables)
        if isinstance(kind, type) and issubclass(kind, Enum) and len(kind):
            return sampled_from(kind)
        if type(origin).__name__ == "TypeAliasType":
            own = dict(zip(origin.__type_params__, parts(), strict=False))
            return self._derive_once(
                (origin, *map(repr, own.values())), lambda: self.derive(origin.__value__, own)
            )
        if isinstance(origin, type) and _is_record(origin):
            own = dict(zip(getattr(origin, "__parameters__", ()), parts(), strict=False))
            return self._derive_once(
                (origin, *map(repr, own.values())), lambda: self._record(origin, own)
            )
        raise UnsupportedType(
            f"cannot generate {kind!r} from its type. Give a generator, such as gen.builds(...)."
        )

    def _derive_once(self, kind: tuple[object, ...], derive: Callable[[], Gen[Any]]) -> Gen[Any]:
        """Derive a type's generator and cache it. A type that contains itself gets a `deferred`."""
        if kind in self.inside:
            self.recursive.add(kind)
        elif kind not in self.known:
            self.inside.add(kind)
            self.known[kind] = deferred(lambda: gen)
            self.known[kind].parts = kind
            gen = derive()
            self.inside.remove(kind)
            if kind not in self.recursive:
                self.known[kind] = gen
        return self.known[kind]

    def _record(self, record: type, variables: _Variables) -> Gen[Any]:
        self.classes[record.__name__] = record
        fields = {
            field.name: self.derive_part(record, field.name, field.annotation, variables)
            for field in named_parameters(inspect.signature(record))
        }
        return _calls(record, (), fields)


def _is_record(kind: type) -> bool:
    return is_dataclass(kind) or (issubclass(kind, tuple) and hasattr(kind, "_fields"))
