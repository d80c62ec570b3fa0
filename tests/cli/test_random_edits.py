"""After random edits, the cache and `--since` agree with a cold run of every mutant."""

import random
import re
import shutil
import subprocess
import sys

import pytest

pytestmark = pytest.mark.ci

# The checks are loose and overlap, so that many edits keep them passing and yet move a kill.
FILES = {
    "rates.py": """
        import pathlib

        CAP = 50

        def capped(n):
            return min(n, CAP)

        def rate(name):
            path = pathlib.Path("data", name)
            return int(path.read_text()) if path.exists() else 1
    """,
    "shop.py": """
        from rates import capped, rate

        def is_bulk(count):
            return count >= 10

        def total(count, name):
            if is_bulk(count):
                count = count - 1
            return capped(count * rate(name))
    """,
    "conftest.py": """
        import pytest

        @pytest.fixture
        def many():
            return 10
    """,
    "helpers.py": """
        def is_near(a, b):
            return abs(a - b) <= 1
    """,
    "test_shop.py": """
        import glob

        import pytest

        import shop
        from helpers import is_near

        def test_bulk(many):
            assert shop.is_bulk(many)
            assert shop.total(many, "none") < many

        @pytest.mark.parametrize("count", [2, 9])
        def test_few(count):
            assert is_near(shop.total(count, "none"), count)

        def test_each_rate():
            for path in glob.glob("data/*.txt"):
                assert shop.total(3, path[len("data/") :]) >= 6
    """,
    "test_rates.py": """
        import pytest

        import rates
        from mutator.check import for_all, gen

        LARGE = 90

        @for_all(n=gen.integers(0, 60))
        def test_never_more(n):
            assert rates.capped(n) <= n

        def test_large():
            assert rates.capped(LARGE) < LARGE
            assert rates.capped(LARGE) >= 49
    """,
    "data/tea.txt": "2",
    "data/cake.txt": "3",
}

# Each is a pattern, and what may take the place of one of its matches.
EDITS = [
    (r"\b\d+\b", lambda found, rng: str(max(0, int(found[0]) + rng.choice([-1, 1, 7])))),
    (r"(?<= )[<>](=?)(?= )", lambda found, rng: found[0][0] + "=" * (not found[1])),
    (r"assert .*", lambda found, rng: "assert True"),
    (r"(?<=\n\n)(?=def test|@pytest.mark.p)", lambda found, rng: "@pytest.mark.skip\n"),
    (r"def test_", lambda found, rng: rng.choice(["def check_", "def test_new_"])),
    (r"return (.*)", lambda found, rng: f"return {rng.choice(['max', 'min'])}({found[1]}, 8)"),
    (r'"(\w+)"', lambda found, rng: f"'{found[1]}'"),
    (r"\n(?=def \w+\()", lambda found, rng: "\n# A remark.\n"),
]


def edit_at_random(root, rng):
    name = rng.choice(list(FILES))
    path, (pattern, new) = root / name, rng.choice(EDITS)
    if name.startswith("data/") and (not path.exists() or rng.random() < 0.3):
        return path.unlink() if path.exists() else path.write_text("4")
    text = path.read_text()
    if not (matches := list(re.finditer(pattern, text))):
        return edit_at_random(root, rng)
    found = rng.choice(matches)
    return path.write_text(text[: found.start()] + new(found, rng) + text[found.end() :])


def passes(project):
    command = [sys.executable, "-B", "-m", "pytest", "-xq", "-p", "no:cacheprovider"]
    done = subprocess.run(command, cwd=project.root, env=project.env, capture_output=True)
    return done.returncode == 0


@pytest.mark.parametrize("seed", range(2))
def test_no_edit_makes_the_cache_stale_or_slips_past_the_gate(project, git, seed):
    rng, failed = random.Random(seed), 0
    project.write({**FILES, "pyproject.toml": '[tool.mutator]\nsource = ["rates.py", "shop.py"]'})
    git("init")
    assert project.run(out="../cached").status == 0
    for _ in range(8):
        git("add", "--all")
        git("commit", "--allow-empty", "--message", "Edit")
        shutil.copy(project.root / "../cached/matrix.json", project.root / "../base.json")
        edit_at_random(project.root, rng)
        while not passes(project):
            git("reset", "--hard")
            git("clean", "--force", "-d")
            edit_at_random(project.root, rng)
        gate = ("--baseline", "../base.json")
        cold = project.run("--no-cache", *gate, out="../cold")
        assert project.run(*gate, out="../cached").without_times() == cold.without_times()
        since = project.run("--since", "HEAD", *gate, out="../since")
        assert since.status == cold.status, (since, cold)
        failed += cold.status == 1
    assert 0 < failed < 8, "the edits did not try both sides of the gate"
