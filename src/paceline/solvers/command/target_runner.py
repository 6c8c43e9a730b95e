"""The target runner of an irace scenario, whose instances are entries in a list."""

import copy
from dataclasses import dataclass
from pathlib import Path

from paceline.problems.opaque import Given
from paceline.records import Claim
from paceline.solvers.base import Job, Report
from paceline.solvers.command.solver import CommandSolver
from paceline.solvers.command.template import escape


@dataclass(frozen=True, slots=True)
class Listing:
    """An instance of a scenario: words for the target runner, which need not name a file."""

    number: int  # its place in its list, from 1
    words: tuple[str, ...]

    @property
    def text(self) -> str:
        return " ".join(self.words)


class TargetRunner(CommandSolver):
    """Passes an instance as irace does: with its place in the list, and as several words."""

    def solve(self, instance: Given, job: Job, folder: Path, report: Report) -> Claim:
        listing: Listing = instance.content
        words: list[str] = []
        for word in self.command:
            if word == "{instance}":
                words += map(escape, listing.words)
            else:
                numbered = word.replace("{instance_id}", str(listing.number))
                words.append(numbered.replace("{instance}", escape(listing.text)))
        call = copy.copy(self)
        call.command = tuple(words)
        return CommandSolver.solve(call, instance, job, folder, report)
