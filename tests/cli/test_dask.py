"""`--scheduler`, on a real Dask cluster of processes on loopback."""

import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

HOLD = """
import os, time

def pytest_collection():
    os.mkdir(os.path.join(os.environ["SIGNALS"], f"started-{os.getpid()}-{time.time_ns()}"))
    while not os.path.exists(os.path.join(os.environ["SIGNALS"], "go")):
        time.sleep(0.05)
"""


def until(condition):
    for _ in range(2400):
        if result := condition():
            return result
        time.sleep(0.05)
    raise AssertionError(f"{condition} never held")


def shards_in(folder):
    """The processes of shards, and of their tests, that run in a folder."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            ours = {"mutator.cli.dask_shard", "mutator.worker"}.intersection(process.cmdline())
            if ours and process.cwd().startswith(str(folder)):
                found.append(process)
    return found


class Cluster:
    def __init__(self, scheduler, project, folder):
        self.scheduler, self.address = scheduler, scheduler.scheduler_address
        self.workers = []
        self._project, self._folder = project, folder

    def add_worker(self, cwd, **variables):
        command = [sys.executable, "-P", "-m", "distributed.cli.dask_worker", self.address]
        command += ["--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0", "--local-directory", self._folder]
        self.workers.append(subprocess.Popen(command, cwd=cwd, env=self._project.env | variables))
        until(lambda: len(self.scheduler.scheduler.workers) == len(self.workers))

    def clone(self, name):
        return shutil.copytree(self._project.root, self._project.root.parent / name)


@pytest.fixture
def cluster(calc, tmp_path):
    from distributed import LocalCluster

    calc.env["SIGNALS"] = str(tmp_path)
    with LocalCluster(
        n_workers=0,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    ) as scheduler:
        made = Cluster(scheduler, calc, tmp_path / "dask")
        try:
            yield made
        finally:
            for worker in made.workers:
                worker.kill()
                worker.wait()


def start_and_hold(calc, cluster, tmp_path, workers):
    calc.write({"conftest.py": HOLD})
    for number in range(workers):
        cluster.add_worker(cluster.clone(f"clone-{number}"))
    client = subprocess.Popen(
        calc.command("run", "--scheduler", cluster.address), cwd=calc.root, env=calc.env
    )
    until(lambda: len(list(tmp_path.glob("started-*"))) >= workers)
    return client


@pytest.mark.ci
def test_a_cluster_run_equals_a_cold_one_wherever_the_checkouts_are(calc, cluster, tmp_path):
    cluster.add_worker(cluster.clone("its-folder"))
    cluster.add_worker(tmp_path, MUTATOR_CHECKOUT=str(cluster.clone("named")))
    cluster.add_worker(tmp_path)
    options = ("--seed", "-3", "--runs", "20", "--fail-under", "100")
    spread = calc.run("--scheduler", cluster.address, *options, "--", "-k", "add or larger")
    assert "Shards: 3 of 3" in spread.err, spread
    cold = calc.run(*options, "--", "-k", "add or larger", out="../cold")
    assert (spread.status, spread.without_times()) == (1, cold.without_times())
    assert not shards_in(tmp_path)


@pytest.mark.ci
def test_the_shard_of_a_killed_worker_goes_to_another(calc, cluster, tmp_path):
    client = start_and_hold(calc, cluster, tmp_path, workers=2)
    assert shards_in(tmp_path / "clone-0")
    cluster.workers[0].kill()
    until(lambda: not shards_in(tmp_path / "clone-0"))
    (tmp_path / "go").touch()
    assert client.wait(600) == 0
    assert calc.mutator("report").without_times() == calc.run(out="../cold").without_times()


@pytest.mark.ci
def test_an_interrupted_client_stops_its_shards(calc, cluster, tmp_path):
    client = start_and_hold(calc, cluster, tmp_path, workers=1)
    client.send_signal(signal.SIGTERM)
    assert client.wait(600) == 130
    until(lambda: not shards_in(tmp_path))


@pytest.mark.ci
def test_a_lost_scheduler_ends_the_run_and_its_shards(calc, cluster, tmp_path):
    client = start_and_hold(calc, cluster, tmp_path, workers=1)
    cluster.scheduler.close()
    assert client.wait(600) == 3
    until(lambda: not shards_in(tmp_path))


@pytest.mark.ci
def test_a_differing_checkout_is_refused_before_it_runs(calc, cluster):
    clone = cluster.clone("clone")
    (clone / "test_calc.py").write_text("open('ran', 'w')")
    cluster.add_worker(clone)
    ran = calc.run("--scheduler", cluster.address)
    assert ran.status == 2, ran
    assert "Files that differ (1): test_calc.py" in ran.err
    assert not (clone / "ran").exists()


@pytest.mark.ci
def test_a_shard_says_what_is_wrong_with_the_options(calc, cluster):
    cluster.add_worker(calc.root)
    ran = calc.run("--scheduler", cluster.address, "--property", "absent")
    assert (ran.status, "'absent' matches none" in ran.err) == (2, True), ran
    assert calc.run("--scheduler", cluster.address, "--max-time", "0").status == 3


@pytest.mark.ci
def test_a_scheduler_that_is_not_there_is_a_usage_error(calc):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        ran = calc.run("--scheduler", f"tcp://127.0.0.1:{reserved.getsockname()[1]}")
    assert (ran.status, "cannot be reached" in ran.err) == (2, True), ran
    assert "Traceback" not in ran.err


def test_without_dask_the_message_says_what_to_install(calc, tmp_path):
    (tmp_path / "distributed.py").write_text("raise ImportError")
    calc.env["PYTHONPATH"] = str(tmp_path)
    ran = calc.run("--scheduler", "unused")
    assert (ran.status, "pip install distributed" in ran.err) == (2, True), ran
