"""A real Dask cluster on loopback."""

import subprocess
import sys
import sysconfig
from types import SimpleNamespace

import distributed
import pytest


@pytest.fixture
def cluster(tmp_path):
    """A scheduler and its workers, in a folder of their own and blind to Tessera's package."""
    folder, processes = tmp_path / "cluster", []
    folder.mkdir()
    file = folder / "scheduler.json"

    def start(role, *options):
        command = [sys.executable, "-S", "-m", f"distributed.cli.dask_{role}", *options]
        command += ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
        environment = {"PYTHONPATH": sysconfig.get_path("purelib"), "TMPDIR": str(folder)}
        processes.append(
            subprocess.Popen([*command, f"--scheduler-file={file}"], cwd=folder, env=environment)
        )
        return processes[-1]

    def start_workers(count):
        workers = [start("worker", "--no-nanny", "--nthreads=1") for _ in range(count)]
        client.wait_for_workers(count, timeout=120)
        return workers

    try:
        scheduler = start("scheduler", "--port=0")
        with distributed.Client(
            scheduler_file=str(file), timeout=5, set_as_default=False
        ) as client:
            yield SimpleNamespace(
                address=client.scheduler.address,
                client=client,
                scheduler=scheduler,
                start_workers=start_workers,
            )
    finally:
        for process in processes:
            process.kill()
            process.wait()


def batches_started(cluster):
    log = cluster.client.run_on_scheduler(
        lambda dask_scheduler: [each[2] for each in dask_scheduler.transition_log]
    )
    return log.count("processing")
