"""Each survivor gets its reason, and each offered test is run here again, both ways."""

import pytest

LIBRARY = """
    import asyncio, functools, time, uuid
    from dataclasses import dataclass

    LIMIT = 10
    calls = 0

    @dataclass
    class Point:
        x: int
        y: int

    class Stack:
        def __init__(self):
            self.items = []
            self.pushes = 0

        def push(self, item):
            self.items.append(item)
            self.pushes += 1

        @property
        def depth(self):
            return len(self.items) + 0

    def unused(x):
        if x is None:
            return -1
        return 1

    def rare(n):
        return n if n % 150 != 149 else n + 0

    def shift(point, by=1, *, down=False):
        return Point(point.x + by, point.y - down)

    def fill(xs, value):
        xs.append(value)

    def parse(text):
        if not text:
            raise ValueError("empty")
        return text

    def countdown(n):
        while n > 0:
            yield n
            n -= 1

    async def double(n):
        await asyncio.sleep(0)
        return n * 2

    def tally():
        global calls
        calls += 1

    def larger(a, b):
        return a if a > b else b

    def stamp(n):
        return {"at": time.time(), "id": id([]), "key": uuid.uuid4().hex, "n": max(n, 0) + 5}

    def doubled(function):
        return functools.wraps(function)(lambda *args: 2 * function(*args))

    @doubled
    def twice(n):
        return n + 100

    class Vault:
        opened = 0

        def __open(self, code):
            return code * 7

        def open(self):
            Vault.opened += 1
            self.__open(3)

    def greet(name, result, times=100):
        print("hello", name)
        result.append(name)

    def lazily(xs):
        return (x - 50 for x in xs)

    def apply(function):
        return function(3)
"""
TESTS = """
    import asyncio, pytest, lib
    from mutator.check import for_all, gen, settings

    @settings(runs=20)
    @for_all(n=gen.below(150))
    def test_rare(n):
        assert lib.rare(n) == n

    @for_all(a=gen.integers(0, 9), b=gen.integers(0, 9))
    def test_larger(a, b):
        assert lib.larger(a, b) == max(a, b)

    def test_runs_without_looking():
        lib.unused(0)
        lib.shift(lib.Point(100, 200))
        lib.shift(lib.Point(1, 2))
        lib.fill([], 7)
        with pytest.raises(ValueError):
            lib.parse("")
        list(lib.countdown(2))
        asyncio.run(lib.double(4))
        lib.tally()
        lib.twice(1)
        lib.Vault().open()
        lib.greet("you", [])
        list(lib.lazily([1]))
        lib.stamp(1)
        lib.apply(lambda n: n)
        stack = lib.Stack()
        stack.push(1)
        stack.depth
"""
UNNOTICED = {
    "result": ("point.x + by", "point.x - by"),
    "argument": ("xs.append(value)", "pass"),
    "generator": ("n -= 1", "n -= 2"),
    "coroutine": ("n * 2", "n * 3"),
    "attribute": ("self.pushes += 1", "pass"),
    "constructor": ("self.pushes = 0", "self.pushes = 1"),
    "getter": ("len(self.items) + 0", "len(self.items) + 1"),
    "decorator": ("doubled", "(lambda function: function)"),
    "argument_named_result": ("result.append(name)", "pass"),
    "function_argument": ("function(3)", "function(4)"),
    "beside_noise": ("max(n, 0) + 5", "max(n, 0) + 6"),
}
OTHERS = {
    "message": ('"empty"', '"void"'),
    "private_method": ("code * 7", "code * 8"),
    "global_variable": ("calls += 1", "calls += 2"),
    "unreached": ("return -1", "return -2"),
    "unlucky": ("n + 0", "n + 1"),
    "equivalent": ("a > b", "a >= b"),
    "only_noise": ("max(n, 0)", "max(0, n)"),
    "printing": ('"hello"', '"bye"'),
    "class_attribute": ("Vault.opened += 1", "pass"),
    "lazy_result": ("x - 50", "x + 50"),
    "killed": ("a if a > b else b", "a"),
}


@pytest.fixture(scope="module")
def lesson(module_project):
    files = {"lib.py": LIBRARY, "test_lib.py": TESTS}
    return module_project.write(files).name_mutants("lib.py", **UNNOTICED, **OTHERS)


@pytest.fixture(scope="module")
def ran(lesson):
    return lesson.run("--only", "named", "--explain", "--odds", "--effort", "50")


def witness(ran, name):
    return ran.mutant(name)["explanation"]["witness"]


def test_code_that_never_runs_gets_an_input_and_shows_where_the_examples_turned_off(ran):
    mutant = ran.mutant("unreached")
    lines = ran.matrix["sources"]["lib.py"].split("\n")
    assert (mutant["status"], mutant["why"]) == ("not_reached", "untried")
    assert witness(ran, "unreached")["call"] == "unused(None)"
    assert lines[mutant["explanation"]["nearest_line"] - 1].strip() == "if x is None:"


