"""The track on which a run is a look-up in a table of recorded times."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from paceline.problems.base import Checked
from paceline.records import Claim, Config, Sense, Status, config_key
from paceline.solvers.base import Installation, Job, Solver
from paceline.tracks.base import Cause, Heat
from paceline.tracks.simulated import SimulatedHeat, Trace


@dataclass(frozen=True, slots=True)
class RecordedInstance:
    """A row of the table. It holds no solutions, so there is nothing to check."""

    seconds: NDArray[np.float64]
    sense = Sense.MIN

    def check(self, solution: Any, tolerance: float) -> Checked:
        return Checked(None, ())


class TableTrack:
    """`configs` are the columns. A time of `cutoff` or more is a run that did not finish."""

    def __init__(self, configs: Sequence[Config], cutoff: float) -> None:
        self._columns = {config_key(config): column for column, config in enumerate(configs)}
        self._cutoff = cutoff

    def install(self, solver: Solver, settings: Config) -> Installation:
        return Installation()

    def heat(self, instance: Any) -> Heat:
        return _TableHeat(self, instance)

    def column(self, config: Config) -> int:
        return self._columns[config_key(config)]

    def trace(self, instance: RecordedInstance, config: Config) -> Trace:
        seconds = float(instance.seconds[self.column(config)])
        if seconds < self._cutoff:
            return Trace(Cause.RETURNED, seconds, Claim(Status.OPTIMAL))
        return Trace(Cause.RETURNED, self._cutoff, Claim(Status.TIMEOUT))

    def close(self) -> None:
        pass


class _TableHeat(SimulatedHeat):
    def __init__(self, track: TableTrack, instance: RecordedInstance) -> None:
        super().__init__()
        self._track, self._instance = track, instance

    def record(self, run: int, solver: Solver, job: Job, cap: float) -> Trace:
        return self._track.trace(self._instance, job.config)
