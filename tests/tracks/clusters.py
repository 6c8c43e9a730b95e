"""A real Dask scheduler and workers on loopback, each with a working folder of its own."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from tests.processes import eventually

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
SLOTS = 4  # of each worker


class Cluster:
    def __init__(self, folder, workers=("a", "b")):
        self.folder, self.processes = folder, {}
        self._file = folder / "scheduler.json"
        self._launch("scheduler", "dask_scheduler", "--port", "0")
        self.add_workers(*workers)
        eventually(lambda: self._file.exists() and self._file.read_text().endswith("}"))
        self.address = json.loads(self._file.read_text())["address"]

    def add_workers(self, *names, **environment):
        for name in names:
            options = "--no-nanny", "--nthreads", str(SLOTS), "--name", name
            self._launch(name, "dask_worker", *options, "--local-directory", ".", **environment)
        for name in names:
            eventually(lambda name=name: "Registered to" in self.log(name))

    def _launch(self, name, module, *options, **environment):
        (home := self.folder / name).mkdir()
        command = [sys.executable, "-m", f"distributed.cli.{module}", *LOOPBACK, *options]
        own = {"PYTHONPATH": str(Path(__file__).parents[2]), "TMPDIR": str(home), "WORKER": name}
        with (self.folder / f"{name}.log").open("w") as log:
            self.processes[name] = subprocess.Popen(
                [*command, "--scheduler-file", self._file],
                cwd=home,
                env=os.environ | own | environment,
                stdout=log,
                stderr=log,
            )

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def remove(self, name):
        process = self.processes.pop(name)
        process.kill()
        process.wait()

    def leftovers(self):
        """The processes and the runs' files that the workers still hold."""
        found = []
        for name, process in self.processes.items():
            with suppress(psutil.NoSuchProcess):
                found += psutil.Process(process.pid).children(recursive=True)
            for _, _, files in os.walk(self.folder / name):
                found += {"log", "instance.pickle"}.intersection(files)
        return found

    def close(self):
        for name in reversed(list(self.processes)):
            self.remove(name)
