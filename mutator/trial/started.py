"""A trial whose project has been recorded, and whose workers are ready for any mutant."""

from dataclasses import dataclass, field

from mutator.progress import Progress

from .confirm import Evidence
from .plan import Plan
from .processes.pool import Pool
from .programs import Programs
from .properties import UnmutatedRun
from .sites import Sites


@dataclass(frozen=True)
class StartedTrial:
    plan: Plan
    progress: Progress
    sites: Sites
    unmutated: UnmutatedRun
    workers: Pool[Programs]
    evidence: Evidence = field(default_factory=Evidence)
