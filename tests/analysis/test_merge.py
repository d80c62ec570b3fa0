import pytest
from msgspec.structs import replace

from mutator.analysis.merge import merge
from mutator.analysis.verdicts import conclude
from mutator.errors import UsageError
from mutator.matrix import Property, Shard
from tests.analysis.matrices import drawn, random_rows

WHOLE = drawn(random_rows(1, 5, 11, "kcts....----") | {"idle": "." * 11})


def split(matrix, count):
    shards = {}
    for index in reversed(range(count)):
        mutants = matrix.mutants[index::count]
        ids = {mutant.id for mutant in mutants}
        cells = tuple(cell for cell in matrix.cells if cell.mutant in ids)
        shard = replace(matrix, mutants=mutants, cells=cells, shard=Shard(index + 1, count, "same"))
        shards[f"out{index + 1}"] = conclude(shard)
    return shards


def changed(**fields):
    shards = split(WHOLE, 3)
    return shards | {"out2": replace(shards["out2"], **fields)}


@pytest.mark.parametrize("count", [1, 3, 11, 14])
def test_merged_shards_equal_one_run(count):
    assert merge(split(WHOLE, count)) == WHOLE


def test_shards_may_differ_in_time_and_in_what_pytest_printed():
    slower = tuple(replace(prop, seconds=9.0, output="at 0x7f") for prop in WHOLE.properties)
    assert merge(changed(properties=slower)).cells == WHOLE.cells


def test_drawings_sources_and_warnings_are_joined():
    shards = changed(drawings={"d": "#"}, sources={"b.py": ""}, warnings=("stale", "slow"))
    last = replace(shards["out3"], drawings={"a": "."}, warnings=("stale",))
    merged = merge(shards | {"out3": last})
    assert list(merged.drawings.items()) == [("a", "."), ("d", "#")]
    assert merged.warnings == ("stale", "slow")
    assert list(merged.sources) == ["b.py", "calc.py"]


def test_one_unfinished_shard_leaves_the_matrix_incomplete():
    merged = merge(changed(complete=False))
    assert not merged.complete
    assert merged.properties[-1].verdict is None


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"shard": None}, "out2: not a shard"),
        ({"shard": Shard(0, 3, "same")}, "out2: not a shard"),
        ({"shard": Shard(4, 3, "same")}, "out2: not a shard"),
        ({"shard": Shard(1, 3, "same")}, "out2 and out1 are both shard 1/3"),
        ({"shard": Shard(2, 4, "same")}, "of 3 shards, the other of 4"),
        ({"shard": Shard(2, 3, "other")}, "checkouts or command lines differ"),
        ({"seed": 5}, "seeds are 0 and 5"),
        ({"first_kill": True}, "--first-kill"),
        ({"sources": {"calc.py": "edited"}}, "different versions of 'calc.py'"),
        ({"properties": (*WHOLE.properties, Property(id="new", kind="example"))}, "first at 'new'"),
        ({"properties": WHOLE.properties[:-1]}, "first at 'idle'"),
        ({"properties": tuple(replace(p, examples=5) for p in WHOLE.properties)}, "first at 'p0'"),
        ({"mutants": (), "cells": ()}, "hold 4, 0, 3 mutants"),
        ({"mutants": WHOLE.mutants[::3], "cells": ()}, "'m0' is in 2 shards"),
    ],
)
def test_a_shard_that_does_not_belong_is_refused(fields, message):
    with pytest.raises(UsageError, match=message):
        merge(changed(**fields))


def test_missing_shards_are_named():
    with pytest.raises(UsageError, match="Missing shards: 1/3, 3/3"):
        merge({"out2": split(WHOLE, 3)["out2"]})
    with pytest.raises(UsageError, match="--shard 1/2"):
        merge({"out2": split(WHOLE, 2)["out2"]})
    with pytest.raises(UsageError, match="no shards"):
        merge({})
