"""Projects as they are found: any layout, no config, and source as people save it."""

import os
import py_compile
import subprocess
import sys
import sysconfig
import venv

import pytest

pytestmark = pytest.mark.slow

CODE = "def double(x):\n    return x * 2\n"


def checking(module):
    return f"from {module} import double\ndef test_double(): assert double(3) == 6\n"


LAYOUTS = {
    "flat": ("pkg", "pkg/__init__.py", {"tests/test_it.py": checking("pkg"), "setup.py": "x = 1"}),
    "src": (
        "src/pkg",
        "src/pkg/core.py",
        {
            "src/pkg/__init__.py": "",
            "tests/test_it.py": checking("pkg.core"),
            "pytest.ini": "[pytest]\naddopts = --import-mode=importlib",
        },
    ),
    "single module": ("it.py", "it.py", {"test_it.py": checking("it")}),
    "namespace package": ("space", "space/core.py", {"tests/test_it.py": checking("space.core")}),
    "tests beside the source": (
        "pkg",
        "pkg/__init__.py",
        {"pkg/test_it.py": checking("pkg.__init__"), "pkg/conftest.py": "X = 1 + 1"},
    ),
}


@pytest.mark.parametrize(("chosen", "file", "others"), LAYOUTS.values(), ids=LAYOUTS)
def test_the_sources_are_found_without_config(project, chosen, file, others):
    ran = project.write({file: CODE, **others}).run("--jobs", 1)
    assert f"Mutating {chosen}." in ran.err
    assert {(m["file"], m["status"]) for m in ran.matrix["mutants"]} == {(file, "killed")}
    assert ran.status == 0


def test_a_stale_pyc_and_an_installed_copy_do_not_hide_the_mutant(project, tmp_path):
    project.write({"src/pkg/__init__.py": CODE, "tests/test_it.py": checking("pkg")})
    project.write({"../site/pkg/__init__.py": CODE})
    project.env["PYTHONPATH"] = os.pathsep.join(
        filter(None, [str(tmp_path / "site"), project.env.get("PYTHONPATH")])
    )
    never_checked = py_compile.PycInvalidationMode.UNCHECKED_HASH
    py_compile.compile(project.root / "src/pkg/__init__.py", invalidation_mode=never_checked)
    ran = project.name_mutants("src/pkg/__init__.py", wrong=("x * 2", "x")).run_named()
    assert ran.outcomes("wrong") == {"test_double": "killed"}


def test_tests_that_insist_on_another_copy_stop_the_run(project):
    conftest = "import sys\nsys.path.insert(0, 'build')"
    project.write({"pkg/__init__.py": CODE, "build/pkg/__init__.py": CODE})
    ran = project.write({"tests/conftest.py": conftest, "tests/test_it.py": checking("pkg")}).run()
    assert ran.status == 3
    assert "pkg/__init__.py: the tests import another copy of it" in ran.err


def test_a_file_that_does_not_parse_is_named_with_its_line(project):
    ran = project.write({"it.py": "x = 1\ndef f(:\n", "test_it.py": ""}).run()
    assert ran.status == 3
    assert "it.py:2: does not parse" in ran.err


def test_a_conftest_that_does_not_import_is_shown(project):
    ran = project.write({"it.py": CODE, "conftest.py": "import nowhere"}).run()
    assert ran.status == 3
    assert "No module named 'nowhere'" in ran.err


METHOD = "class Maths:\n\tclass Inner:\n\t\tdef double(x):\n\t\t\treturn x * 2\n"
SAVED = {
    "crlf": CODE.replace("\n", "\r\n").encode(),
    "cr": CODE.replace("\n", "\r").encode(),
    "bom": b"\xef\xbb\xbf" + CODE.encode(),
    "latin": "# coding: latin-1\ndef double(x):\n    return len('é') and x * 2\n".encode("latin-1"),
    "tabs": f"{METHOD}double = Maths.Inner.double\n".encode(),
    "unended": CODE.rstrip().encode(),
    "form_feed": f"\f\n'\u2028'\n{CODE}".encode(),
    "größe": "def double(größe):\n    return größe * 2 if 'ßßßß' else 0\n".encode(),
    "one_line": b"def double(x): y = x; return y * 2\n",
}
SAVED_MUTANT = '[[mutant]]\nname = "{0}"\nfile = "my code/{0}.py"\nfind = "2"\nreplace = "3"\n'


