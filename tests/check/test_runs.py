import pickle

import pytest

from mutator.check.runs import GaveUp, explore, seed_for


def sources(runs, seed=0):
    seen = []
    explore(lambda source: seen.append(source) or source.below(2) >= 0, runs=runs, seed=seed)
    return seen


def test_each_run_goes_on_from_the_seed_that_the_one_before_left():
    first, second = sources(2, seed=7)
    assert (first.seed, second.seed) == (7, first.state)


@pytest.mark.parametrize("runs", [2, 30])
def test_size_grows_from_1_to_100(runs):
    sizes = [source.size for source in sources(runs)]
    assert (sizes[0], sizes[-1]) == (1, 100)
    assert sizes == sorted(sizes)


def test_exploring_gives_up_just_past_ten_discards_a_run():
    with pytest.raises(GaveUp, match="0 of 7 runs passed and 71 were discarded") as raised:
        explore(lambda source: False, runs=7, seed=0)
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)


def test_a_propertys_seed_depends_on_the_runs_seed_and_its_name():
    assert len({seed_for(seed, name) for seed in (0, 1) for name in "a\udc80"}) == 4
