"""A damaged cache costs time, and never changes a result."""

import sqlite3
import subprocess
from contextlib import closing

import pytest

from mutator.output import CACHE_FILE, LOCK_FILE, open_store

PAGE = 4096


@pytest.fixture(scope="module")
def cold(module_calc):
    ran = module_calc.run("--jobs", "1")
    return ran, (module_calc.root / "mutator-report" / CACHE_FILE).read_bytes()


def overwrite(data, start, length):
    return data[:start] + b"\xff" * length + data[start + length :]


def assert_sound(path):
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


DAMAGE = {
    "the table's first page": lambda data: overwrite(data, PAGE, PAGE),
    "a page in the middle": lambda data: overwrite(data, len(data) // PAGE // 2 * PAGE, PAGE),
    "cut short": lambda data: data[: len(data) // 2],
    "marked read-only": lambda data: overwrite(data, 18, 1),
    "a column's name": lambda data: data.replace(b"version, value", b"version, valve"),
    "the schema's text": lambda data: data.replace(b"CREATE TABLE", b"CREATE \xff\xffBLE"),
    "only the values": lambda data: data.replace(b"a - b", b"a ^ b"),
}


@pytest.mark.parametrize(
    ("damage", "options"),
    [*((name, ()) for name in DAMAGE), ("a page in the middle", ("--no-cache",))],
)
def test_a_damaged_cache_gives_the_cold_result_and_is_mended(module_calc, cold, damage, options):
    first, data = cold
    damaged = DAMAGE[damage](data)
    assert damaged != data
    module_calc.write({f"mutator-report/{CACHE_FILE}": damaged})
    ran = module_calc.run("--jobs", "1", *options)
    assert (ran.status, ran.without_times()) == (0, first.without_times()), ran
    assert_sound(module_calc.root / "mutator-report" / CACHE_FILE)
    assert "every cell is from the cache" in module_calc.run("--jobs", "1").err


def test_a_lock_file_with_something_in_it_still_works(calc):
    ran = calc.write({f"mutator-report/{LOCK_FILE}": "rubbish " * 100}).run("--mutant", "add")
    assert ran.status == 0, ran


@pytest.mark.parametrize(
    "use",
    [
        lambda store: [store.get("kind", str(number), "1", bytes) for number in range(100)],
        lambda store: store.put("kind", "0", "1", b""),
        lambda store: store.keep_latest("kind", 1),
    ],
    ids=["get", "put", "keep_latest"],
)
def test_damage_during_a_run_is_mended_while_another_run_waits(calc, use):
    out = calc.root / "mutator-report"
    with open_store(out, print) as store:
        for number in range(100):  # more than SQLite keeps in memory
            store.put("kind", str(number), "1", bytes(100_000))
    with open_store(out, print) as store:
        size = (out / CACHE_FILE).stat().st_size
        with (out / CACHE_FILE).open("r+b") as file:
            file.write(b"\xff" * size)
        use(store)
        assert store.get("kind", "50", "1", bytes) is None
        store.put("kind", "new", "1", 7)
        assert store.get("kind", "new", "1", int) == 7
        command = calc.command("run", "--mutant", "add")
        second = subprocess.Popen(command, cwd=calc.root, env=calc.env, stderr=subprocess.PIPE)
        said = second.stderr.readline()
    second.communicate()
    assert (said.startswith(b"Waiting for another run"), second.returncode) == (True, 0)
    assert_sound(out / CACHE_FILE)
