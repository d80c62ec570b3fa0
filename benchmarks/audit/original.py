"""What plain pytest does on the unmutated project, which every mutant is held against."""

import pickle

from ..measuring import say
from .plain import Job, Suite, run_plain
from .project import Project, log_of, selecting

_UNMUTATED_SECONDS = 300.0


class Original:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._passes_alone: dict[str, bool] = {}
        self.kinds = {prop.id: prop.kind for prop in project.matrix.properties if not prop.unusable}
        say("Recording the examples, and running them unmutated")
        examples = recorded_examples(project)
        jobs = {test: Job(_UNMUTATED_SECONDS, {}, examples.get(test, [])) for test in self.kinds}
        self.ran = run_plain(project, None, jobs, Suite(_UNMUTATED_SECONDS))
        endings = self.ran.endings
        if not any(self.ran.ending(test).how == "passed" for test in self.kinds):
            raise SystemExit(f"{self.ran.output}\nNo test passes on the unmutated copy.")
        # Any test may have to set up the fixtures for which the slowest one has paid here.
        slowest = max(ending.seconds for ending in endings.values())
        self.longest = 2 + 22 * slowest
        self.jobs = {
            test: Job(2 + 20 * ending.seconds + 2 * slowest, {}, examples.get(test, []))
            for test, ending in endings.items()
            if ending.how != "skipped"
        }
        # By test: why its ending on a mutant would prove nothing.
        self.obstacles: dict[str, str] = {}
        for test, kind in self.kinds.items():
            if (how := self.ran.ending(test).how) != "passed":
                self.obstacles[test] = f"unmutated, its outcome is {how!r}"
            elif kind != "example" and not examples.get(test):
                self.obstacles[test] = "its examples could not be recorded"

    def passes_alone(self, test: str) -> bool:
        """Whether it needs no earlier test."""
        if test not in self._passes_alone:
            ran = run_plain(self._project, None, {test: self.jobs[test]})
            self._passes_alone[test] = ran.ending(test).how == "passed"
        return self._passes_alone[test]


def recorded_examples(project: Project) -> dict[str, list[bytes]]:
    """From one more real run. A test's first entry in the log is from its unmutated run."""
    matrix = project.matrix
    if all(prop.kind == "example" for prop in matrix.properties):
        return {}
    cheapest = min(matrix.mutants, key=lambda mutant: mutant.status != "not_reached")
    examples: dict[str, list[bytes]] = {}
    with project.copy() as copy:
        options = ["--first-kill", *selecting([cheapest])]
        again = project.run_mutator(copy, options, ["-p", "audit_record"])
        with open(log_of(copy), "rb") as log:
            while log.peek(1):
                examples.setdefault(*pickle.load(log))
    # Other counts mean other examples, and those would prove nothing about this matrix.
    counts = {prop.id: (prop.examples, prop.discards) for prop in again.properties}
    same = [p.id for p in matrix.properties if counts.get(p.id) == (p.examples, p.discards)]
    return {test: examples.get(test, []) for test in same}
