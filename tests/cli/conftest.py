"""One small project for the tests of the commands."""

import pytest

CALC = """
def add(a, b):
    return a + b

def larger(a, b):
    return a if a > b else b
"""

TESTS = """
from mutator.check import for_all, gen

import calc

@for_all(a=gen.integers(0, 9), b=gen.integers(0, 9))
def test_add(a, b):
    assert calc.add(a, b) - b == a

def test_larger():
    assert calc.larger(1, 2) == 2
    assert calc.larger(2, 1) == 2
"""


def _write_calc(project):
    return project.write({"calc.py": CALC, "test_calc.py": TESTS})


@pytest.fixture
def calc(project):
    return _write_calc(project)


@pytest.fixture(scope="module")
def module_calc(module_project):
    return _write_calc(module_project)
