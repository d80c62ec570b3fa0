import pytest
from mutator.reports import csv, latex, markdown, svg, text
from mutator.reports.ci import github, junit, sarif, stryker
from mutator.reports.text.show import show_mutant, show_property

from tests.reports.samples import SAMPLES


def assert_harmless(report):
    for line in report.split("\n"):
        assert line.isprintable()
        assert not line.lstrip().startswith("::")
        assert "##[" not in line


@pytest.mark.parametrize("sample", SAMPLES)
@pytest.mark.parametrize("module", [text, markdown, csv, junit, sarif, stryker, latex, svg])
def test_a_report_can_be_printed_to_a_terminal_or_a_github_log(module, sample):
    assert_harmless(module.render(SAMPLES[sample]))


@pytest.mark.parametrize("sample", SAMPLES)
def test_the_annotations_are_the_only_workflow_commands(sample):
    for line in github.render(SAMPLES[sample]).splitlines():
        assert line.startswith(("::error file=", "::warning file=", "::notice title=Mutator::"))
        assert_harmless(line.removeprefix("::"))


@pytest.mark.parametrize("sample", SAMPLES)
@pytest.mark.parametrize("width", [1, 100])
def test_any_mutant_and_property_can_be_shown(sample, width):
    matrix = SAMPLES[sample]
    for mutant in matrix.mutants[:13]:
        assert_harmless(show_mutant(matrix, mutant.id, width=width, color=False))
    for prop in matrix.properties[:4]:
        assert_harmless(show_property(matrix, prop.id, width=width, color=False))


@pytest.mark.parametrize("module", [text, markdown])
def test_a_first_kill_run_claims_nothing_of_single_properties(module):
    report = module.render(SAMPLES["first kill"])
    assert "first kill" in report
    for claim in ("can fail", "never failed", "only crashes", "Smallest set", "unique"):
        assert claim in module.render(SAMPLES["everything"])
        assert claim not in report


@pytest.mark.parametrize("module", [text, markdown, sarif, github])
def test_a_run_that_was_cut_short_says_so(module):
    assert "incomplete, with 1 mutant pending" in module.render(SAMPLES["cut short"])
