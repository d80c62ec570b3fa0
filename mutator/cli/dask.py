"""`--scheduler`: runs the shards on a Dask cluster, each in its worker's own checkout."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from mutator.analysis.merge import merge
from mutator.digests import content_digest, harness_source_digest
from mutator.errors import MutatorError, UntrustedError, UsageError
from mutator.matrix import Matrix, load
from mutator.output import MATRIX_FILE, SHARDS_FOLDER
from mutator.progress import Progress
from mutator.rewrite.discovery import is_prose, project_files

CHECKOUT_VARIABLE = "MUTATOR_CHECKOUT"

_CONNECT_SECONDS = 10
_SECONDS_WITHOUT_WORKERS = 60
_SECONDS_PAST_THE_DEADLINE = 30  # time for the shards to stop and return partial results
_POLL_SECONDS = 0.2


class _Order(NamedTuple):
    """The instructions that the client sends along with every shard."""

    root: str  # the project's root on the client
    files: dict[str, str]  # a digest for each file of the checkout
    harness: str
    out: str  # the output folder, relative to the root
    arguments: tuple[str, ...]
    shards: int
    ends_at: float  # the deadline by `time.time`, the only clock that machines share


def run_on_cluster(
    address: str,
    root: Path,
    arguments: Sequence[str],
    mutants: int,
    progress: Progress,
    *,
    out: Path,
    deadline: float,
) -> Matrix:
    """Run the mutants on the cluster, and merge the shards' results.

    Each worker gets one shard and no more, since every shard has to record the examples again.
    """
    out = out.resolve()
    with _connected(address) as client:
        order = _Order(
            str(root),
            _checkout_files(root),
            harness_source_digest(),
            out.relative_to(root).as_posix() if out.is_relative_to(root) else out.name,
            tuple(arguments),
            max(1, min(mutants, _await_workers(client, deadline, progress))),
            time.time() + deadline - time.monotonic(),
        )
        shards = _gather(client, order, deadline, progress)
    if any(not shard.complete and not shard.properties for shard in shards.values()):
        raise UntrustedError("The run is incomplete: a shard was stopped before its first mutant.")
    return merge(shards)


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    try:
        import distributed
    except ImportError:
        raise UsageError(
            "--scheduler needs Dask, which is not installed. Use `pip install distributed`."
        ) from None
    connect: Any = distributed.Client
    try:
        client = connect(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(
            f"--scheduler {address!r}: cannot be reached: {error}\n"
            "  Give the address that `dask scheduler` prints, such as tcp://HOST:8786."
        ) from None
    with client:  # closing it cancels the shards that are still running
        try:
            yield client
        except OSError as error:
            raise UntrustedError(f"The scheduler at {address} was lost: {error}") from None


def _await_workers(client: Any, deadline: float, progress: Progress) -> int:
    gives_up = min(deadline, time.monotonic() + _SECONDS_WITHOUT_WORKERS)
    if not (workers := len(client.nthreads())):
        progress.say("Waiting for a Dask worker.")
    while not workers:
        if time.monotonic() > gives_up:
            raise UntrustedError("The cluster has no workers. Start some with `dask worker`.")
        time.sleep(_POLL_SECONDS)
        workers = len(client.nthreads())
    return workers


def _gather(client: Any, order: _Order, deadline: float, progress: Progress) -> dict[str, Matrix]:
    """Submit the shards, and wait for their matrices.

    If a worker is lost, Dask gives its shard to another.
    """
    run_shard = partial(_run_shard, order)  # Dask would search an argument for other tasks' names
    pending = {
        f"shard {index}/{order.shards}": client.submit(run_shard, index, pure=False)
        for index in range(1, order.shards + 1)
    }
    progress.begin("Shards", len(pending))
    shards: dict[str, Matrix] = {}
    while pending:
        if time.monotonic() > deadline + _SECONDS_PAST_THE_DEADLINE:
            raise UntrustedError(f"The run is incomplete: time ran out for {', '.join(pending)}.")
        time.sleep(_POLL_SECONDS)
        for name in [name for name, future in pending.items() if future.done()]:
            shards[name] = _result(name, pending.pop(name))
            progress.advance()
        if pending and client.status == "running":
            _await_workers(client, deadline + _SECONDS_PAST_THE_DEADLINE, progress)
    return dict(sorted(shards.items()))


def _result(name: str, future: Any) -> Matrix:
    try:
        matrix: Matrix = future.result()
    except MutatorError:
        raise
    except Exception as error:  # Dask raises here whatever went wrong on the worker
        raise UntrustedError(
            f"The cluster could not run {name}: {type(error).__name__}: {error}\n"
            "  The scheduler and every worker need the same Mutator and Dask as this machine."
        ) from None
    return matrix


def _checkout_files(root: Path) -> dict[str, str]:
    """A hash of each file of the project, for comparing two checkouts.

    It skips what may differ between equal clones: prose, logs, dotfiles and an install's metadata.
    """
    return {
        name.as_posix(): content_digest(root / name)
        for name in (file.relative_to(root) for file in project_files(root))
        if not is_prose(name.name)
        and not name.name.startswith(".")
        and not name.parent.name.endswith(".egg-info")
    }


def _run_shard(order: _Order, index: int) -> Matrix:
    """Run one shard, and give its matrix. This and the functions below run on a Dask worker."""
    from distributed import get_worker

    worker: Any = get_worker()
    if harness_source_digest() != order.harness:
        raise UsageError(
            f"The worker {worker.address} has another Mutator or Python version. "
            "Install the same ones everywhere, and restart the worker."
        )
    checkout = _find_checkout(order, worker.address)
    out = checkout / order.out / SHARDS_FOLDER / f"{index}-of-{order.shards}"
    (out / MATRIX_FILE).unlink(missing_ok=True)
    ours = ["--shard", f"{index}/{order.shards}", "--out", str(out)]
    ours += ["--jobs", str(worker.state.nthreads)]
    ours += ["--max-time", str(max(0.0, order.ends_at - time.time()))]
    status, log = _run_while_wanted(worker, ["run", *ours, *order.arguments], checkout)
    if status in (0, 1, UntrustedError.exit_status) and (out / MATRIX_FILE).exists():
        return load(out / MATRIX_FILE)
    kind = UsageError if status == UsageError.exit_status else UntrustedError
    raise kind(f"Shard {index}/{order.shards} ended with {status} on {worker.address}:\n{log}")


def _find_checkout(order: _Order, address: str) -> Path:
    """Find the worker's copy of the project, and refuse it if it differs from the client's.

    It is the folder in MUTATOR_CHECKOUT, or else the worker's current folder if that holds the
    project, or else the path that the project has on the client.
    """
    here = Path.cwd()
    in_a_checkout = any((here / name).exists() for name in order.files if name.endswith(".py"))
    checkout = Path(os.environ.get(CHECKOUT_VARIABLE) or (here if in_a_checkout else order.root))
    checkout = checkout.resolve()
    files = _checkout_files(checkout)
    # A file that only the worker has counts if it is Python. Others are taken to be left by tests.
    names = sorted({*order.files, *(name for name in files if name.endswith(".py"))})
    if differing := [name for name in names if files.get(name) != order.files.get(name)]:
        raise UsageError(
            f"The worker {address} has another checkout in {checkout}. Files that differ "
            f"({len(differing)}): {', '.join(differing[:5])}\n  Give every worker the same files. "
            f"Start it in that folder, or name the folder in {CHECKOUT_VARIABLE}."
        )
    return checkout


def _run_while_wanted(worker: Any, arguments: list[str], checkout: Path) -> tuple[int, str]:
    """Run `mutator` until it ends or Dask cancels the task.

    Gives its exit status, and the end of its standard error.
    """
    task = worker.state.tasks[worker.get_current_task()]
    with tempfile.TemporaryFile() as log:
        # Leaving this block closes the shard's input, which stops it, and waits for it to end. If
        # the worker dies, the input closes too.
        with subprocess.Popen(
            [sys.executable, "-P", "-m", "mutator.cli.dask_shard", *arguments],
            cwd=checkout,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=log,
        ) as process:
            while process.poll() is None and task.state != "cancelled":
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_POLL_SECONDS)
        log.seek(0)
        return process.returncode, log.read().decode(errors="replace")[-10_000:].strip()
