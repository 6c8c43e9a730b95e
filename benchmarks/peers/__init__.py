"""Other configurators, each in an environment of its own, driven over a pipe.

The scripts in `inside` run in those environments. Each first reads one line of settings.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

from benchmarks import ledger
from paceline.space import Categorical, Integer, Real

REQUIREMENTS = {"rtac": "rtac==0.0.1.4", "smac": "smac==2.4.1"}


def environment(peer):
    """The peer's Python, which is installed on first use. rtac needs Python 3.10."""
    home = ledger.CACHE / "envs" / peer
    if not (home / "installed").exists():
        python = os.environ.get("PEER_PYTHON") or shutil.which("python3.10")
        if python is None:
            sys.exit(f"{peer} needs Python 3.10: put python3.10 on PATH, or set PEER_PYTHON")
        subprocess.run([python, "-m", "venv", home], check=True)
        subprocess.run([home / "bin" / "pip", "install", "-q", REQUIREMENTS[peer]], check=True)
        (home / "installed").touch()
    return home / "bin" / "python"


class Peer:
    def __init__(self, process):
        self._process = process

    def send(self, message):
        print(json.dumps(message), file=self._process.stdin, flush=True)

    def receive(self):
        if line := self._process.stdout.readline():
            return json.loads(line)
        raise RuntimeError(f"{self._process.args} ended early")


@contextmanager
def running(peer, script, space, **settings):
    """Start a script in a scratch folder that holds `space` as space.pcs."""
    command = [environment(peer), Path(__file__).parent / "inside" / script]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "space.pcs").write_text(flat_pcs(space))
        with subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd=folder,
            env=os.environ | {"OMP_NUM_THREADS": "1", "PYTHONHASHSEED": "0"},
            start_new_session=True,  # rtac can kill its whole process group, and leaks children
        ) as process:
            try:
                connection = Peer(process)
                connection.send(settings)
                yield connection
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)


def flat_pcs(space):
    """Every parameter, without the conditions on which rtac crashes. Names become numbers."""
    lines = []
    for number, parameter in enumerate(space.parameters.values()):
        if isinstance(parameter, Integer | Real):
            kind = "integer" if isinstance(parameter, Integer) else "real"
            domain = f"[{parameter.low}, {parameter.high}] [{parameter.default}]"
            lines.append(f"p{number} {kind} {domain}{'log' * parameter.log}")
        else:
            kind = "categorical" if isinstance(parameter, Categorical) else "ordinal"
            choices = ", ".join(f"v{place}" for place in range(parameter.size))
            default = parameter.choices.index(parameter.default)
            lines.append(f"p{number} {kind} {{{choices}}} [v{default}]")
    return "\n".join(lines) + "\n"


def from_flat(space, flat):
    """Our config for a peer's. Inactive values are dropped; a forbidden one gives the defaults."""
    values = {}
    for number, (name, parameter) in enumerate(space.parameters.items()):
        value = flat[f"p{number}"]
        values[name] = parameter.choices[int(value[1:])] if isinstance(value, str) else value
    return space.repair(values) or space.default
