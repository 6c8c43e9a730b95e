"""All that has to be running before a race can start: the solvers, their track and a reader."""

import os
from collections.abc import Mapping
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from paceline.cancel import Cancel
from paceline.errors import InstanceError, SolutionError, UsageError
from paceline.lineup import Lineup, common_reader
from paceline.problems.base import Instance
from paceline.records import Features, Value
from paceline.resources import default_cores
from paceline.solvers.base import adjusted
from paceline.solvers.registry import SolverChoice, load_solvers
from paceline.tracks.base import Track
from paceline.tracks.local import LocalTrack
from paceline.tracks.reading import ReadingRoom


class Arena:
    """Its arguments are those of `Stream`. A `track` that is passed in stays open afterwards."""

    def __init__(
        self,
        solver: SolverChoice,
        settings: Mapping[str, Value] | None = None,
        config: str | Path | None = None,
        track: Track | None = None,
        cluster: Any = None,
    ) -> None:
        solvers = load_solvers(solver)
        own_defaults = solvers[0].read_settings(Path(config)) if config else None
        if len(solvers) == 1:
            solvers = [adjusted(solvers[0], {**(own_defaults or {}), **(settings or {})})]
        with ExitStack() as started:
            # First, so that it warms up while the solvers do.
            self._reading = started.enter_context(closing(ReadingRoom(common_reader(solvers))))
            self.track = track or started.enter_context(closing(_new_track(cluster)))
            self.lineup = Lineup(solvers, self.track, settings, own_defaults)
            self._reading.wait_until_warm()
            self.close = started.pop_all().close

    def cores(self, given: int | None, threads: int, memory_limit: int | None) -> int:
        """The thread budget, for runs of that many threads."""
        if threads > 1 and not self.lineup.parallel:
            raise UsageError(f"'{self.lineup.name}' has no parallel mode; leave out --threads")
        if given is not None:
            return given
        return getattr(self.track, "cores", 0) or max(threads, default_cores(memory_limit, threads))

    def take(
        self, source: object, timeout: float | None = None, cancel: Cancel | None = None
    ) -> tuple[Instance, Features]:
        """Read a file or convert a model. Raises InstanceError, or TimeoutError."""
        if isinstance(source, str | os.PathLike):
            return self._reading.read(Path(source), timeout, cancel or Cancel())
        instance = self.lineup.reader.convert(source)
        return instance, instance.features()

    def starting_solution(self, instance: Instance, start: Any) -> Any:
        """A solution or its file, once it has checked out; else InstanceError."""
        if start is None:
            return None
        is_file = isinstance(start, str | os.PathLike)
        try:
            solution = instance.read_solution(Path(start)) if is_file else start
            instance.check(solution, self.lineup.tolerance)
        except SolutionError as error:
            place = f"{start}: " if is_file else ""
            raise InstanceError(f"{place}the starting solution does not check: {error}") from error
        except UsageError as error:
            raise InstanceError(str(error)) from error
        return solution


def _new_track(cluster: Any) -> Track:
    if cluster is None:
        return LocalTrack()
    from paceline.tracks.cluster import ClusterTrack

    return ClusterTrack(cluster)


def name_of(source: object) -> str:
    """What an instance is called in answers and in the store."""
    if isinstance(source, str | os.PathLike):
        return os.fsdecode(source)
    return repr(source) if isinstance(source, int | float) else f"<{type(source).__name__}>"
