import asyncio
import os
import re
import threading
from itertools import count

import numpy
import pytest

from mutator.check import (
    Exhausted,
    Failed,
    Flaky,
    Passed,
    assume,
    check,
    classify,
    collect,
    example,
    for_all,
    gen,
    label,
    settings,
    takeover,
)
from mutator.check.draws import Source

digits = gen.below(10)
WORD = re.compile("[a-z]+")


def test_a_property_runs_100_times_unless_told_otherwise():
    assert check(int, lambda n: None) == Passed(100, 0, {})
    assert check(int, lambda n: False, runs=0) == Passed(0, 0, {})
    assert check(digits, settings(runs=7)(lambda n: None)).runs == 7


def test_settings_that_are_stacked_keep_what_the_other_gives():
    both = settings(runs=7) | settings(open_ok=True) | settings(shrink_limit=3)
    assert both == settings(runs=7, open_ok=True, shrink_limit=3)


@pytest.mark.parametrize(
    "prop, advice",
    [
        (lambda n: (n > 0, "message"), "assert condition, message"),
        (lambda n: (m < 0 for m in [n]), r"return all\("),
        (lambda n: 0, "Compare it"),
        (lambda n: [], "Compare it"),
        (lambda n: numpy.array([n]) < 0, r"\.all\(\)"),
        (lambda n: [re.match("", "")][0], "is not None"),
        (lambda n: re.fullmatch("never", str(n)), "is not None"),
        (lambda n: WORD.match(str(n)), "is not None"),
    ],
)
def test_a_body_that_returns_no_boolean_is_told_what_to_write(prop, advice):
    with pytest.raises(TypeError, match=advice):
        check(digits, prop)
    with pytest.raises(TypeError, match=advice):
        for_all(n=digits)(prop)()


def test_a_boolean_of_numpy_counts_as_one():
    assert check(digits, lambda n: numpy.int8(n) < 10)
    assert check(digits, lambda n: numpy.int8(n) < 5).shrunk == 5


def test_a_result_is_true_only_if_it_passed(capsys):
    assert check(digits, lambda n: n < 10)
    assert not check(digits, lambda n: 1 / n > 0)
    assert capsys.readouterr() == ("", "")


def test_a_failure_counts_its_runs_and_its_evaluations():
    calls = []
    found = check(gen.below(1000), lambda n: calls.append(n) or n < 900)
    assert calls[found.run] == calls[found.run + 1] == found.original
    assert len(calls) == found.run + 2 + found.evaluations


def test_a_body_that_changes_its_argument_does_not_change_the_report():
    found = check(list[int], lambda xs: not (xs and [xs.clear()]))
    assert found.original
    assert found.shrunk == [0]


def test_discarded_runs_are_not_counted():
    result = check(gen.below(10**6), lambda n: collect(n % 2) or assume(n % 2))
    assert (result.runs, result.classes) == (100, {"1": 100})
    assert result.discards > 50


def test_a_filter_that_gives_up_discards_the_run():
    assert check(digits.filter(lambda n: n > 10), bool, runs=3) == Exhausted(0, 31)


def test_except_exception_does_not_swallow_a_discard():
    def prop(n):
        try:
            assume(False)
        except Exception:
            return True

    assert check(int, prop, runs=1) == Exhausted(0, 11)


def test_classes_are_printed_as_percentages_of_the_passing_runs():
    runs = count()

    def prop(n):
        classify(next(runs) < 2, "early")
        classify(True, "any")
        classify(True, "any")

    lines = str(check(digits, prop, runs=8)).splitlines()
    assert lines[:3] == ["Passed 8 runs (0 discarded).", "   100% any", "    25% early"]
    assert lines[3:] == ["Together:", "    25% any, early"]


def test_giving_up_shows_the_classes_of_passed_and_of_discarded_runs():
    def prop(n):
        collect("rare" if n % 50 == 0 else "usual")
        assume(n % 50 == 0)

    text = str(check(gen.below(10**6), prop))
    assert "passed:\n   100% rare\nOf those discarded:\n   100% usual" in text


def test_written_examples_run_first_from_the_top_and_are_not_shrunk():
    seen = []

    @example(xs=[7, 7])
    @for_all(xs=list[int])
    @example(xs=[8, 9])
    def prop(xs):
        seen.append(xs.copy())
        assert xs.pop() != 9

    for _ in range(2):
        with pytest.raises(AssertionError) as raised:
            prop()
    assert seen == [[7, 7], [8, 9]] * 2
    assert "written example.\nCounterexample:\n    xs = [8, 9]" in raised.value.__notes__[0]
    assert check(digits, example(n=44)(lambda n: n < 10)).shrunk == 44


def test_the_largest_class_is_printed_first_and_equal_ones_by_name():
    lines = str(Passed(4, 0, {"c": 1, "a": 1, "b": 2})).splitlines()
    assert [line[-1] for line in lines[1:]] == ["b", "a", "c"]


def test_a_check_inside_a_property_keeps_its_classes_to_itself():
    def prop(n):
        collect("outer")
        assert check(digits, lambda m: collect("inner"), runs=2).classes == {"inner": 2}

    assert check(digits, prop, runs=3).classes == {"outer": 3}


def test_labels_name_only_the_parts_around_the_failure():
    def prop(n):
        with pytest.raises(KeyError), label("expected"):
            raise KeyError
        label("second half")
        with label("done"):
            pass
        with label("outer"), label("inner"):
            assert n < 5

    assert check(digits, prop).labels == ("second half", "outer", "inner")


def test_a_label_ends_with_its_run():
    def prop(n):
        if n < 9:
            label("passing")
        return n < 9

    assert check(digits, prop).labels == ()


