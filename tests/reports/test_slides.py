"""The `latex` and `svg` formats."""

import re
import string
import subprocess
from xml.etree import ElementTree

import pytest
from mutator.reports import latex, svg

from tests.analysis.matrices import drawn
from tests.reports.samples import SAMPLES

SVG = "{http://www.w3.org/2000/svg}"
NAMES = [r"[a]\input{x}", "*b^^41--c", string.punctuation, "</text><script>x</script>", "café 蛇"]
ODD = drawn(
    {f"t.py::t[{name}]": "kct.s-" for name in NAMES},
    mutants={n: {"id": name} for n, name in enumerate(NAMES)},
)
FITTED = r"\resizebox{!}{0.8\textheight}{\input{matrix}}"
INPUT = r"\documentclass{%s}\begin{document}%s\end{document}"


def texts(matrix):
    return [text.text for text in ElementTree.fromstring(svg.render(matrix)).iter(f"{SVG}text")]


def compiled(folder, matrix, main=None):
    (folder / "matrix.tex").write_text(latex.render(matrix))
    (folder / "main.tex").write_text(main or latex.render(matrix))
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "main.tex"]
    ran = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout
    log = (folder / "main.log").read_text()
    assert "Missing character" not in log
    assert "main.pdf (1 page" in log


def test_the_picture_has_every_name_as_text_and_a_sign_for_each_outcome():
    shown = texts(ODD)
    assert {*NAMES, *(f"t[{name}]" for name in NAMES)} <= set(shown)
    assert shown[shown.index("all together") - 5 :][:5] == list("\xd7!\u221e\xb7?")


@pytest.mark.parametrize("sample", SAMPLES)
def test_the_picture_holds_only_shapes_and_text_and_all_of_them_are_in_view(sample):
    root = ElementTree.fromstring(svg.render(SAMPLES[sample]))
    assert {each.tag.removeprefix(SVG) for each in root.iter()} <= {"svg", "title", "rect", "text"}
    for each in root.iter(f"{SVG}text"):
        assert 0 < float(each.get("x")) < float(root.get("width"))
        assert 0 < float(each.get("y")) < float(root.get("height"))


def test_many_generated_mutants_share_a_column_for_each_function():
    mutants = {n: {"function": "worse"} for n in range(20, 40)}
    matrix = drawn({"p": "k" * 20 + "kc" + "." * 18}, mutants=mutants)
    assert texts(matrix)[1:6] == ["worse", "add", "p", "2/20", "20/20"]
    assert r"\texttt{p} & 2/20 & 20/20 \\" in latex.render(matrix)


def test_what_does_not_fit_a_slide_is_counted():
    for report in (latex, svg):
        assert re.search(r"Left out: \d+ rows and \d+ columns", report.render(SAMPLES["large"]))


@pytest.mark.ci
@pytest.mark.parametrize("sample", SAMPLES)
def test_the_table_compiles_by_itself(sample, tmp_path):
    compiled(tmp_path, SAMPLES[sample])


@pytest.mark.ci
@pytest.mark.parametrize(
    "main",
    [INPUT % ("article", r"\input{matrix}"), INPUT % ("beamer", r"\frame{" + FITTED + "}")],
    ids=["article", "beamer"],
)
def test_the_table_compiles_inside_a_document(main, tmp_path):
    compiled(tmp_path, SAMPLES["everything"], main)
    assert r"Overfull \vbox" not in (tmp_path / "main.log").read_text()


@pytest.mark.ci
def test_names_come_out_of_latex_as_they_went_in(tmp_path):
    compiled(tmp_path, ODD)
    text = subprocess.check_output(["pdftotext", "-raw", "main.pdf", "-"], cwd=tmp_path, text=True)
    for name in NAMES[:-1]:
        # The typewriter font draws the two single quotes curly.
        assert f"t[{name}]" in text.replace("\u2019", "'").replace("\u2018", "`")
    assert r"\u86c7" in text