@pytest.fixture(scope="module")
def saved(new_project, files_of):
    project = new_project("with space é").name_mutants("", 'source = ["my code"]')
    project.write({f"my code/{name}.py": content for name, content in SAVED.items()})
    project.write({f"my code/test_{name}.py": checking(name) for name in SAVED})
    project.write({"mutants.toml": "".join(map(SAVED_MUTANT.format, SAVED))})
    before = files_of(project)
    return project.run_named(), files_of(project) == before


@pytest.mark.parametrize("name", SAVED)
def test_a_file_is_judged_however_it_is_saved(saved, name):
    ran, _ = saved
    assert ran.outcomes(name) == {"test_double": "killed"}


def test_the_users_files_are_never_edited(saved):
    ran, unchanged = saved
    assert ran.status == 0
    assert unchanged


SYNTAX = '''
"""A module docstring."""
from __future__ import annotations
import inspect
from dataclasses import dataclass
from typing import TYPE_CHECKING, overload

if TYPE_CHECKING:
    ONLY_TYPED = 1 + 1

class Strict(type):
    def __new__(meta, name, bases, namespace):
        return super().__new__(meta, name, bases, namespace)

@dataclass(frozen=True)
class Point(metaclass=Strict):
    x: int = 0

    @property
    def __hidden(self):
        return -self.x

    def shown(self):
        return self.__hidden

@overload
def kind(value: int) -> str: ...
def kind(value, /, *, width: int = 2):
    """A docstring."""
    match value:
        case [first, *_] if (size := len(value)) > first:
            return f"{size!r:>{width}}"
        case _:
            trace("other", 1 + 1)

def trace(*words): pass

def counter():
    count = 0
    def bump():
        nonlocal count
        count += 1
        return count
    return bump

async def stream():
    try:
        yield 1
    except* KeyError:
        pass
'''

NEW_SYNTAX = """
type Pair[T] = tuple[T, T]

class Holder[T]:
    def first[U](self, pair: Pair[U]) -> U:
        return f"{f"{pair[0]}"}"
"""

SYNTAX_TESTS = """
import inspect
import pytest
import lib

def test_unwrapped():
    assert inspect.isasyncgenfunction(lib.stream) and lib.kind.__doc__ == "A docstring."
    assert list(inspect.signature(lib.kind).parameters) == ["value", "width"]
    assert not [name for name in [*vars(lib), *vars(lib.Point)] if "mutator" in name]

def test_point(): assert (lib.Point().x, lib.Point(2).shown()) == (0, -2)
def test_kind(): assert (lib.kind([0]), lib.kind([1])) == (" 1", None)
def test_counter(): assert lib.counter()() == 1

@pytest.mark.skipif(not hasattr(lib, "Holder"), reason="needs Python 3.12")
def test_holder(): assert lib.Holder().first((1, 2)) == "1"
"""

SYNTAX_CONFIG = '[tool.mutator]\nexclude = ["vendored*"]\nignore_calls = ["trace"]\n'


@pytest.fixture(scope="module")
def generated(new_project):
    source = SYNTAX + NEW_SYNTAX * (sys.version_info >= (3, 12))
    files = {"lib.py": source, "vendored.py": CODE, "test_lib.py": SYNTAX_TESTS}
    return new_project().write({**files, "pyproject.toml": SYNTAX_CONFIG}).run("--jobs", 1)


def statuses(ran, function):
    return {mutant["status"] for mutant in ran.matrix["mutants"] if mutant["function"] == function}


def test_every_mutant_of_modern_syntax_compiles_and_is_judged(generated):
    assert generated.status == 0
    assert not {"error", "pending"} & {mutant["status"] for mutant in generated.matrix["mutants"]}
    assert "SyntaxError" not in str(generated.matrix)


def test_functions_and_classes_are_neither_wrapped_nor_added_to(generated):
    assert generated.prop("test_unwrapped")["unusable"] is None


