"""Decides whether a run's claim stands.

A wrong answer is often the fastest, so a race selects for solver bugs unless it is refereed.
"""

import math
from dataclasses import dataclass, replace

from paceline.errors import SolutionError
from paceline.problems.base import Instance
from paceline.records import Claim, Status

WITH_SOLUTION = (Status.OPTIMAL, Status.FEASIBLE)
WITHOUT_OPTIMUM = (Status.INFEASIBLE, Status.UNBOUNDED)

# Two solutions that are both feasible within a tolerance can differ in their objectives by many
# times that tolerance, and neither is wrong.
_OBJECTIVE_SLACK = 10.0
_STATED_OBJECTIVE_SLACK = 1e-4


@dataclass(frozen=True, slots=True)
class Referee:
    instance: Instance
    gap: float
    tolerance: float

    def examine(self, claim: Claim) -> Claim:
        """The claim with its objective recomputed and `checked` filled in, or SolutionError."""
        if claim.status is Status.ERROR:
            raise SolutionError("the solver reports an error")
        bound = claim.bound if claim.bound is not None and math.isfinite(claim.bound) else None
        if claim.status not in WITH_SOLUTION:
            return Claim(claim.status, bound=bound, checked=claim.checked)
        checked = self.instance.check(claim.solution, self.tolerance)
        objective = claim.objective if checked.objective is None else checked.objective
        if objective is not None and not math.isfinite(objective):
            raise SolutionError(f"the objective is {objective}")
        stated = claim.objective
        if objective is not None and stated is not None and not self._agree(objective, stated):
            raise SolutionError(f"its objective is {objective}, not the stated {stated}")
        parts = (*checked.parts, *claim.checked)
        return replace(claim, objective=objective, bound=bound, checked=parts)

    @staticmethod
    def _agree(computed: float, stated: float) -> bool:
        slack = _STATED_OBJECTIVE_SLACK
        return math.isclose(computed, stated, rel_tol=slack, abs_tol=slack)

    def cost(self, claim: Claim) -> float:
        """Orders examined claims: less is better, and one without an objective comes last."""
        return math.inf if claim.objective is None else claim.objective * self.instance.sense

    def contradiction(self, claim: Claim, witness: Claim) -> str | None:
        """Why the solution of `witness` voids `claim`, if it does. Both have been examined."""
        if witness.status not in WITH_SOLUTION or not witness.checked:
            return None
        if claim.status is Status.INFEASIBLE:
            return "it claims infeasible, but a solution checks out"
        if claim.status is Status.OPTIMAL and self.beats(witness, claim.objective, self.gap):
            return (
                f"it claims optimal {claim.objective:.10g}, "
                f"but a solution of {witness.objective:.10g} checks out"
            )
        return None

    def beats(self, witness: Claim, objective: float | None, gap: float = 0.0) -> bool:
        """Whether `witness` is better than `objective` by more than `gap` and rounding allow."""
        if objective is None or witness.objective is None:
            return False
        size = max(abs(objective), abs(witness.objective))
        slack = gap * size + _OBJECTIVE_SLACK * self.tolerance * max(size, 1.0)
        return self.cost(witness) < objective * self.instance.sense - slack
