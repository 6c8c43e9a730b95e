"""What the caller gets for an instance."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from paceline.problems.base import Instance
from paceline.records import Claim, Config, Entry, Status, Value
from paceline.scoreboard import Verdict


@dataclass(frozen=True)
class Answer:
    instance: str
    status: Status
    seconds: float
    """Wall time from taking the instance to having the checked answer."""
    objective: float | None = None
    bound: float | None = None
    config: Config | None = None
    """Of the run that gave the answer."""
    seed: int | None = None
    winner: str | None = None
    """Whose run that was: the ``defaults``, the ``champion`` or a ``challenger``."""
    checked: tuple[str, ...] = ()
    """What the referee verified."""
    error: str | None = None
    note: str | None = None
    """A claim that could not be confirmed in time, or which of a file's instances this is."""
    solution_file: Path | None = None
    run_folder: Path | None = None
    """Holds the winner's log and the files that it wrote."""
    _problem: Instance | None = field(default=None, repr=False, compare=False)
    _claim: Claim | None = field(default=None, repr=False, compare=False)

    @property
    def gap(self) -> float | None:
        """|objective - bound| / |objective|, or None where that is unknown or infinite."""
        if self.objective is None or self.bound is None:
            return None
        distance = abs(self.objective - self.bound)
        return distance / abs(self.objective) if self.objective else None if distance else 0.0

    @property
    def solution(self) -> Any:
        """In the problem's own form: for a MIP, an array in the order of its columns."""
        return self._claim and self._claim.solution

    @property
    def dual_solution(self) -> Any:
        """An LP's duals as an array in the order of its rows, or None."""
        return self._claim and self._claim.duals

    @property
    def nodes(self) -> int | None:
        """Of the winner's search tree, where its solver counts them."""
        return None if self._claim is None else self._claim.nodes

    @cached_property
    def values(self) -> Mapping[str, Value]:
        """The solution by variable name. Empty without a solution."""
        if self._problem is None or self.solution is None:
            return {}
        return self._problem.values(self.solution)

    @cached_property
    def duals(self) -> Mapping[str, float]:
        """An LP's duals by row name. Empty for any other problem."""
        if self._problem is None or self._claim is None or self._claim.duals is None:
            return {}
        return self._problem.duals(self._claim.duals)

    def as_json(self) -> dict[str, Any]:
        """The line of ``paceline solve --json``."""
        always = "instance status objective seconds config seed bound gap checked winner"
        line = {name: getattr(self, name) for name in always.split()}
        for name in ("error", "note", "solution_file", "run_folder"):
            if (value := getattr(self, name)) is not None:
                line[name] = str(value)
        return line


def answer_of(
    name: str,
    seconds: float,
    instance: Instance,
    verdict: Verdict,
    defaults: Sequence[Config],
    champion: Entry,
) -> Answer:
    claim = verdict.claim
    if claim.status is Status.ERROR:
        return Answer(name, claim.status, seconds, error=f"{name}: {verdict.note}")
    answer = Answer(
        name,
        claim.status,
        seconds,
        claim.objective,
        claim.bound,
        checked=claim.checked,
        note=verdict.note or getattr(instance, "note", None),
        _problem=instance,
        _claim=claim,
    )
    if verdict.lane is None:
        return answer
    entry = verdict.lane.entry
    winner = "champion" if entry.config == champion.config else "challenger"
    if entry.config in defaults:
        winner = "defaults"
    return replace(answer, config=dict(entry.config), seed=entry.seed, winner=winner)
