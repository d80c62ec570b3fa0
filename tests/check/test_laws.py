"""The engine's own laws, over generators that are themselves generated."""

from zlib import crc32

from mutator.check import Failed, assume, check, for_all, gen, minimize, removals, settings
from mutator.check.draws import Example, Source
from mutator.check.shrink import shrink


def nested(leaf):
    tree = gen.deferred(lambda: gen.one_of(gen.tuples(tree, tree), leaf))
    return tree


@gen.composite
def counted(draw, element):
    return [draw(element) for _ in range(draw(gen.integers(0, 3)))]


def digest(value):
    return crc32(repr(value).encode())


LEAVES = [
    gen.booleans(),
    gen.integers(),
    gen.integers(-3, 300),
    gen.floats(),
    gen.floats(-1, 2.5),
    gen.text(max_size=4),
    gen.just("constant"),
    gen.sets(gen.below(6), min_size=2).map(sorted),
    gen.sized(gen.just),
]
WRAPPERS = [
    lambda inner: gen.lists(inner, max_size=4),
    lambda inner: gen.lists(inner, min_size=2, max_size=3),
    lambda inner: gen.lists(inner, length=gen.below(4)),
    lambda inner: gen.tuples(inner, gen.below(3), inner),
    lambda inner: gen.one_of(inner, gen.binary(max_size=3)),
    lambda inner: gen.dictionaries(gen.below(4), inner),
    lambda inner: inner.filter(lambda value: digest(value) % 8),
    lambda inner: gen.below(3).flatmap(lambda n: gen.lists(inner, min_size=n, max_size=n)),
    lambda inner: gen.recursive(inner, gen.lists, max_leaves=4),
    nested,
    counted,
]


@gen.composite
def generators(draw):
    values = draw(gen.sampled_from(LEAVES))
    for wrap in draw(gen.lists(gen.sampled_from(WRAPPERS), max_size=2)):
        values = wrap(values)
    return values


seeds, sizes = gen.below(2**32), gen.integers(1, 100)


def rebuilt(values, example):
    source = Source.replay(example)
    return repr(source.draw(values)), source.example()


def erratic(value):
    """A property with no pattern that a shrinker could lean on."""
    return digest(value) % 3 != 1


@settings(runs=500)
@for_all(values=generators(), seed=seeds, size=sizes)
def test_a_replay_builds_the_same_value_from_the_same_draws(values, seed, size):
    source = Source(seed, size)
    value = source.draw(values)
    assert rebuilt(values, source.example()) == (repr(value), source.example())


@settings(runs=500)
@for_all(values=generators(), draws=gen.lists(gen.integers(min_value=0)), size=sizes)
def test_any_draws_at_all_replay_to_an_example_that_is_stable(values, draws, size):
    value, example = rebuilt(values, Example(tuple(draws), size))
    assert rebuilt(values, example) == (value, example)


@settings(runs=150)
@for_all(values=generators(), seed=seeds, size=sizes, limit=gen.integers(1, 200))
def test_each_shrink_step_is_smaller_and_fails_within_the_limit(values, seed, size, limit):
    source, replays = Source(seed, size), []
    assume(not erratic(source.draw(values)))
    steps = [source.example()]

    def still_fails(candidate):
        replays.append(candidate)
        return not erratic(candidate.draw(values))

    shrunk = shrink(source.example(), still_fails, limit=limit, on_step=steps.append)
    keys = [(len(step.draws), step.draws) for step in steps]
    assert keys == sorted(set(keys), reverse=True)
    assert (shrunk.example, shrunk.shrinks) == (steps[-1], len(steps) - 1)
    assert len(replays) <= limit
    assert not any(erratic(Source.replay(step).draw(values)) for step in steps)


@for_all(values=generators(), seed=seeds)
def test_equal_arguments_give_equal_results(values, seed):
    first, again = (check(values, erratic, runs=5, seed=seed, shrink_limit=40) for _ in range(2))
    assert first == again


@for_all(values=generators(), seed=seeds)
def test_the_seed_and_size_of_a_failure_make_its_original_again(values, seed):
    found = check(values, erratic, runs=10, seed=seed, shrink_limit=0)
    assume(isinstance(found, Failed))
    assert repr(values.sample(1, seed=found.seed, size=found.size)[0]) == repr(found.original)


@for_all(xs=gen.lists(gen.below(5), max_size=12))
def test_minimize_ends_one_minimal(xs):
    assume(not erratic(xs))
    smallest = minimize(xs, lambda ys: not erratic(ys))
    assert not erratic(smallest)
    assert all(map(erratic, removals(smallest)))
