import json
import pickle

from mutator.check import gen
from mutator.check.draws import Example, Source


def test_the_stream_is_mulberry32():
    source = Source(0, 1)
    assert [source.random() for _ in range(3)] == [1144304738, 1416247, 958946056]


def test_below_is_one_output_modulo_n_and_records_the_reduced_value():
    source = Source(0, 1)
    assert [source.below(5), source.below(1), source.below(10)] == [3, 0, 6]
    assert source.example() == Example((3, 0, 6), 1)


def test_below_reaches_past_32_bits():
    assert max(gen.below(2**80).sample(20)) > 2**76


def test_a_replay_builds_a_recursive_value_that_is_larger_than_its_size():
    chain = gen.deferred(lambda: gen.one_of(gen.none(), gen.tuples(chain)))
    assert Source.replay(Example((1, 1, 1, 1, 0), 1)).draw(chain) == ((((None,),),),)


def test_a_replay_clamps_a_draw_that_is_out_of_range():
    source = Source.replay(Example((9, 1), 1))
    assert [source.below(3), source.below(3)] == [2, 1]
    assert source.example().draws == (2, 1)


def test_a_replay_clamps_a_biased_draw_too():
    assert Source.replay(Example((999,), 1)).draw(gen.integers(0, 5)) == 5


def test_a_replay_that_runs_out_goes_on_with_seeded_draws():
    ten = gen.tuples(*[gen.below(1000)] * 10)
    first, again = (Source.replay(Example((4,), 1)).draw(ten) for _ in range(2))
    assert first == again
    assert first[0] == 4
    assert len(set(first)) > 5


def test_an_example_survives_pickle_and_json():
    example = Example((1, 2**70), 3)
    draws, size = json.loads(json.dumps(example))
    assert pickle.loads(pickle.dumps(example)) == Example(tuple(draws), size) == example
