"""One cold run of Mutator or of mutmut on a suite, with its verdicts counted."""

import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import tomlkit
from msgspec import Struct

from mutator.matrix import load

from .measuring import measure, run
from .suites import Suite

MUTMUT = "mutmut==3.10.0"
WORKERS = "2"
RULE = (
    "A mutant is judged if tests or a collection ran on it and gave a verdict. That leaves out "
    "mutmut's `no tests`, `not checked`, `skipped` and `suspicious`, and our `not_reached`, "
    "`pending` and `error`. It includes our `broke_import`."
)
_JUDGED = ("killed", "survived", "timeout", "broke_import", "segfault")

# mutmut runs a test many times in one process, which trips a health check. That and a deadline
# would be false kills, and Mutator turns both off too.
_PROFILE = """
from hypothesis import HealthCheck, Phase, settings

settings.register_profile(
    "mutmut",
    deadline=None,
    phases=[phase for phase in Phase if {shrinks} or phase.name not in ("shrink", "explain")],
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("mutmut")
"""


class Result(Struct, frozen=True):
    seconds: float
    megabytes: float
    statuses: dict[str, int]

    @property
    def judged(self) -> int:
        return sum(self.statuses.get(status, 0) for status in _JUDGED)

    @property
    def rate(self) -> float:
        return self.judged / self.seconds


def run_mutator(
    tools: Path,
    suite: Suite,
    project: Path,
    options: list[str],
    variables: Mapping[str, str] | None = None,
) -> Result:
    options = ["--jobs", WORKERS, "--source", suite.source, *options]
    measured = measure(
        [tools / "mutator", "run", *options, "--", *_without_hypothesis(suite), *suite.tests],
        project,
        variables=variables or _import_path(suite, project),
    )
    mutants = load(project / "mutator-report/matrix.json").mutants
    return Result(measured.seconds, measured.megabytes, Counter(m.status for m in mutants))


def run_mutmut(
    tools: Path, suite: Suite, project: Path, function: str | None, *, shrinks: bool
) -> Result:
    _configure_mutmut(suite, project, shrinks)
    only = [f"*{function}__mutmut_*"] if function else []
    measured = measure([tools / "mutmut", "run", "--max-children", WORKERS, *only], project)
    listing = run([tools / "mutmut", "results", "--all", "true"], project)
    statuses = Counter(re.findall(r"__mutmut_\d+: (.+)", listing))
    return Result(measured.seconds, measured.megabytes, statuses)


def _configure_mutmut(suite: Suite, project: Path, shrinks: bool) -> None:
    # Mutator is installed beside mutmut only for `for_all`, and must cost it nothing elsewhere.
    without_mutator = [] if suite.engine == "for_all" else ["-p", "no:mutator"]
    beside = {Path(path).parts[0] for path in (*suite.tests, "conftest.py", *suite.also)}
    table = {
        "source_paths": [suite.package or suite.source],
        "only_mutate": [suite.source] if suite.package else [],
        "also_copy": sorted(beside - {suite.source, suite.package}),
        "pytest_add_cli_args": _without_hypothesis(suite) + without_mutator,
        "pytest_add_cli_args_test_selection": list(suite.tests),
    }
    _add_config(project, "mutmut", table)
    if suite.engine == "hypothesis":
        with open(project / "conftest.py", "a") as conftest:
            conftest.write(_PROFILE.format(shrinks=shrinks))


def _add_config(project: Path, tool: str, table: Mapping[str, object]) -> None:
    with open(project / "pyproject.toml", "a") as config:
        config.write("\n" + tomlkit.dumps({"tool": {tool: table}}))


def _without_hypothesis(suite: Suite) -> list[str]:
    return [] if suite.engine == "hypothesis" else ["-p", "no:hypothesispytest"]


def _import_path(suite: Suite, project: Path) -> dict[str, str]:
    """In place of an editable install. mutmut puts its own copy on the path."""
    return {"PYTHONPATH": str(project / suite.import_root)}
