"""What the engine finds that chance alone would not, and what its examples depend on."""

import functools
import inspect
import json
import sys
from dataclasses import dataclass
from enum import Enum

import pytest

from mutator.check import check, for_all, gen
from mutator.check.constants.reach import constants_of
from mutator.check.draws import Source

LIMIT = 24 * 3600
DOUBLE = 2 * LIMIT
ROLES = {"owner": 3, "auditor": 1}


@dataclass
class Order:
    total: int
    FREE_FROM = 7500

    def ships_free(self):
        return self.total > self.FREE_FROM

    def unrelated(self):
        return 31415


class Level(Enum):
    HIGH = "loud"


@functools.lru_cache
def cached(n, ceiling=6060):
    return n == ceiling


HANDLERS = {"a": lambda n: n == 7171}
KEYWORDS = "while lambda yield".split()  # noqa: SIM905


def among(words):
    return lambda s: s in words


pairs = gen.tuples(gen.integers(), gen.integers())

NEEDLES = [
    (int, lambda n: n == -4242, -4242),
    (int, lambda n: (n > 1000) != (n >= 1000), 1000),
    (int, lambda n: n - 1 == LIMIT, 86401),
    (int, lambda n: n == DOUBLE, 172800),
    (int, cached, 6060),
    (int, lambda n: any(handle(n) for handle in HANDLERS.values()), 7171),
    (int, functools.partial(lambda wanted, n: n == wanted, 5151), 5151),
    (
        Order,
        lambda order: order.ships_free() and not Order(order.total - 1).ships_free(),
        Order(7501),
    ),
    (pairs, lambda pair: pair == (404, 8080), (404, 8080)),
    (gen.lists(gen.integers(0, 9999)), lambda xs: xs == [31, 41, 59], [31, 41, 59]),
    (gen.lists(gen.integers(1, 999)), lambda xs: sum(xs) == 2500, [502, 999, 999]),
    (float, lambda x: x == 98.6, 98.6),
    (gen.characters(), lambda c: c == "\u20ac", "\u20ac"),
    (str, lambda s: s in ROLES and ROLES[s] == 1, "auditor"),
    (str, lambda s: s in KEYWORDS[1:2], "lambda"),
    (str, among({"sesame".upper()}), "SESAME"),
    (str, lambda s: s in Level._value2member_map_, "loud"),
    (str, lambda s: "<b>" in s[1:-1], "0<b>0"),
    (gen.text("abc"), lambda s: s == "abcabcabc", "abcabcabc"),
    (str, lambda s: s.isascii() and s.isdigit() and int(s) == 65535, "65535"),
    (bytes, lambda b: b.startswith(b"GIF89a"), b"GIF89a"),
    (str, lambda s: s == json.dumps(None), "null"),
    (tuple[str, str], lambda p: p[0] == p[1] and len(p[0]) >= 3, ("000", "000")),
    (tuple[Order, Order], lambda p: p[0] == p[1] and p[0].total > 9, (Order(10), Order(10))),
    (list[bool], lambda xs: len(xs) == 333, [False] * 333),
    (list[int], lambda xs: len(xs) > 700, [0] * 701),
    (list[None], lambda xs: len(xs).bit_length() > 7, [None] * 128),
]


@pytest.mark.parametrize("values, fails, smallest", NEEDLES)
def test_a_needle_is_found_and_shrunk(values, fails, smallest):
    assert check(values, lambda value: not fails(value), runs=1000).shrunk == smallest


def test_code_that_has_no_source_gives_its_constants_too():
    names = {}
    exec("LIMIT = 9182\ndef prop(n): return n != LIMIT and n != -55667", names)
    assert {9182, -55667} <= set(constants_of([names["prop"]]).integers(-(10**6), 10**6))


def test_only_the_code_that_is_named_counts_and_no_message_does():
    def prop(order):
        """Not 1111, nor this text."""
        assert order.ships_free(), "2222"
        raise ValueError(3333)

    constants = constants_of([prop, gen.from_type(Order)])
    assert (constants.integers(-(10**6), 10**6), constants.strings) == ([7500, 7501, 7499], [])


def test_what_a_property_has_stored_does_not_change_its_next_examples():
    seen, latest = [], 0

    def prop(n):
        nonlocal latest
        seen.append(latest := n + 1000)

    check(int, prop)
    check(int, prop)
    assert seen[:100] == seen[100:]


