"""The coordinator: runs every property against every mutant. `run.py` has the phases in order."""

from .plan import Plan
from .processes.process import Stopped
from .replay_cell import show_on_terminal
from .run import Ended, Selection, Trial, open_trial
from .since.changes import changes_since
from .started import StartedTrial

__all__ = [
    "Ended",
    "Plan",
    "Selection",
    "StartedTrial",
    "Stopped",
    "Trial",
    "changes_since",
    "open_trial",
    "show_on_terminal",
]
