"""The program that a Dask worker starts to run one shard.

It is the `mutator` command, except that it stops as on Ctrl-C when its standard input is closed.
That happens when the worker cancels the shard, and when the worker dies.
"""

import os
import signal
import threading

from mutator.cli import main


def _stop_when_input_ends() -> None:
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    threading.Thread(target=_stop_when_input_ends, daemon=True).start()
    main()
