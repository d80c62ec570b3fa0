"""Has the workers run scripts, and keeps what the original made of each."""

import dataclasses
from collections.abc import Collection, Iterable, Sequence

from mutator.trial import StartedTrial
from mutator.trial.processes.batches import Program
from mutator.trial.processes.replies import LONG
from mutator.trial.programs import Programs
from mutator.trial.properties import Handling
from mutator.wire.messages import Job, Outcome, Patience, Reply, Run
from mutator.wire.scripts import (
    USUAL_IMPORTS,
    Evaluate,
    Evaluated,
    Imports,
    ListPublic,
    Observation,
    Public,
    TryTests,
)

from .variations import Variation

BATCH = 250

_IMPATIENT = Patience(seconds=2, factor=0, blocked_seconds=0.3)
_LONGEST_SCRIPT = 1500


class Runner:
    def __init__(self, trial: StartedTrial) -> None:
        self._trial = trial
        self.imports: Imports = dict(USUAL_IMPORTS)
        self.originals: dict[str, Observation] = {}
        self.oddness: dict[str, int] = {}
        self.unsteady: set[str] = set()  # scripts whose results depend on the hash seed
        # A job goes with a test, though this one never runs.
        self._test = dataclasses.replace(trial.unmutated.usable[0], handling=Handling())

    def rank(self, script: str) -> tuple[int, int, str]:
        """Lower for a script that a reader would rather see."""
        return self.oddness[script], len(script), script

    def learn(self, imports: Imports) -> None:
        for name, origin in imports.items():
            self.imports.setdefault(name, origin)

    def list_public(self, files: Collection[str]) -> Public:
        program = self._trial.workers.workers[0].original
        public = self._ask(program, ListPublic(tuple(files)), Run(LONG)).details
        public = public if isinstance(public, Public) else Public((), {}, {})
        self.learn(public.imports)
        return public

    def try_everywhere(self, variations: Iterable[Variation]) -> list[str]:
        """Like `try_on_original`, on all the workers."""
        listed = list(variations)
        batches = [listed[start : start + BATCH] for start in range(0, len(listed), BATCH)]
        new = {script: None for script, _ in listed if script not in self.originals}
        self._trial.workers.share(self.try_on_original, batches)
        return [script for script in new if script in self.originals]

    def try_on_original(self, programs: Programs, variations: Iterable[Variation]) -> list[str]:
        """Observe those that are new, with the probes that they hit. It gives all that ran."""
        scripts: dict[str, None] = {}
        for script, oddness in variations:
            if len(script) < _LONGEST_SCRIPT:
                scripts[script] = None
                self.oddness[script] = min(oddness, self.oddness.get(script, oddness))
        new = [script for script in scripts if script not in self.originals]
        self.originals |= self.observe(programs.original_probed, new)
        return [script for script in scripts if script in self.originals]

    def observe(self, program: Program, scripts: Sequence[str]) -> dict[str, Observation]:
        """Those that end the process, or come after many slow ones, are missing."""
        observed: dict[str, Observation] = {}
        for start in range(0, len(scripts), BATCH):
            batch = tuple(scripts[start : start + BATCH])
            job = Evaluate(batch, self.imports.copy())
            if isinstance(done := self._ask(program, job, Run(_IMPATIENT)).details, Evaluated):
                self.learn(done.imports)
                observed |= zip(batch, done.observations, strict=False)
        return observed

    def outcome(self, program: Program, tests: str, shuffle: int = 0) -> Outcome:
        return self._ask(program, TryTests(tests), Run(LONG, shuffle=shuffle)).result.outcome

    def _ask(self, program: Program, job: Job, settings: Run) -> Reply:
        program.goes_on_after_stops = True
        return program.run_one(self._test, job, settings).reply
