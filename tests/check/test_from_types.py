import enum
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, make_dataclass
from typing import Annotated, Generic, Literal, NamedTuple, NewType, Optional, TypeVar, Union

import pytest

from mutator.check import Passed, check, for_all, gen

T = TypeVar("T")


class Colour(enum.Enum):
    RED = 1
    BLUE = 2


class Point(NamedTuple):
    x: int
    colour: "Colour"


class Chain(NamedTuple):
    rest: Optional["Chain"]


@dataclass
class Tree(Generic[T]):
    value: T
    children: "list[Tree[T]]"
    visits: int = field(init=False, default=0)


def simplest(kind):
    return check(kind, lambda value: False).shrunk


@pytest.mark.parametrize(
    "kind, expected",
    [
        (int, 0),
        (bool, False),
        (float, 0.0),
        (complex, 0j),
        (str, ""),
        (bytes, b""),
        (None, None),
        (list[int], []),
        (Sequence[str], []),
        (set[int], set()),
        (frozenset[int], frozenset()),
        (Mapping[str, int], {}),
        (tuple[int, str], (0, "")),
        (tuple[int, ...], ()),
        (tuple[()], ()),
        (int | None, None),
        (Literal["a", "b"], "a"),
        (Annotated[int, gen.integers(5, 9)], 5),
        (Annotated[int, "a note"], 0),
        (NewType("Age", int), 0),
        (Colour, Colour.RED),
        (Point, Point(0, Colour.RED)),
        (Chain, Chain(None)),
        (Tree[str], Tree("", [])),
    ],
)
def test_a_type_shrinks_to_its_simplest_value(kind, expected):
    assert repr(simplest(kind)) == repr(expected)


def test_a_union_gives_each_of_its_members():
    assert set(map(type, gen.from_type(int | str | None).sample(50))) == {int, str, type(None)}


def test_a_generic_recursive_dataclass_keeps_its_type_argument_all_the_way_down():
    def values(tree):
        return [tree.value, *(value for child in tree.children for value in values(child))]

    found = check(Tree[bool], lambda tree: not any(child.children for child in tree.children))
    assert list(map(repr, values(found.shrunk))) == ["False"] * 3


def test_a_class_made_in_a_function_may_refer_to_itself():
    @dataclass
    class Node:
        next: "Node | None"

    assert check(Node, lambda node: node.next is None).shrunk == Node(Node(None))


def test_an_inherited_field_is_resolved_in_the_module_that_wrote_it():
    base = make_dataclass("Base", [("colour", "Colour")])
    derived = make_dataclass("Derived", [], bases=(base,))
    base.__module__, derived.__module__ = __name__, "os"
    assert simplest(derived) == derived(Colour.RED)


def test_many_classes_that_all_refer_to_each_other_give_small_values(monkeypatch):
    fields = [("left", "Term"), ("right", "Term")]
    kinds = [make_dataclass(f"Operator{number}", fields) for number in range(12)]
    for kind in kinds:
        kind.__module__ = __name__
    monkeypatch.setitem(globals(), "Term", term := Union[(*kinds, int)])
    assert check(term, lambda value: repr(value).count("Operator") < 100) == Passed(100, 0, {})


@pytest.mark.skipif(sys.version_info < (3, 12), reason="needs the type statement")
def test_a_type_alias_may_be_recursive():
    names = {}
    exec("type Nested = int | list[Nested]", names)
    found = check(names["Nested"], lambda value: not repr(value).startswith("[["))
    assert found.shrunk == [[]]


def test_builds_fills_in_required_arguments_from_annotations():
    def describe(count: int, /, name: str, colour: Colour, extra: object = "default"):
        return count, name, colour, extra

    assert simplest(gen.builds(describe, name=gen.just("x"))) == (0, "x", Colour.RED, "default")


def test_an_unsupported_type_is_reported_with_its_parameter_and_field():
    @dataclass
    class Job:
        lock: object

    @for_all
    def prop(jobs: list[Job]): ...

    with pytest.raises(TypeError, match=r"'jobs' of prop: parameter 'lock' of Job: cannot gen"):
        prop()


def test_a_bare_container_is_told_to_say_what_it_holds():
    with pytest.raises(TypeError, match="does not say what it holds"):
        gen.from_type(list)