@pytest.mark.parametrize("function", ["Point", "Point.__hidden", "kind", "counter.bump"])
def test_decorated_and_nested_code_is_mutated(generated, function):
    assert "killed" in statuses(generated, function)


@pytest.mark.skipif(sys.version_info < (3, 12), reason="needs type parameters")
def test_generic_code_is_mutated(generated):
    assert statuses(generated, "Holder.first") == {"killed"}


@pytest.mark.parametrize("text", ['docstring."""', "ONLY_TYPED", "overload", "-> str: ..."])
def test_there_is_no_mutant_that_nobody_could_kill(generated, text):
    lines = SYNTAX.split("\n")
    mutants = [mutant for mutant in generated.matrix["mutants"] if mutant["operator"] != "body"]
    assert [
        m["id"] for m in mutants if m["line"] < len(lines) and text in lines[m["line"] - 1]
    ] == []


def test_excluded_files_and_ignored_calls_are_left_alone(generated):
    ignored = SYNTAX.split("\n").index('            trace("other", 1 + 1)') + 1
    assert {mutant["file"] for mutant in generated.matrix["mutants"]} == {"lib.py"}
    assert ignored not in {mutant["line"] for mutant in generated.matrix["mutants"]}


def test_config_and_data_above_the_project_are_found_and_ids_start_at_its_root(project):
    place, project.root = project.root, project.root / "packages/a"
    test = """
        import subprocess
        from it import double
        def test_double(pytestconfig):
            assert double(3) == int((pytestconfig.rootpath / "six.txt").read_text())
            assert "it.py" in subprocess.check_output(["git", "status", "-s"], text=True)
    """
    files = {"it.py": CODE, "checks/test_it.py": test, "test_not_chosen.py": "1 / 0"}
    project.write({"../../pytest.ini": "[pytest]", "../../six.txt": "6", **files})
    subprocess.run("git init -q && git add .", shell=True, cwd=place, check=True)
    index = (place / ".git/index").read_bytes()
    ran = project.name_mutants("it.py", 'tests = ["checks"]', wrong=("x * 2", "x")).run_named()
    assert [(c["property"], c["outcome"], c["location"]) for c in ran.matrix["cells"]] == [
        ("checks/test_it.py::test_double", "killed", "checks/test_it.py:5")
    ]
    assert (ran.status, (place / ".git/index").read_bytes()) == (0, index)


def test_an_editable_install_leads_to_the_copy_even_from_an_isolated_python(project, tmp_path):
    test = """
        import subprocess, sys
        def test_script(): assert subprocess.check_output(["tool"]) == b"6\\n"
        def test_isolated():
            code = "import pkg; print(pkg.double(3))"
            assert subprocess.check_output([sys.executable, "-I", "-c", code], env={}) == b"6\\n"
    """
    project.write({"code/pkg/__init__.py": CODE, "test_it.py": test})
    environment = tmp_path / "environment"
    venv.create(environment, symlinks=True)
    (packages,) = environment.glob("lib/*/site-packages")
    inherit = f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})"
    (packages / "install.pth").write_text(f"{project.root / 'code'}\n{inherit}\n")
    script = environment / "bin/tool"
    script.write_text(f"#!{environment}/bin/python -I\nimport pkg\nprint(pkg.double(3))\n")
    script.chmod(0o755)
    project.env["PATH"] = f"{script.parent}{os.pathsep}{project.env['PATH']}"
    project.command = lambda *words: [
        script.with_name("python"),
        "-Pm",
        "mutator",
        *map(str, words),
    ]
    ran = project.name_mutants("code/pkg/__init__.py", wrong=("x * 2", "x")).run_named()
    assert ran.outcomes("wrong") == {"test_script": "killed", "test_isolated": "killed"}


def test_a_project_that_spells_out_its_own_path_is_judged_in_the_copy(project):
    conftest = f"import sys\nsys.path.insert(0, {str(project.root / 'code')!r})"
    project.write({"code/it.py": CODE, "conftest.py": conftest, "test_it.py": checking("it")})
    ran = project.name_mutants("code/it.py", wrong=("x * 2", "x")).run_named()
    assert ran.outcomes("wrong") == {"test_double": "killed"}
