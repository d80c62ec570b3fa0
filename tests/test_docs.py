"""Runs each page of the docs from top to bottom, in a folder of its own.

A `python` block that begins with `# name.py` is saved under that name; any other is run, under
pytest if it has tests. In a `console` block, the lines under a command must be in its output.
In the tutorial each must also begin a line of it, space for space, and in their order.
"""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*/*.md")])
BLOCK = re.compile(r"^```(python|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def squeezed(text):
    return " ".join(text.split())


def run_python(project, code, number):
    named = re.match(r"# (\S+\.py)\n", code)
    name = named[1] if named else f"test_block_{number}.py"
    project.write({name: code})
    if not Path(name).name.startswith("test_") or "def test_" not in code:
        command = [name]
    else:
        command = ["-m", "pytest", "-q", "--prop-no-store", name]
    ran = subprocess.run(
        [sys.executable, *command], cwd=project.root, env=project.env, capture_output=True
    )
    assert ran.returncode == 0, (code, ran.stdout, ran.stderr)


def run_console(project, session, *, is_exact):
    for step in session.split("$ ")[1:]:
        command, *expected = step.strip().split("\n")
        program, *arguments = shlex.split(command)
        if program == "cd":
            project.root /= arguments[0]
            continue
        assert program == "mutator"
        ran = project.mutator(*arguments)
        assert ran.status in (0, 1), ran
        for line in expected:
            assert squeezed(line) in squeezed(ran.out + ran.err), (command, line, ran)
        printed = iter(ran.out.splitlines())  # each search goes on where the last one ended
        for line in expected * is_exact:
            assert any(each.startswith(line) for each in printed), (command, line, ran)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_the_examples_do_what_the_page_says(page, project):
    for number, (language, text) in enumerate(BLOCK.findall(page.read_text("utf-8"))):
        if language == "python":
            run_python(project, text, number)
        else:
            run_console(project, text, is_exact=page.name == "tutorial.md")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings_that_exist(page):
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text("utf-8")):
        path, _, anchor = target.partition("#")
        file = page.parent / path if path else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_every_option_of_every_command_is_in_the_reference():
    from mutator.cli.commands import commands

    reference = (ROOT / "docs/commands.md").read_text("utf-8")
    flags = {flag for c in commands.commands.values() for p in c.params for flag in p.opts}
    assert [flag for flag in flags if flag.startswith("--") and flag not in reference] == []
