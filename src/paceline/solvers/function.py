"""Any Python function as a solver."""

import math
from collections.abc import Callable, Generator
from dataclasses import replace
from pathlib import Path
from typing import Any, SupportsFloat

from paceline.errors import SolutionError, UsageError
from paceline.problems.opaque import Opaque, OpaqueReader
from paceline.records import Aim, Claim, Config, Sense, Status
from paceline.solvers.base import Installation, Job, Report, aim_and_sense
from paceline.solvers.command.switches import Switches
from paceline.space import load_space


class FunctionSolver:
    """Races ``function(instance, config, seed)``, each call in a process of its own.

    The instance is a file's absolute Path, or whatever object was given to `Stream.solve`. The
    function returns nothing, an objective or a Claim; raising an exception fails the run. A
    generator yields ever better objectives or Claims, and its last one counts at the time limit.

    `space` is a Space, or what `load_space` takes.
    """

    parallel = False

    def __init__(
        self,
        function: Callable[[Any, Config, int], Any],
        space: object,
        *,
        name: str | None = None,
        aim: Aim | str = Aim.RUNTIME,
        sense: Sense | str = Sense.MIN,
    ) -> None:
        if not callable(function):
            raise UsageError(f"expected a function of (instance, config, seed), not {function!r}")
        self.aim, sense = aim_and_sense(aim, sense)
        self.name = name or str(getattr(function, "__name__", "function")).strip("<>")
        self.space = load_space(space)
        self.reader = OpaqueReader(sense)
        self._function = function
        self._settings = Switches(self.space.parameters, ("{name}={value}",))

    def warm(self, settings: Config) -> Installation:
        return Installation()

    def solve(self, instance: Opaque, job: Job, folder: Path, report: Report) -> Claim:
        result = self._function(instance.content, dict(job.config), job.seed)
        if isinstance(result, Generator):
            result = self._follow(result, report)
        return self._claim(result)

    def read_settings(self, path: Path) -> Config:
        return self._settings.read(path)

    def write_settings(self, config: Config) -> str:
        return self._settings.write(config)

    def _follow(self, results: Generator[object, None, object], report: Report) -> object:
        latest = None
        while True:
            try:
                latest = next(results)
            except StopIteration as end:
                return latest if end.value is None else end.value
            claim = None if latest is None else self._claim(latest)
            if claim and claim.status in (Status.OPTIMAL, Status.FEASIBLE):
                report(replace(claim, status=Status.FEASIBLE))

    def _claim(self, result: object) -> Claim:
        if isinstance(result, Claim):
            return result
        if result is None and self.aim is Aim.RUNTIME:
            return Claim(Status.OPTIMAL)
        if isinstance(result, bool) or not isinstance(result, SupportsFloat):
            raise SolutionError(f"'{self.name}' gave {result!r:.60}, not an objective or a Claim")
        if not math.isfinite(result):
            raise SolutionError(f"'{self.name}' gave the objective {result}, which is not finite")
        status = Status.OPTIMAL if self.aim is Aim.RUNTIME else Status.FEASIBLE
        return Claim(status, objective=float(result))
