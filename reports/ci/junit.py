"""JUnit XML: a suite for each file and a test case for each mutant. A survivor's case fails.

Users' text goes through `printable`, which also escapes every character that XML 1.0 forbids.
"""

from collections.abc import Mapping
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from mutator.analysis.index import Grid
from mutator.analysis.score import CAUGHT, SURVIVING
from mutator.matrix import Matrix

from .. import wording
from ..escaping import log_safe, printable

FILENAME = "junit.xml"

_MOST_CATCHES = 3
_TALLIES = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def render(matrix: Matrix) -> str:
    grid = Grid(matrix)
    names = wording.short_names(prop.id for prop in matrix.properties)
    root = Element("testsuites", name="mutator")
    suites = {
        file: SubElement(root, "testsuite", name=printable(file))
        for file in dict.fromkeys(mutant.file for mutant in matrix.mutants)
    }
    for index, mutant in enumerate(matrix.mutants):
        suites[mutant.file].append(_case(grid, index, names))
    for element in (root, *suites.values()):
        for attribute, tag in _TALLIES.items():
            element.set(attribute, str(sum(1 for _ in element.iter(tag))))
        element.set("time", "0")
    del root.attrib["skipped"]  # Jenkins's schema has it only on a suite
    indent(root)
    xml = tostring(root, encoding="unicode")
    return log_safe(f'<?xml version="1.0" encoding="utf-8"?>\n{xml}\n')


def _case(grid: Grid, index: int, names: Mapping[str, str]) -> Element:
    mutant = grid.matrix.mutants[index]
    module = mutant.file.removesuffix(".py").replace("/", ".")
    case = Element(
        "testcase",
        name=printable(mutant.id),
        classname=printable(f"{module}.{mutant.function}"),
        file=printable(mutant.file),
        line=str(mutant.line),
        time="0",
    )
    message = wording.status_summary(mutant, names)
    if mutant.status in CAUGHT:
        catches = [
            wording.catch_summary(cell, names) for cell in grid.catches(index)[:_MOST_CATCHES]
        ]
        SubElement(case, "system-out").text = "\n".join(catches)
    elif mutant.status in SURVIVING:
        lines = [printable(wording.place(mutant)), *wording.survivor_lines(mutant, names)]
        SubElement(case, "failure", message=message, type=mutant.status).text = "\n".join(lines)
    else:
        SubElement(case, "error" if mutant.status == "error" else "skipped", message=message)
    return case
