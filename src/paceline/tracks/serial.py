"""The result of a race on many cores, from its runs made one after another on one."""

import math
import signal
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

from paceline.errors import UsageError
from paceline.problems.base import Instance
from paceline.records import Aim, Claim, Config
from paceline.solvers.base import Installation, Job, Report, Solver
from paceline.tracks.base import Cause, End, Heat, Track
from paceline.tracks.kernel import describe_exit
from paceline.tracks.simulated import SimulatedHeat, Trace

TIMER_TICK = 0.004  # the CPU timer counts the kernel's ticks, so it may fire this much early


class SerialTrack:
    """Makes each run on `inner`, capped at the best time so far. Its figures are simulated.

    With `cpu`, the clock counts a run's CPU seconds, which other work on the machine barely
    changes. That is for solvers that aim at runtime and do their work in the run's own process.
    """

    def __init__(self, inner: Track, cpu: bool = False) -> None:
        self._inner, self._cpu = inner, cpu
        self._stand_ins: dict[str, Solver] = {}

    def install(self, solver: Solver, settings: Config) -> Installation:
        if self._cpu and solver.aim is Aim.QUALITY:
            raise UsageError(f"solver {solver.name!r} runs for a set wall time: use cpu=False")
        self._stand_ins[solver.name] = cast(Solver, _CpuLimited(solver)) if self._cpu else solver
        return self._inner.install(self._stand_ins[solver.name], settings)

    def heat(self, instance: Instance) -> Heat:
        return SerialHeat(self._inner.heat(instance), self._stand_ins, self._cpu)

    def close(self) -> None:
        self._inner.close()


class SerialHeat(SimulatedHeat):
    def __init__(self, inner: Heat, stand_ins: dict[str, Solver], cpu: bool) -> None:
        super().__init__()
        self._inner, self._stand_ins, self._cpu = inner, stand_ins, cpu
        self._recordings: dict[int, int] = {}  # the latest inner run of each run

    def record(self, run: int, solver: Solver, job: Job, cap: float) -> Trace:
        if self._cpu:
            job = replace(job, time_limit=cap + TIMER_TICK if cap < math.inf else None)
        self._recordings[run] = number = self._inner.start(self._stand_ins[solver.name], job)
        started = self._inner.now()
        if not self._cpu and cap < math.inf:
            self._inner.stop(number, after=cap)
        incumbents, cut_short = [], False
        while not isinstance(event := self._inner.next_event(None), End):
            if event is not None:
                incumbents.append((self._inner.now() - started, event.claim))
            elif self._interrupted.is_set():
                self._inner.stop(number)
                cut_short = True
        seconds = event.cpu_seconds if self._cpu else event.seconds
        # Only the wall time of an incumbent is known, so it is spread over the run in proportion.
        scale = seconds / (self._inner.now() - started) if incumbents else 1.0
        spread = tuple((time * scale, claim) for time, claim in incumbents)
        if event.cause is Cause.STOPPED or describe_exit(-signal.SIGPROF) in event.note:
            return Trace(Cause.STOPPED, seconds if cut_short else cap, incumbents=spread)
        return Trace(event.cause, seconds, event.claim, event.note, spread)

    def interrupt(self) -> None:
        super().interrupt()
        self._inner.interrupt()

    def keep(self, run: int, destination: Path) -> None:
        if run in self._recordings:
            self._inner.keep(self._recordings[run], destination)

    def close(self) -> None:
        super().close()
        self._inner.close()


@dataclass(frozen=True)
class _CpuLimited:
    """A solver whose run the kernel ends when it has used its time limit in CPU seconds."""

    solver: Solver

    def solve(self, instance: Any, job: Job, folder: Path, report: Report) -> Claim:
        signal.setitimer(signal.ITIMER_PROF, job.time_limit or 0)
        try:
            return self.solver.solve(instance, replace(job, time_limit=None), folder, report)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)

    def __getattr__(self, name: str) -> Any:
        # Not `self.solver`, which would come back here while the object is being unpickled.
        return getattr(object.__getattribute__(self, "solver"), name)
