"""Small projects on disk, driven through the real command line."""

import json
import os
import subprocess
import sys
import textwrap

import pytest


class Ran:
    """A finished command, and the matrix that was in the output folder when it ended."""

    def __init__(self, process, matrix_file):
        self.status, self.out, self.err = process.returncode, process.stdout, process.stderr
        self.matrix = json.loads(matrix_file.read_text("utf-8")) if matrix_file.exists() else None

    def __repr__(self):
        return f"exit {self.status}\n{self.out}\n{self.err}"

    def mutant(self, name):
        (found,) = [mutant for mutant in self.matrix["mutants"] if mutant["id"] == name]
        return found

    def prop(self, name):
        (found,) = [p for p in self.matrix["properties"] if p["id"].endswith(f"::{name}")]
        return found

    def cell(self, mutant, prop):
        key = mutant, self.prop(prop)["id"]
        (found,) = [c for c in self.matrix["cells"] if (c["mutant"], c["property"]) == key]
        return found

    def outcomes(self, mutant):
        """By test name: the outcome of each cell, or "passed"."""
        properties = self.matrix["properties"]
        by_id = {properties[index]["id"]: "passed" for index in self.mutant(mutant)["passed"]}
        by_id |= {
            c["property"]: c["outcome"] for c in self.matrix["cells"] if c["mutant"] == mutant
        }
        return {node.partition("::")[2]: outcome for node, outcome in by_id.items()}

    def without_times(self):
        properties = [{**prop, "seconds": 0} for prop in self.matrix["properties"]]
        return {**self.matrix, "properties": properties}


class Project:
    def __init__(self, root):
        self.root = root
        self.env = {k: v for k, v in os.environ.items() if not k.startswith("PYTEST_")}
        self.env.pop("PYTHONDONTWRITEBYTECODE", None)  # stale bytecode is a danger to be met
        # Other plugins only slow these runs down. A test that needs one passes `-p`.
        self.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        self.env["PYTEST_PLUGINS"] = "mutator.plugin"

    def write(self, files):
        for name, text in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())
        return self

    def name_mutants(self, file, config="", **edits):
        """Each keyword is a mutant's name, with its `find` and `replace`."""
        tables = (
            f'[[mutant]]\nname = "{name}"\nfile = {json.dumps(file)}\n'
            f"find = {json.dumps(find)}\nreplace = {json.dumps(replace)}\n"
            for name, (find, replace) in edits.items()
        )
        settings = f'[tool.mutator]\nmutants = ["mutants.toml"]\n{textwrap.dedent(config)}'
        return self.write({"mutants.toml": "\n".join(tables), "pyproject.toml": settings})

    def command(self, *arguments):
        return [sys.executable, "-P", "-m", "mutator", *map(str, arguments)]

    def mutator(self, *arguments, out="mutator-report", stdin=""):
        process = subprocess.run(
            self.command(*arguments),
            cwd=self.root,
            env=self.env,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=600,
        )
        return Ran(process, self.root / out / "matrix.json")

    def run(self, *arguments, out="mutator-report"):
        return self.mutator("run", "--out", out, *arguments, out=out)

    def run_named(self, *arguments):
        return self.run("--only", "named", "--jobs", "1", *arguments)


@pytest.fixture
def project(tmp_path):
    (tmp_path / "project").mkdir()
    return Project(tmp_path / "project")


@pytest.fixture(scope="module")
def module_project(tmp_path_factory):
    """For tests that share one run, since a run takes about a second."""
    return Project(tmp_path_factory.mktemp("project"))


@pytest.fixture
def git(project):
    def git(*arguments):
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
        subprocess.run(
            ["git", *identity, "-c", "commit.gpgsign=false", *arguments],
            cwd=project.root,
            check=True,
            capture_output=True,
        )

    return git
