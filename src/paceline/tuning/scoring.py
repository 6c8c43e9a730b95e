"""How long a run may take, and what it then costs."""

import math
from dataclasses import dataclass
from typing import Protocol

from paceline.racing import GRACE_SECONDS
from paceline.records import Ending, Run, Sense

TIMEOUT_PENALTY = 10  # the usual PAR10


class Scoring(Protocol):
    def limits(self, bound: float | None) -> tuple[float | None, float | None]:
        """The time limit that a run is told, and the seconds after which it is stopped."""

    def cost(self, run: Run, sense: Sense) -> float:
        """Of a run that neither failed nor was void. One that its bound cut short costs no less."""


@dataclass(frozen=True, slots=True)
class ByTime:
    time_limit: float | None

    def limits(self, bound: float | None) -> tuple[float | None, float | None]:
        # The solver is not told the bound, which might change how it searches.
        return self.time_limit, min(filter(None, (bound, self.time_limit)), default=None)

    def cost(self, run: Run, sense: Sense) -> float:
        if run.ending is Ending.FINISHED:
            return run.seconds
        return TIMEOUT_PENALTY * (self.time_limit or math.inf)


@dataclass(frozen=True, slots=True)
class ByObjective:
    time_limit: float | None

    def limits(self, bound: float | None) -> tuple[float | None, float | None]:
        return self.time_limit, self.time_limit and self.time_limit + GRACE_SECONDS

    def cost(self, run: Run, sense: Sense) -> float:
        return math.inf if run.objective is None else run.objective * sense


@dataclass(frozen=True, slots=True)
class ByReportedTime:
    """An irace target runner keeps to its bound by itself, in units of its own."""

    most: float
    digits: int
    penalty: float
    timeout: float | None

    def limits(self, bound: float | None) -> tuple[float | None, float | None]:
        rounded_up = math.ceil(min(bound or self.most, self.most) * 10**self.digits)
        return min(rounded_up / 10**self.digits, self.most), self.timeout

    def cost(self, run: Run, sense: Sense) -> float:
        if run.objective is None:
            return math.inf
        return run.objective if run.objective < self.most else self.penalty * run.objective
