import json
import pickle

import pytest

from mutator.check import gen
from mutator.check.draws import Example, Source
from mutator.check.runs import GaveUp, explore, seed_for


def sources(runs, seed=0):
    seen = []
    explore(lambda source: seen.append(source) or source.below(2) >= 0, runs=runs, seed=seed)
    return seen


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


def test_each_run_goes_on_from_the_seed_that_the_one_before_left():
    first, second = sources(2, seed=7)
    assert (first.seed, second.seed) == (7, first.state)


@pytest.mark.parametrize("runs", [2, 30])
def test_size_grows_from_1_to_100(runs):
    sizes = [source.size for source in sources(runs)]
    assert (sizes[0], sizes[-1]) == (1, 100)
    assert sizes == sorted(sizes)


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


def test_exploring_gives_up_just_past_ten_discards_a_run():
    with pytest.raises(GaveUp, match="0 of 7 runs passed and 71 were discarded") as raised:
        explore(lambda source: False, runs=7, seed=0)
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)


def test_a_propertys_seed_depends_on_the_runs_seed_and_its_name():
    assert len({seed_for(seed, name) for seed in (0, 1) for name in "a\udc80"}) == 4
