"""Survivors get an input that no test tries, and `suggest` makes tests of those."""

import ast
import re
import socket
import subprocess
import sys
import textwrap

import pytest

pytestmark = pytest.mark.slow

LIBRARY = """
    import datetime, enum, os, socket, warnings

    _FREE_FROM = 5000

    class Size(enum.Enum):
        SMALL = 1
        LARGE = 2

    class Stack:
        def __init__(self, limit=None):
            self._items, self._limit = [], limit

        def push(self, item):
            if self._is_full():
                raise OverflowError("full")
            self._items.append(item)

        def pop(self):
            return self._items.pop()

        def __lt__(self, other):
            return len(self._items) < len(other._items)

        def _is_full(self):
            return self._limit is not None and len(self._items) >= self._limit

    def shipping(total):
        return 0 if total >= _FREE_FROM else 499

    def role(name):
        return "all" if name == "admin" else "read"

    def first(items, default=None):
        return items[0] if items else default

    def never_called(width: int, height: int):
        return width * height

    def price(size: Size, express: bool):
        return max(size.value, 1) + express

    def save(path, text):
        with open(path, "w") as file:
            file.write(text + "!")

    def old(n):
        if n == 7:
            warnings.warn("old", DeprecationWarning)
        return n

    def ratio(a, b):
        return a / b if a else b / a

    def age(born):
        return datetime.date.today().year - born if born else 0

    def notify(port):
        if port:
            socket.socket().connect_ex(("127.0.0.1", int(os.environ["LISTENING"])))
            return "sent"

    def _unused():
        return "never"
"""
TESTS = """
    import lib

    def test_stack():
        stack = lib.Stack()
        stack.push(1)
        stack.push(2)
        stack.pop()
        assert lib.Stack() < stack

    def test_the_rest(tmp_path):
        assert lib.shipping(10) == 499 and lib.role("me") == "read" and lib.first([1], 0) == 1
        assert lib.price(lib.Size.SMALL, True) == 2 and lib.old(1) and lib.ratio(4, 2) == 2
        assert not lib.age(0) and not lib.notify(0)
        lib.save(tmp_path / "note", "hi")
"""
UNTRIED = {
    "boundary": ("total >= _FREE_FROM", "total > _FREE_FROM"),
    "private_constant": ("5000", "5001"),
    "string": ('name == "admin"', "False"),
    "equal_objects": (
        "len(self._items) < len(other._items)",
        "len(self._items) <= len(other._items)",
    ),
    "private_method": ("len(self._items) >= self._limit", "len(self._items) > self._limit"),
    "empty": ("items[0] if items else default", "items[0] if items else None"),
    "by_hints": ("width * height", "width + height"),
    "warning": ("n == 7", "False"),
}
UNNOTICED = {
    "written_file": ('text + "!"', "text"),
    "hidden_state": ("self._items.pop()", "self._items.pop(0)"),
}
OTHERS = {
    "equivalent": ("max(size.value, 1)", "size.value"),
    "accident": ("b / a", "0"),
    "date": ("datetime.date.today().year - born", "born"),
    "network": ('"sent"', '"lost"'),
    "dead": ('"never"', '"ever"'),
}
SOURCE = {"lib.py": textwrap.dedent(LIBRARY)}


@pytest.fixture(scope="module")
def listener():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield server


@pytest.fixture(scope="module")
def ran(module_project, listener):
    module_project.env["LISTENING"] = str(listener.getsockname()[1])
    module_project.write(SOURCE | {"test_lib.py": TESTS})
    module_project.name_mutants("lib.py", **UNTRIED, **UNNOTICED, **OTHERS)
    return module_project.run("--only", "named", "--explain")


@pytest.fixture(scope="module")
def suggested(module_project, ran):
    return module_project.mutator("suggest")


@pytest.mark.parametrize("name", UNTRIED | UNNOTICED)
def test_the_witness_and_the_suggested_module_hold_under_plain_pytest(
    ran, suggested, plain_pytest, name
):
    mutant = ran.mutant(name)
    assert mutant["why"] == ("untried" if name in UNTRIED else "unnoticed")
    tests = {"test_one.py": mutant["explanation"]["witness"]["test"], "test_all.py": suggested.out}
    output = plain_pytest(SOURCE | tests, mutant["diff"]).stdout
    assert "FAILED test_one.py" in output and "FAILED test_all.py" in output


