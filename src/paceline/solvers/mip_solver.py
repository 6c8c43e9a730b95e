"""What the solvers of MIPs share: the cases that each would otherwise answer in its own way."""

import time
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

import numpy as np

from paceline.errors import InstanceError
from paceline.problems.base import Reader
from paceline.problems.mip import Mip, MipReader
from paceline.problems.mip.model import INFINITE_BOUND
from paceline.records import Claim, Config, Status
from paceline.solvers.base import Job, Report
from paceline.solvers.embedded import EmbeddedSolver

_TOLERANCE = 1e-6  # bounds that cross by less are the solver's to judge


class MipSolver(EmbeddedSolver, ABC):
    """A subclass adds `warm` and `optimise`."""

    reader: Reader = MipReader()
    interior_point: ClassVar[Config] = {}  # the changes that choose it for an LP

    def other_methods(self, features: Mapping[str, float]) -> list[Config]:
        return [self.interior_point] if features.get("continuous_columns") == 1 else []

    @abstractmethod
    def optimise(self, mip: Mip, job: Job, report: Report) -> Claim:
        """Solve a model that has columns. UNBOUNDED here means "unless it is infeasible"."""

    def solve(self, instance: Mip, job: Job, folder: Path, report: Report) -> Claim:
        if _bounds_cross(instance):
            return Claim(Status.INFEASIBLE)
        if instance.columns == 0:
            return _solve_empty(instance)
        started = time.monotonic()
        claim = self.optimise(instance, job, report)
        if claim.status is not Status.UNBOUNDED:
            return claim
        if job.time_limit is not None:
            if (left := started + job.time_limit - time.monotonic()) <= 0:
                return Claim(Status.TIMEOUT)
            job = replace(job, time_limit=left)
        # Without an objective nothing is unbounded, so the question becomes one of feasibility.
        aimless = replace(instance, cost=np.zeros(instance.columns))
        claim = self.optimise(aimless, job, lambda _: None)
        if claim.solution is not None:
            return Claim(Status.UNBOUNDED)
        return Claim(Status.TIMEOUT if claim.status is Status.TIMEOUT else Status.INFEASIBLE)

    def too_large(self, mip: Mip) -> InstanceError:
        return InstanceError(
            f"{mip.columns} variables and {mip.rows} rows are beyond the size limit of the licence "
            f"for '{self.name}'; install a full licence, or choose another solver"
        )


def finite(bound: float) -> float | None:
    """A dual bound, or None for a solver's stand-in for infinity."""
    return bound if abs(bound) < INFINITE_BOUND else None


def _bounds_cross(mip: Mip) -> bool:
    lower = np.concatenate([mip.lower[~mip.is_semi], mip.row_lower])
    upper = np.concatenate([mip.upper[~mip.is_semi], mip.row_upper])
    return bool(np.any((lower > upper + _TOLERANCE) | (lower == np.inf) | (upper == -np.inf)))


def _solve_empty(mip: Mip) -> Claim:
    if (mip.row_lower > 0).any() or (mip.row_upper < 0).any():
        return Claim(Status.INFEASIBLE)
    return Claim(Status.OPTIMAL, np.zeros(0), mip.offset, mip.offset, np.zeros(mip.rows))
