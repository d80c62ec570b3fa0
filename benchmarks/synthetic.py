"""Inputs of a chosen size: source trees, matrices and projects."""

import sysconfig
from pathlib import Path
from random import Random

from msgspec.structs import replace

from mutator.analysis.verdicts import conclude
from mutator.matrix import Cell, Matrix, Mutant, Property, Shard

REACHED = 0.2  # the share of the properties that reach a mutant
CAUGHT = 0.15  # the share of those that catch it, unless it is a survivor
_SURVIVORS = 0.15
_MUTANTS_IN_A_FUNCTION = 10
_MUTANTS_IN_A_FILE = 250


def copy_standard_library(folder: Path, lines: int) -> int:
    """Whole modules, in the order of their names, to at most that many lines. Returns how many."""
    folder.mkdir(parents=True)
    total = 0
    for module in sorted(Path(sysconfig.get_path("stdlib")).glob("[a-z]*.py")):
        text = module.read_bytes()
        if total + text.count(b"\n") <= lines:
            total += text.count(b"\n")
            (folder / module.name).write_bytes(text)
    return total


def matrix(mutant_count: int, property_count: int) -> Matrix:
    random = Random(0)
    properties = tuple(map(_property, range(property_count)))
    lines: dict[str, list[str]] = {}
    mutants: list[Mutant] = []
    cells: list[Cell] = []
    for number in range(mutant_count):
        mutant = _mutant(number, lines)
        reach = random.sample(range(property_count), random.randint(0, _most(property_count)))
        odds = 0 if random.random() < _SURVIVORS else CAUGHT
        catchers = sorted(index for index in reach if random.random() < odds)
        cells += [_cell(properties[index], mutant, random) for index in catchers]
        mutants.append(replace(mutant, passed=tuple(sorted(set(reach).difference(catchers)))))
    sources = {file: "".join(text) for file, text in lines.items()}
    return conclude(
        Matrix(properties=properties, mutants=tuple(mutants), cells=tuple(cells), sources=sources)
    )


def shards(whole: Matrix, count: int) -> list[Matrix]:
    def shard(start: int) -> Matrix:
        mutants = whole.mutants[start::count]
        ids = {mutant.id for mutant in mutants}
        cells = tuple(cell for cell in whole.cells if cell.mutant in ids)
        return replace(whole, mutants=mutants, cells=cells, shard=Shard(start + 1, count, ""))

    return [shard(start) for start in range(count)]


def _most(property_count: int) -> int:
    return round(2 * REACHED * property_count)


def _property(number: int) -> Property:
    file, name = f"tests/test_part_{number // 25}.py", f"test_law_{number}"
    return Property(
        id=f"{file}::{name}",
        kind="hypothesis",
        file=file,
        line=number % 25 * 5 + 1,
        source=f"@given(lists(integers()))\ndef {name}(xs):\n    assert holds(xs)\n",
        examples=100,
        seconds=0.01 * (1 + number % 7),
    )


def _mutant(number: int, lines_by_file: dict[str, list[str]]) -> Mutant:
    """It adds the line that it mutates to its file."""
    module, function = f"part_{number // _MUTANTS_IN_A_FILE}", number // _MUTANTS_IN_A_FUNCTION
    file = f"package/{module}.py"
    lines = lines_by_file.setdefault(file, [])
    if number % _MUTANTS_IN_A_FUNCTION == 0:
        lines.append(f"def step_{function}(x):\n")
    old, new = (f"    x = x {sign} {number}\n" for sign in "+-")
    lines.append(old)
    line = len(lines)
    return Mutant(
        id=f"package.{module}.step_{function}:arithmetic-{number:06x}",
        file=file,
        line=line,
        column=old.index("+"),
        end_line=line,
        end_column=old.index("+") + 1,
        replacement="-",
        function=f"step_{function}",
        diff=f"--- a/{file}\n+++ b/{file}\n@@ -{line} +{line} @@\n-{old}+{new}",
        operator="arithmetic",
        status="survived",
    )


def _cell(prop: Property, mutant: Mutant, random: Random) -> Cell:
    values = [random.randint(-999, 999) for _ in range(random.randint(2, 12))]
    crashed = random.random() < 0.25
    return Cell(
        property=prop.id,
        mutant=mutant.id,
        outcome="crashed" if crashed else "killed",
        counterexample={"xs": repr(values[:2])},
        original={"xs": repr(values)},
        shrinks=len(values),
        failure="IndexError: list index out of range" if crashed else "assert holds(xs)",
        location=f"{prop.file}:{prop.line + 2}",
    )


_FUNCTION = """
def total_{n}(xs):
    total = {n}
    for x in xs:
        if x % 3 == 0:
            total += x * 2
    return total
"""
_IMPORTS = {
    "for_all": "from mutator.check import for_all as given, gen as st",
    "hypothesis": "from hypothesis import given, strategies as st",
}
# An example calls one function, so that more mutants do not also make each example dearer.
_PROPERTY = """
@given(n=st.integers(0, {last}), xs=st.lists(st.integers(-50, 50)))
def test_total_{number}(n, xs):
    xs = [*xs, {number}]
    assert getattr(totals, f"total_{{n}}")(xs) == n + 2 * sum(x for x in xs if x % 3 == 0)
"""


def write_project(folder: Path, engine: str, functions: int, properties: int) -> Path:
    folder.mkdir(parents=True)
    (folder / "pyproject.toml").write_text('[tool.mutator]\nsource = ["totals.py"]\n')
    (folder / "totals.py").write_text("".join(_FUNCTION.format(n=n) for n in range(functions)))
    tests = (_PROPERTY.format(number=n, last=functions - 1) for n in range(properties))
    (folder / "test_totals.py").write_text(f"import totals\n{_IMPORTS[engine]}\n{''.join(tests)}")
    return folder
