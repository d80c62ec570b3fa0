"""Python runs this at the start of each subprocess of a trial; see `children.py`."""

import importlib
import itertools
import os
import site
import sys


def _start() -> None:
    folder = os.path.dirname(__file__)
    sys.path[:] = [path for path in sys.path if path != folder]
    # Another Python could not read the compiled sources.
    if os.environ.get("MUTATOR_PYTHON") == sys.implementation.cache_tag:
        sys.path.insert(0, os.path.normpath(os.path.join(folder, *[os.pardir] * 4)))
        children = importlib.import_module("mutator.worker.loading.subprocesses")
        del sys.path[0]
        children.inherit()
    if os.environ.pop("MUTATOR_WITHOUT_SITE", None):  # the test asked for `python -S`
        added = {*site.getsitepackages(), site.getusersitepackages()}
        sys.path[:] = itertools.takewhile(lambda path: path not in added, sys.path)
        return
    ours = sys.modules.pop(__name__)
    try:
        importlib.import_module(__name__)  # the one that this file hides
    except ModuleNotFoundError:
        sys.modules[__name__] = ours


if "MUTATOR_TRIAL" in os.environ:
    _start()
