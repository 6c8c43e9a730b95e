"""The permutation flow shop, and both layouts of Taillard's files."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from paceline.errors import InstanceError
from paceline.problems.base import Checked
from paceline.problems.landscape.base import EXACT_LIMIT, Array, Data, PermutationLandscape
from paceline.problems.landscape.numbers import Numbers

MAKESPAN, TOTAL_COMPLETION_TIME = OBJECTIVES = ("makespan", "total_completion_time")
MAX_JOBS, MAX_MACHINES = 5000, 500

_CAPTION = re.compile(r"^[ \t]*(number of jobs|processing times).*$", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True, eq=False)
class FlowShop(PermutationLandscape):
    """Order the jobs, which all pass the machines in turn. A move puts one job elsewhere."""

    times: Array  # a row for each job, a column for each machine
    criterion: str = MAKESPAN
    origin: tuple[int, int] = (1, 1)  # which of how many instances in its file
    slot = "position"

    @property
    def size(self) -> int:
        return len(self.times)

    @property
    def moves(self) -> tuple[int, int]:
        return self.size, self.size - 1

    @property
    def effort(self) -> float:
        return 20 + self.times.size * (0.2 if self.criterion == MAKESPAN else 0.3)

    def objective(self, solution: Array) -> float:
        ends = _completion_times(self.times[solution])[:, -1]
        return int(ends[-1] if self.criterion == MAKESPAN else ends.sum())

    def check(self, solution: Any, tolerance: float = 0.0) -> Checked:
        """Says which objective it computed and, if the file holds several, of which instance."""
        number, count = self.origin
        which = f" of instance {number} of {count}" if count > 1 else ""
        return Checked(super().check(solution).objective, ("permutation", self.criterion + which))

    def data(self, solution: Array) -> Data:
        """The times, the heads and tails of the solution, and a row to work in.

        heads[k] is when each machine is done with the jobs before position k. tails[k] is how
        long the jobs from position k on take, once they may start on that machine.
        """
        ordered = self.times[solution]
        heads, tails = np.zeros((2, self.size + 1, self.times.shape[1]), np.int64)
        heads[1:] = _completion_times(ordered)
        tails[:-1] = _completion_times(ordered[::-1, ::-1])[::-1, ::-1]
        times = np.ascontiguousarray(self.times, np.int64)
        return times, heads, tails, heads[0].copy(), self.criterion == MAKESPAN

    @staticmethod
    def change(solution: Array, data: Data, element: int, choice: int) -> Any:
        times, heads, tails, front, makespan = data
        target = choice + (choice >= element)
        low, high = min(element, target), max(element, target)
        last = len(front) - 1
        shift = 1 if element < target else -1
        total, before = 0, heads[low]
        for position in range(low, high + 1 if makespan else len(solution)):
            source = position + shift if position <= high else position
            job = solution[element if position == target else source]
            total += _schedule(before, times[job], front) - heads[position + 1, last]
            before = front
        if not makespan:
            return total
        longest = 0
        for machine in range(len(front)):
            longest = max(longest, front[machine] + tails[high + 1, machine])
        return longest - heads[len(solution), last]

    @staticmethod
    def apply(solution: Array, data: Data, element: int, choice: int) -> None:
        times, heads, tails, _, makespan = data
        target = choice + (choice >= element)
        job, shift = solution[element], 1 if element < target else -1
        for position in range(element, target, shift):
            solution[position] = solution[position + shift]
        solution[target] = job
        for position in range(min(element, target), len(solution)):
            _schedule(heads[position], times[solution[position]], heads[position + 1])
        if makespan:
            for position in range(max(element, target), -1, -1):
                end = 0
                for machine in range(times.shape[1] - 1, -1, -1):
                    end = max(end, tails[position + 1, machine])
                    end += times[solution[position], machine]
                    tails[position, machine] = end


def _schedule(before: Array, job: Array, after: Array) -> Any:
    """Pass a job through machines that are busy until `before`, and return when it leaves."""
    end = 0
    for machine in range(len(job)):
        end = max(end, before[machine]) + job[machine]
        after[machine] = end
    return end


def _completion_times(times: Array) -> Array:
    """When each job leaves each machine, in the order of the rows."""
    ends = np.zeros(times.shape, np.int64)
    arrivals = np.zeros(len(times), np.int64)
    for machine, column in enumerate(times.T):
        work = np.cumsum(column)
        ends[:, machine] = arrivals = work + np.maximum.accumulate(arrivals - work + column)
    return ends


def parse_taillard(path: Path, text: str, criterion: str, instance: int) -> FlowShop:
    """Taillard's own layout, with captions and several instances, or one job a line."""
    bare, captions = _CAPTION.subn("", text)
    numbers = Numbers(path, bare)
    tables = [_machine_per_line(numbers) if captions else _job_per_line(numbers)]
    while numbers.left:
        tables.append(_machine_per_line(numbers))
    if instance > len(tables):
        raise InstanceError(f"{path}: has no instance {instance}; it holds {len(tables)}")
    times = tables[instance - 1]
    if float(times.sum()) * len(times) >= EXACT_LIMIT:
        raise InstanceError(f"{path}: costs could pass the limit of 2^53; scale the times down")
    return FlowShop(times, criterion, (instance, len(tables)))


def _machine_per_line(numbers: Numbers) -> Array:
    jobs, machines = _shape(numbers)
    numbers.reals(3, "the seed and bounds")
    return _times(numbers, jobs * machines).reshape(machines, jobs).T


def _job_per_line(numbers: Numbers) -> Array:
    jobs, machines = _shape(numbers)
    pairs = _times(numbers, 2 * jobs * machines).reshape(jobs, machines, 2)
    in_turn = np.ones(pairs.shape, bool)
    in_turn[..., 0] = pairs[..., 0] == np.arange(machines) + (pairs[0, 0, 0] == 1)
    numbers.require(
        in_turn, "is out of turn: a flow shop job lists 'machine time' in machine order"
    )
    numbers.finish()
    return pairs[..., 1]


def _shape(numbers: Numbers) -> tuple[int, int]:
    jobs = numbers.count("the number of jobs", most=MAX_JOBS)
    return jobs, numbers.count("the number of machines", most=MAX_MACHINES)


def _times(numbers: Numbers, count: int) -> Array:
    times = numbers.integers(count, "the table of times")
    numbers.require(times >= 0, "in the table of times is negative")
    return times
