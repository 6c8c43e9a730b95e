"""The permutation flow shop, and both layouts of Taillard's files."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from paceline.errors import InstanceError
from paceline.problems.base import Checked
from paceline.problems.landscape.base import EXACT_LIMIT, Array, Data, PermutationLandscape
from paceline.problems.landscape.numbers import Numbers
from paceline.textfiles import open_bytes

MAKESPAN, TOTAL_COMPLETION_TIME = OBJECTIVES = ("makespan", "total_completion_time")
MAX_JOBS, MAX_MACHINES = 5000, 500

_CAPTION = re.compile(r"^[ \t]*(number|processing)\b.*$", re.IGNORECASE | re.MULTILINE)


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
        return 20 + self.times.size * (0.13 if self.criterion == MAKESPAN else 0.25)

    @property
    def note(self) -> str | None:
        number, count = self.origin
        advice = "--set instance=N takes another"
        return f"this is flow shop {number} of {count} in the file; {advice}" if count > 1 else None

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
        heads, tails = np.zeros((2, self.size + 1, self.times.shape[1]))
        heads[1:] = _completion_times(ordered)
        tails[:-1] = _completion_times(ordered[::-1, ::-1])[::-1, ::-1]
        times = np.ascontiguousarray(self.times, np.float64)
        return times, heads, tails, heads[0].copy(), self.criterion == MAKESPAN

    @staticmethod
    def change(solution: Array, data: Data, element: int, choice: int) -> Any:
        """Schedule only the jobs that shift, and read the rest from the heads and tails."""
        times, heads, tails, front, makespan = data
        size, last = len(solution), len(front) - 1
        source, target = _positions(element, choice, size)
        low, high = min(source, target), max(source, target)
        end = high + 1 if makespan else size
        before, total, fours = heads[low], 0.0, low + (end - low) % 4
        for position in range(low, fours):
            total += _schedule(before, times[_job_at(solution, position, source, target)], front)
            before = front
        for position in range(fours, end, 4):
            jobs = (
                times[_job_at(solution, position, source, target)],
                times[_job_at(solution, position + 1, source, target)],
                times[_job_at(solution, position + 2, source, target)],
                times[_job_at(solution, position + 3, source, target)],
            )
            total += _schedule_four(before, jobs, front)
            before = front
        if makespan:
            longest = 0.0
            for machine in range(len(front)):
                longest = _later(longest, front[machine] + tails[end, machine])
            return longest - heads[size, last]
        for position in range(low, size):
            total -= heads[position + 1, last]
        return total

    @staticmethod
    def apply(solution: Array, data: Data, element: int, choice: int) -> None:
        times, heads, tails, _, makespan = data
        source, target = _positions(element, choice, len(solution))
        job, shift = solution[source], 1 if source < target else -1
        for position in range(source, target, shift):
            solution[position] = solution[position + shift]
        solution[target] = job
        for position in range(min(source, target), len(solution)):
            _schedule(heads[position], times[solution[position]], heads[position + 1])
        if makespan:
            for position in range(max(source, target), -1, -1):
                _prepend(tails[position + 1], times[solution[position]], tails[position])


def _positions(element: int, choice: int, size: int) -> tuple[int, int]:
    """Where a move takes a job from, and where it puts it.

    Successive moves take jobs that lie far apart. Taking from one place again and again churns
    that place, and makes ordered exploration much worse than random.
    """
    source = (element + choice * (size * 3 // 8)) % size
    return source, choice + (choice >= source)


def _job_at(solution: Array, position: int, source: int, target: int) -> Any:
    """The job that a move would bring to `position`."""
    without = position - (position > target)  # its place among the jobs that stay in order
    return solution[np.uint32(source if position == target else without + (without >= source))]


def _later(one: float, other: float) -> float:
    """On floats this is one instruction. LLVM turns a chain of integer maxima into branches."""
    return one if one > other else other


def _schedule(before: Array, job: Array, after: Array) -> float:
    """Pass a job through machines that are busy until `before`, and return when it leaves."""
    end = 0.0
    for machine in range(len(job)):
        after[machine] = end = _later(end, before[machine]) + job[machine]
    return end


def _schedule_four(before: Array, jobs: tuple[Array, ...], after: Array) -> float:
    """Four jobs in one pass, whose steps the processor overlaps. Returns the sum of their ends."""
    a = b = c = d = 0.0
    for machine in range(len(after)):
        a = _later(a, before[machine]) + jobs[0][machine]
        b = _later(b, a) + jobs[1][machine]
        c = _later(c, b) + jobs[2][machine]
        after[machine] = d = _later(d, c) + jobs[3][machine]
    return a + b + c + d


def _prepend(tail: Array, job: Array, longer: Array) -> None:
    """`_schedule`, backwards in time."""
    length = 0.0
    for back in range(len(job)):
        machine = np.uint32(len(job) - 1 - back)
        longer[machine] = length = _later(length, tail[machine]) + job[machine]


def _completion_times(times: Array) -> Array:
    """When each job leaves each machine, in the order of the rows."""
    ends = np.zeros(times.shape, np.int64)
    arrivals = np.zeros(len(times), np.int64)
    for machine, column in enumerate(times.T):
        work = np.cumsum(column)
        ends[:, machine] = arrivals = work + np.maximum.accumulate(arrivals - work + column)
    return ends


def starts_as_flow_shop(path: Path) -> bool:
    """Whether a file opens with the number of jobs, or with Taillard's caption."""
    with suppress(InstanceError, OSError):
        if path.is_file():  # a look into a pipe would use it up
            with open_bytes(path, InstanceError) as file:
                opening = file.read(256).decode("utf-8-sig", "replace")
            return opening.lstrip()[:1].isdigit() or bool(_CAPTION.match(opening.lstrip()))
    return False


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
