"""A pytest plugin that reports the CPU time which Mutator's workers spend in a project's tests.

It samples at the ticks of the worker's own clock: a timer of its own would turn shortcuts off.
"""

import os
import socket
import sys
from time import process_time
from traceback import walk_stack

from mutator.worker.guards import timeouts

# Under these, a test is being imported, or is running for a second time.
_NOT_NEEDED = {"<module>", "_verify", "_shrink"}

_channel = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
_channel.connect(os.environ["FLOOR_SOCKET"])
_project, _latest = os.getcwd(), 0.0


def _sample() -> float:
    global _latest
    before, _latest, caller = _latest, process_time(), sys._getframe(1)
    if caller.f_code.co_name == "_tick":
        codes = [frame.f_code for frame, _ in walk_stack(caller)]
        own = any(code.co_filename.startswith(_project) for code in codes)
        # The outermost three frames run the worker's own module.
        if own and _NOT_NEEDED.isdisjoint(code.co_name for code in codes[:-3]):
            _channel.send(str(max(_latest - before, 0) or timeouts.TICK).encode())
    return _latest


vars(timeouts)["process_time"] = _sample