def test_a_module_that_only_the_body_imports_counts_before_it_has_run(tmp_path, monkeypatch):
    (tmp_path / "late_limits.py").write_text("CAP = 8642\n")
    (tmp_path / "late_rules.py").write_text(
        "from late_limits import *\ndef is_capped(n): return n == CAP\n"
    )
    monkeypatch.syspath_prepend(tmp_path)

    def prop(n):
        import late_rules

        return not late_rules.is_capped(n)

    try:
        assert check(int, prop).shrunk == 8642
    finally:
        del sys.modules["late_rules"], sys.modules["late_limits"]


@pytest.mark.parametrize("limit", [123456])
def test_a_fixtures_code_and_a_parameters_value_count(limit):
    @pytest.mark.parametrize("bound", [limit])
    @for_all(n=int)
    def by_parameter(n, bound):
        assert n != bound

    @for_all(n=int)
    def by_fixture(n, order):
        order.total = n
        assert order.ships_free() == (n >= order.FREE_FROM)

    for call in (lambda: by_parameter(bound=limit), lambda: by_fixture(order=Order(0))):
        with pytest.raises(AssertionError):
            call()


def test_draws_that_a_guide_proposed_replay_without_it():
    values = gen.from_type(tuple[list[str], set[int], float, bytes, dict[str, Order], list[str]])
    made = []

    def make(source):
        made.append((source, repr(source.draw(values))))

    check(gen.Gen(make, "noted", target=NEEDLES), lambda value: None, runs=300)
    assert any("auditor" in text for _, text in made)
    assert all(repr(Source.replay(source.example()).draw(values)) == text for source, text in made)


def test_a_generator_that_waits_for_another_value_gets_one():
    @gen.composite
    def distinct(draw):
        found = set()
        while len(found) < 30:
            found.add(draw(gen.integers()))
        return found

    assert check(distinct(), lambda found: len(found) != 4242, runs=20).discards == 0


def test_data_is_shrunk_and_shown_as_it_was_drawn():
    def prop(data):
        xs = data.draw(gen.lists(gen.integers(), min_size=1), label="xs")
        xs.append(data.draw(gen.sampled_from(xs)))
        assert xs[-1] < 10

    assert repr(check(gen.data(), prop).shrunk) == "data(xs=[10], 10)"


def test_a_generated_function_keeps_to_its_model_and_shows_its_calls():
    def model(a, b=0) -> int: ...

    assert check(gen.functions(like=model, pure=True), lambda f: f(1) == f(1, b=0))
    found = check(gen.functions(like=model), lambda f: f(1) == f(1))
    assert repr(found.shrunk) == "<function: (1, 0) -> 0; (1, 0) -> 1>"
    assert isinstance(check(gen.functions(), lambda f: f(1)).error, TypeError)


def test_a_generated_function_is_async_or_yields_if_its_model_does():
    async def fetch(key) -> bool: ...

    async def prop(f):
        assert inspect.iscoroutinefunction(f)
        return not await f("key")

    assert repr(check(gen.functions(like=fetch), prop).shrunk) == "<function: ('key') -> True>"
    streams = gen.functions(like=lambda: (yield), returns=gen.below(9))
    assert repr(check(streams, lambda f: sum(f()) < 8).shrunk) == "<function: () -> [8]>"


def test_permutations_shrink_towards_the_order_given():
    assert check(gen.permutations("abcdef"), lambda p: p[-1] == "f").shrunk == [*"abcdfe"]


def test_the_alternatives_of_a_chain_of_bars_are_equally_likely():
    letters = (gen.just("a") | gen.just("b") | gen.just("c")).sample(900)
    assert all(250 < letters.count(letter) < 350 for letter in "abc")


@pytest.mark.parametrize("suggest", [lambda n: [n // 2, n - 1, n - 2], lambda n: [n - 1]])
def test_an_own_shrinker_goes_on_past_what_a_filter_refuses(suggest):
    evens = gen.integers(100, 300).with_shrinker(suggest).filter(lambda n: n % 2 == 0)
    assert {check(evens, lambda n: n < 51, seed=seed).shrunk for seed in range(5)} == {52}


def test_the_candidates_for_a_value_can_be_listed():
    assert gen.integers().shrinks(0) == []
    assert gen.integers().shrinks(100)[0] == 0
    assert {(), (1,), (0, 2)} <= set(map(tuple, gen.lists(gen.below(9)).shrinks([1, 2])))
    assert gen.below(9).map(str).shrinks("1") == ["0"]
    assert gen.below(9).with_shrinker(range).shrinks(3) == [0, 1, 2]
    with pytest.raises(ValueError, match="no way for below"):
        gen.below(9).shrinks(9)