def test_all_those_tests_pass_on_the_original(ran, suggested, plain_pytest):
    witnesses = {name: ran.mutant(name)["explanation"]["witness"] for name in UNTRIED | UNNOTICED}
    tests = {f"test_{name}.py": witness["test"] for name, witness in witnesses.items()}
    assert (
        plain_pytest(SOURCE | tests | {"test_all.py": suggested.out}, "", "-Werror").returncode == 0
    )


def test_the_input_is_shrunk(ran):
    witness = ran.mutant("boundary")["explanation"]["witness"]
    assert [witness[part] for part in ("call", "original", "mutant")] == [
        "shipping(5000)",
        "returned 0",
        "returned 499",
    ]


def test_a_mutant_is_called_equivalent_only_where_every_input_was_tried(module_project, ran):
    assert ran.mutant("equivalent")["explanation"]["exhaustive"]
    assert "Equivalent on every input" in module_project.mutator("show", "equivalent").out
    assert "exhaustive" not in ran.mutant("accident")["explanation"]


@pytest.mark.parametrize("name", ["accident", "date", "network", "dead"])
def test_nothing_pins_an_accident_or_the_date_or_goes_out(ran, listener, name):
    assert ran.mutant(name)["why"] == "not_reached"
    with pytest.raises(BlockingIOError):
        listener.accept()


def test_the_module_has_few_tests_with_public_and_distinct_names(suggested):
    names = [
        node.name for node in ast.parse(suggested.out).body if isinstance(node, ast.FunctionDef)
    ]
    assert len(set(names)) == len(names) < len(UNTRIED | UNNOTICED)
    assert not re.search(r"\b_\w", suggested.out)
    assert "pin what the code does today" in suggested.out


@pytest.mark.ci
def test_the_module_is_clean_under_ruff(suggested, module_project):
    command = [sys.executable, "-m", "ruff", "check", "--isolated", "--select=B,E,F,I,W", "-"]
    checked = subprocess.run(
        command, input=suggested.out, cwd=module_project.root, capture_output=True, text=True
    )
    assert checked.returncode == 0, checked.stdout


def test_no_suggestion_rests_on_the_order_of_a_set(project):
    functions = "".join(
        f"def both_{n}():\n    return list({{'a{n}', 'b{n}'}})\n" for n in range(12)
    )
    project.write({"pairs.py": functions, "test_pairs.py": "import pairs\ndef test_it(): pass\n"})
    project.run("--mutant", "*:string-*")
    suggested = project.mutator("suggest")
    assert suggested.status == 0, suggested
    project.write({"test_suggested.py": suggested.out})
    for seed in "123":
        environment = project.env | {"PYTHONHASHSEED": seed}
        command = [sys.executable, "-m", "pytest", "-q"]
        ran = subprocess.run(command, cwd=project.root, env=environment, capture_output=True)
        assert ran.returncode == 0, suggested.out


def test_a_propertys_setter_is_tried(project):
    code = """
        class Tank:
            _level = 0

            @property
            def level(self):
                return self._level

            @level.setter
            def level(self, value: int):
                self._level = min(value, 70)
    """
    tests = "from tanks import Tank\ndef test_empty():\n    assert Tank().level == 0\n"
    project.write({"tanks.py": code, "test_tanks.py": tests})
    project.name_mutants("tanks.py", higher=("70", "71")).run_named()
    assert "    tank.level = 71\n    assert tank.level == 70\n" in project.mutator("suggest").out


def test_no_suggestion_rests_on_the_clock_or_on_a_counter(project):
    library = """
        import itertools
        from time import time
        _numbers = itertools.count(1)
        def ticket(): return next(_numbers) + 100
        def day(): return int(time() / 86400) + 1
        def double(n: int): return n * 2
    """
    tests = "import desk\ndef test_it(): desk.ticket(), desk.day(), desk.double(1)\n"
    project.write({"desk.py": library, "test_desk.py": tests})
    project.run("--mutant", "*:number-*")
    suggested = project.mutator("suggest")
    assert "double(" in suggested.out
    assert not re.search(r"(ticket|day)\(\) ==", suggested.out)