def test_a_candidate_on_which_the_generator_raises_is_passed_over():
    found = check(gen.below(10**6).map(lambda n: (1 / n, n)[1]), lambda n: False)
    assert found.shrunk == 1


def test_a_failure_that_does_not_recur_is_flaky_and_unshrunk():
    calls = []
    result = check(digits, lambda n: calls.append(n) or len(calls) != 3)
    assert isinstance(result, Flaky)
    assert (result.run, result.original, len(calls)) == (2, calls[2], 4)


def test_a_generator_that_does_not_repeat_itself_is_flaky():
    turns = count()
    assert isinstance(check(digits.filter(lambda n: next(turns) == 0), lambda n: False), Flaky)


def test_pytest_raises_that_sees_nothing_is_a_failure():
    def prop(n):
        with pytest.raises(ZeroDivisionError):
            1 / (n // 4)

    assert check(digits, prop).shrunk == 4


@pytest.mark.parametrize("stop", [KeyboardInterrupt, pytest.skip.Exception, pytest.xfail.Exception])
def test_what_ends_a_test_is_not_a_counterexample(stop):
    def prop(n):
        raise stop

    with pytest.raises(stop):
        check(digits, prop)


def test_a_run_that_leaves_a_file_open_fails(tmp_path):
    kept = []

    def prop(n):
        with open(os.devnull):
            kept.append(open(tmp_path / "log", "w"))  # noqa: SIM115
        if n < 3:
            kept[-1].close()

    found, allowed = check(digits, prop), check(digits, prop, open_ok=True, runs=5)
    for file in kept:
        file.close()
    assert found.shrunk == 3
    assert f"{tmp_path / 'log'}" in str(found.error)
    assert isinstance(allowed, Passed)


def test_a_file_left_open_after_an_inner_check_still_fails_the_outer_run():
    kept = []

    def prop(n):
        check(digits, lambda m: None, runs=1)
        kept.append(open(os.devnull))  # noqa: SIM115

    found = check(digits, prop, runs=1)
    for file in kept:
        file.close()
    assert isinstance(found, Failed)


def test_a_run_that_leaves_a_thread_running_fails():
    release, threads = threading.Event(), []

    def prop(n):
        threads.append(threading.Thread(target=release.wait if n > 4 else None, name="waiter"))
        threads[-1].start()
        if n <= 4:
            threads[-1].join()

    found = check(digits, prop)
    release.set()
    for thread in threads:
        thread.join()
    assert found.shrunk == 5
    assert "'waiter' running" in str(found.error)


def test_a_run_that_leaves_a_task_running_fails():
    async def prop(n):
        task = asyncio.create_task(asyncio.Event().wait())
        if n < 2:
            task.cancel()

    assert check(digits, prop).shrunk == 2
    assert isinstance(check(digits, prop, open_ok=True, runs=5), Passed)


def test_a_task_left_running_on_the_current_loop_is_cancelled():
    tasks = []

    async def prop(n):
        tasks.append(asyncio.create_task(asyncio.Event().wait()))

    with asyncio.Runner() as runner:
        runner.run(asyncio.sleep(0))
        check(gen.none(), prop)
        runner.run(asyncio.sleep(0))
        assert {(task.get_loop(), task.cancelled()) for task in tasks} == {
            (runner.get_loop(), True)
        }


def test_an_async_property_can_be_checked_from_async_code():
    async def prop(n):
        return n < 6

    async def main():
        return check(digits, prop)

    assert asyncio.run(main()).shrunk == 6


def test_a_driver_gets_the_property_and_nothing_else_happens(monkeypatch):
    given = []
    monkeypatch.setattr(takeover, "driver", given.append)

    @for_all(n=digits)
    @settings(runs=9)
    async def prop(n, limit):
        collect(n)
        assume(n != 1)
        return n < limit

    prop(limit=5)
    [handed] = given
    assert takeover.is_for_all(prop)
    assert (handed.runs, handed.build(Source(0, 1))) == (9, {"n": 8})
    handed.call({"n": 4})
    assert (takeover.take_classes(), takeover.take_classes()) == (["4"], [])
    with pytest.raises(AssertionError, match="returned False"):
        handed.call({"n": 5})
    with pytest.raises(takeover.Discarded):
        handed.call({"n": 1})


def test_the_class_of_a_class_method_is_not_generated():
    seen = set()

    class Suite:
        @classmethod
        @for_all
        def prop(cls: type, flag: bool):
            seen.add((cls, flag))

    Suite.prop()
    assert seen == {(Suite, False), (Suite, True)}


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: settings(runs=0), "runs=0 must be at least 1"),
        (lambda: settings(shrink_seconds=-1), "shrink_seconds=-1 must be at least 0"),
        (lambda: check(digits, bool, seed="a"), "check: seed='a' must be an integer"),
        (lambda: for_all(digits), "Give generators by name"),
        (lambda: for_all(m=digits)(lambda n: None), "has no parameter 'm'"),
        (lambda: for_all(n=digits)(lambda n: (yield)), "would check nothing"),
        (lambda: for_all(lambda n: None)(), "'n' of <lambda> has no annotation"),
        (lambda: settings(max_size=0), "max_size=0 must be at least 1"),
        (lambda: check(digits, bool, runs=-1), "runs=-1 must be at least 0"),
        (lambda: example(3), "by name"),
        (lambda: for_all(n=digits)(example(m=1)(lambda n: None))(), "gives m, but must give"),
        (lambda: classify("name", True), "the condition comes first"),
    ],
)
def test_misuse_is_explained(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()
