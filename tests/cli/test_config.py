"""Config errors, and finding the sources where there is no config."""

import pytest

from mutator.config import load_config
from mutator.errors import UsageError
from mutator.rewrite.discovery import Sources

TABLE = "[tool.mutator]\n"


@pytest.mark.parametrize(
    ("text", "cause", "fix"),
    [
        (TABLE + "sources = []", "unknown key `sources`", "Did you mean `source`?"),
        (TABLE + "colour = []", "unknown key `colour`", "The keys are source, tests"),
        (TABLE + 'source = "calc"', "must be a list of strings", 'source = ["calc"]'),
        (TABLE + 'tests = ["gone"]', "'gone', which does not exist", "Correct the path"),
        ("[tool]\nmutator = 1", "must be a table", "Write [tool.mutator]"),
        (TABLE + "source = [calc]", "line 2", "Fix it"),
        (TABLE.encode("utf-16"), "is not UTF-8", "Save it as UTF-8"),
    ],
)
def test_an_error_names_the_file_the_cause_and_the_fix(project, text, cause, fix):
    project.write({"pyproject.toml": text})
    with pytest.raises(UsageError) as raised:
        load_config(project.root)
    assert all(part in str(raised.value) for part in ("pyproject.toml: ", cause, fix))


def test_bad_config_and_a_stale_find_exit_with_2(calc):
    stale = calc.name_mutants("calc.py", old=("a + c", "a")).run()
    assert (stale.status, "mutants.toml" in stale.err, "a + b" in stale.err) == (2, True, True)
    wrong = calc.write({"pyproject.toml": TABLE + "source = 1"}).run()
    assert (wrong.status, wrong.err.startswith("pyproject.toml: ")) == (2, True)


# The files that are to be found are marked with a star.
LAYOUTS = {
    "src": "*src/a/__init__.py src/a.egg-info/x.py tests/helper.py setup.py conftest.py run.py",
    "src-module": "*src/a.py tests/test_a.py",
    "src-namespace": "*src/company/a/core.py",
    "src-as-package": "*src/__init__.py *src/core.py",
    "src-of-another-language": "src/lib.rs *python/a/__init__.py",
    "flat": "*a/__init__.py *a/tools/x.py docs/conf.py examples/x.py noxfile.py build/lib/a/x.py",
    "single-module": "*inflect.py test_inflect.py setup.py",
    "lib": "*lib/a/__init__.py test/test_a.py",
    "flat-beside-lib": "*a/__init__.py lib/vendored.py",
    "tests-inside": "*a/__init__.py a/tests/helper.py a/x_test.py a/conftest.py a/tests.py",
    "tests-by-other-names": "*a.py unit_tests/__init__.py test_it/__init__.py test_it/test_a.py",
    "a-library-for-testers": "*test_tools/__init__.py tests/test_a.py",
    "environments": "*a.py env/pyvenv.cfg env/lib/x.py .tox/x.py a.bak/__init__.py",
    "django": "*shop/__init__.py *shop/models.py shop/tests.py manage.py",
    "two-packages": "*a/__init__.py *b/__init__.py notes/x.py",
}


def found_in(project, names, config=""):
    project.write({"pyproject.toml": config, **{name.lstrip("*"): "" for name in names.split()}})
    sources = Sources(project.root, load_config(project.root))
    return sorted(sources.files(sources.guess()))


def starred(names):
    return sorted(name[1:] for name in names.split() if name.startswith("*"))


@pytest.mark.parametrize("names", LAYOUTS.values(), ids=LAYOUTS)
def test_the_sources_of_a_layout_are_found(project, names):
    assert found_in(project, names) == starred(names)


@pytest.mark.parametrize(
    ("config", "names"),
    [
        (
            '[tool.pytest.ini_options]\ntestpaths = ["specs"]\npython_files = "check_*.py"',
            "*a/__init__.py a/check_a.py specs/__init__.py specs/check_b.py",
        ),
        ('[tool.pytest]\ntestpaths = ["a"]', "*a/__init__.py a/test_a.py"),
        ("tool = 1", "*a.py"),
        (
            TABLE + 'exclude = ["**/migrations", "_version.py"]',
            "*a/__init__.py a/migrations/one.py a/_version.py",
        ),
    ],
)
def test_settings_decide_what_is_a_source(project, config, names):
    assert found_in(project, names, config) == starred(names)


def test_links_bring_no_file_twice_and_none_from_outside(project):
    project.write({"a/core.py": "", "../elsewhere.py": ""})
    for name, target in [("twin", "core.py"), ("out", "../../elsewhere.py"), ("broken", "no.py")]:
        (project.root / f"a/{name}.py").symlink_to(target)
    assert found_in(project, "a/__init__.py") == ["a/__init__.py", "a/core.py"]