def test_more_examples_find_an_unlucky_survivor_and_leave_the_matrix_as_it_was(ran):
    mutant = ran.mutant("unlucky")
    kill = mutant["explanation"]["kill"]
    assert (mutant["why"], kill["counterexample"]) == ("unlucky", {"n": "149"})
    assert kill["odds"]["tried"] == 150  # all that there are
    assert kill["odds"]["caught"] == 1
    assert mutant["status"] in ("survived", "not_reached")
    assert all(cell["mutant"] != "unlucky" for cell in ran.matrix["cells"])


def test_an_equivalent_mutant_shows_no_difference_and_gives_the_counts(ran):
    mutant = ran.mutant("equivalent")
    assert mutant["why"] == "no_difference"
    assert mutant["explanation"]["calls"] > 20
    assert mutant["explanation"]["extra_examples"] == 100


def test_times_addresses_and_random_values_are_no_difference(ran):
    assert ran.mutant("only_noise")["why"] == "no_difference"


def test_the_witness_is_the_smallest_call_with_both_results(ran):
    found = witness(ran, "result")
    assert found["call"] == "shift(Point(x=1, y=2))"
    assert found["original"] == "returned Point(x=2, y=2)"
    assert found["mutant"] == "returned Point(x=0, y=2)"


def test_a_change_to_an_argument_is_a_difference(ran):
    found = witness(ran, "argument")
    assert found["original"] == "returned None and left xs = [7]"
    assert found["mutant"] == "returned None and left xs = []"


@pytest.mark.parametrize(
    ("name", "original", "mutant"),
    [
        ("printing", "hello you", "bye you"),
        ("class_attribute", "opened=1", "opened=0"),
        ("lazy_result", "[-49]", "[51]"),
    ],
)
def test_effects_beyond_the_result_are_differences_too(ran, name, original, mutant):
    assert original in witness(ran, name)["original"]
    assert mutant in witness(ran, name)["mutant"]


@pytest.mark.parametrize("name", ["message", "private_method"])
def test_no_test_pins_a_message_or_calls_a_private_name(ran, name):
    assert (ran.mutant(name)["why"], witness(ran, name)["test"]) == ("unnoticed", "")


@pytest.mark.parametrize("name", UNNOTICED)
def test_the_offered_test_passes_on_the_original_and_fails_on_the_mutant(ran, plain_pytest, name):
    assert ran.mutant(name)["why"] == "unnoticed"
    files = {"lib.py": ran.matrix["sources"]["lib.py"], "test_it.py": witness(ran, name)["test"]}
    assert plain_pytest(files).returncode == 0
    assert plain_pytest(files, ran.mutant(name)["diff"]).returncode == 1


def test_the_odds_of_a_kill_are_its_share_of_fresh_examples(ran):
    odds = ran.cell("killed", "test_larger")["odds"]
    assert (odds["caught"], odds["tried"]) == (45, 100)  # a < b, among all the pairs


def test_the_odds_of_a_generated_mutant_end_once_they_are_known_well_enough(project):
    tests = """
        import lib
        from mutator.check import for_all, gen
        @for_all(n=gen.integers(0, 10**6))
        def test_parity(n): assert lib.is_odd(n) == n % 2
    """
    project.write({"lib.py": "def is_odd(n):\n    return n % 2\n", "test_lib.py": tests})
    cells = project.run("--odds", "--jobs", 1).matrix["cells"]
    odds = [cell["odds"] for cell in cells]
    assert odds and all(20 <= each["caught"] <= each["tried"] < 500 for each in odds)


def test_explain_goes_back_to_one_survivor_and_saves_what_it_finds(lesson):
    before = lesson.run("--only", "named", "--format", "markdown", out="plain")
    after = lesson.mutator("explain", "argument", "--out", "plain", out="plain")
    assert before.mutant("argument")["why"] is None
    assert (after.status, after.mutant("argument")["why"]) == (0, "unnoticed")
    assert "assert items == [" in after.out
    assert after.mutant("result")["why"] is None
    assert after.matrix["cells"] == before.matrix["cells"]
    assert "Unnoticed" in (lesson.root / "plain/report.md").read_text("utf-8")


def test_explain_refuses_once_the_tests_have_changed(project):
    project.write({"lib.py": "def f(): return 1", "test_lib.py": "import lib\ndef test(): lib.f()"})
    project.name_mutants("lib.py", two=("1", "2")).run_named()
    project.write({"test_lib.py": "import lib\ndef test(): assert lib.f() == 1"})
    ran = project.mutator("explain", "two")
    assert (ran.status, ran.mutant("two")["why"]) == (3, None)
