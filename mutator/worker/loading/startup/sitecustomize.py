"""Python runs this at the start of each subprocess of a trial; see `subprocesses.py`."""

import importlib
import os
import sys


def _start() -> None:
    folder = os.path.dirname(__file__)
    sys.path[:] = [path for path in sys.path if path != folder]
    # Another Python could not read the compiled sources.
    if os.environ.get("MUTATOR_PYTHON") == sys.implementation.cache_tag:
        sys.path.insert(0, os.path.normpath(os.path.join(folder, *[os.pardir] * 4)))
        subprocesses = importlib.import_module("mutator.worker.loading.subprocesses")
        del sys.path[0]
        subprocesses.inherit()
    ours = sys.modules.pop(__name__)
    try:
        importlib.import_module(__name__)  # the one that this file hides
    except ModuleNotFoundError:
        sys.modules[__name__] = ours


if "MUTATOR_TRIAL" in os.environ:
    _start()
