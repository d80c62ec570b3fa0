"""A wheel of the tracked files works in a new environment, far from the checkout."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.ci

CHECKOUT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    tracked = subprocess.check_output(["git", "ls-files", "-z"], cwd=CHECKOUT, text=True)
    for name in tracked.split("\0"):
        if (CHECKOUT / name).is_file():
            (folder / "copy" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, folder / "copy" / name)
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "./copy"], cwd=folder, check=True)
    (built,) = folder.glob("*.whl")
    return built


@pytest.fixture(scope="module")
def executable(wheel):
    environment = wheel.parent / "environment"
    subprocess.run([sys.executable, "-m", "venv", environment], check=True)
    subprocess.run([environment / "bin/pip", "--quiet", "install", wheel], check=True)
    return environment / "bin/mutator"


@pytest.fixture
def installed(project, executable):
    project.command = lambda *arguments: [executable, *arguments]
    project.env = {k: v for k, v in project.env.items() if not k.startswith(("PYTEST", "PYTHON"))}
    return project


def test_the_wheel_holds_every_module_and_installs_one_name(wheel):
    names = set(zipfile.ZipFile(wheel).namelist())
    copy = wheel.parent / "copy"
    assert {path.relative_to(copy).as_posix() for path in copy.glob("mutator/**/*.py")} <= names
    assert {name.split("/")[0] for name in names if ".dist-info/" not in name} == {"mutator"}


@pytest.mark.parametrize("lesson", ["snake", "lists"])
def test_the_demo_works(installed, lesson):
    ran = installed.mutator("demo", "here", "--lesson", lesson, out="here/mutator-report")
    assert ran.status == 0, ran
    assert (installed.root / "here/mutator-report/report.html").exists()


def test_a_project_may_have_its_own_game_properties_and_reports(installed):
    test = """
    import game, properties, reports

    def test_all():
        assert (game.value(), properties.value(), reports.value()) == (1, 2, 3)
    """
    packages = ("game", "properties", "reports")
    for number, package in enumerate(packages, 1):
        installed.write({f"{package}/__init__.py": f"def value():\n    return {number}\n"})
    ran = installed.write({"tests/test_all.py": test}).run()
    assert ran.status == 0, ran
    assert {(m["file"], m["status"]) for m in ran.matrix["mutants"]} == {
        (f"{package}/__init__.py", "killed") for package in packages
    }


def test_the_oldest_click_that_we_allow_works(calc, tmp_path):
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--target", tmp_path / "old"]
    subprocess.run([*pip, "click==8.1.0"], check=True)
    calc.env["PYTHONPATH"] = str(tmp_path / "old")
    assert calc.run("--fail-under", "100", "--", "-k", "add or larger").status == 1
    assert calc.run("--fail-under", "101").status == 2
    code = "import calc, click; print(calc.add(5, 3), click.__version__)"
    ran = calc.mutator("exec", "add:arithmetic", "--", sys.executable, "-c", code)
    assert ran.out == "2 8.1.0\n", ran
