"""The share of a run that goes into running the project's own tests on the mutants, once each.

python -m benchmarks.floor SUITE ... [--first-kill] [--sample N]
"""

import socket
import tempfile
import threading
from pathlib import Path

import click

from .contenders import WORKERS, run_mutator
from .measuring import print_table
from .scratch import CHECKOUT, DEFAULT_SCRATCH, tools
from .suites import SUITES, Suite


def share_of_tests(suite: Suite, scratch: Path, options: list[str]) -> float:
    """Their CPU time, over that which the workers' cores had."""
    project, samples = suite.copy(scratch, scratch / "runs" / "floor"), list[float]()
    with (
        tempfile.TemporaryDirectory() as folder,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel,
    ):
        channel.bind(address := f"{folder}/samples")

        def listen() -> None:
            while sample := channel.recv(100):
                samples.append(float(sample))

        (listener := threading.Thread(target=listen, daemon=True)).start()
        variables = {
            "FLOOR_SOCKET": address,
            "PYTEST_ADDOPTS": "-p floor_sampler",
            "PYTHONPATH": f"{project / suite.import_root}:{CHECKOUT / 'benchmarks/plugins'}",
        }
        ours = tools(scratch, "mutator", *suite.requirements)
        seconds = run_mutator(ours, suite, project, options, variables).seconds
        channel.sendto(b"", address)
        listener.join()
    return sum(samples) / (int(WORKERS) * seconds)


@click.command(help=__doc__)
@click.argument("suites", nargs=-1, required=True, type=click.Choice(list(SUITES)))
@click.option("--first-kill", is_flag=True)
@click.option("--sample", type=click.IntRange(1), help="Only this many mutants.")
@click.option("--scratch", type=click.Path(path_type=Path), default=DEFAULT_SCRATCH)
def main(suites: tuple[str, ...], first_kill: bool, sample: int | None, scratch: Path) -> None:
    options = ["--first-kill"] * first_kill + ([f"--sample={sample}"] if sample else [])
    shares = [(name, share_of_tests(SUITES[name], scratch.resolve(), options)) for name in suites]
    print_table(["suite", "in its tests"], [(name, f"{share:.0%}") for name, share in shares])


if __name__ == "__main__":
    main()
