"""A constraint program, and the check of a solution."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from paceline.errors import SolutionError, UsageError
from paceline.problems.base import Checked
from paceline.problems.cp.constraints import HOLDS, Point, in_domain
from paceline.records import Features, Sense
from paceline.textfiles import read_text

_SAMPLE = 500


@dataclass(frozen=True, eq=False)
class CpProblem:
    """A solution is an array of integers, one for each variable."""

    proto: Any  # a CpModelProto message

    @property
    def sense(self) -> Sense:
        is_max = self.proto.objective.scaling_factor < 0
        return Sense.MAX if is_max or self.proto.floating_point_objective.maximize else Sense.MIN

    @property
    def has_objective(self) -> bool:
        return any(map(self.proto.HasField, ("objective", "floating_point_objective")))

    def check(self, solution: Any, tolerance: float) -> Checked:
        """The parts name the kinds of constraint checked. A kind that we do not know is absent."""
        values = self._check_domains(solution)
        point = Point(self.proto, values)
        try:
            kinds = self._check_constraints(point)
            objective = self._objective(point)
        except (IndexError, ValueError) as cause:
            raise SolutionError(f"the model is malformed: {cause}") from cause
        last = () if objective is None else ("objective",)
        return Checked(objective, ("domains", *sorted(kinds), *last))

    def features(self) -> Features:
        variables, constraints = self.proto.variables, self.proto.constraints
        features = {
            "log_variables": math.log10(1 + len(variables)),
            "log_constraints": math.log10(1 + len(constraints)),
            "has_objective": float(self.has_objective),
        }
        if sample := _sample(variables):
            features["booleans"] = sum(v.domain[:] == [0, 1] for v in sample) / len(sample)
        if sample := _sample(constraints):
            kinds = Counter(constraint.WhichOneof("constraint") for constraint in sample)
            features |= {f"{kind}_constraints": kinds[kind] / len(sample) for kind in HOLDS}
            features["enforced"] = sum(bool(c.enforcement_literal) for c in sample) / len(sample)
        return features

    def values(self, solution: Any) -> Mapping[str, int]:
        """A variable with no name of its own is called by its index, as in ``#3``."""
        names = [variable.name for variable in self.proto.variables]
        uses = Counter(names)
        return {
            name if name and uses[name] == 1 else f"{name}#{index}": value
            for index, (name, value) in enumerate(zip(names, solution.tolist(), strict=True))
        }

    def duals(self, duals: Any) -> Mapping[str, float]:
        return {}

    def write_solution(self, solution: Any, stem: Path) -> Path:
        """Write a CpSolverResponse as text."""
        path = stem.with_name(f"{stem.name}.sol")
        path.write_text("".join(f"solution: {value}\n" for value in solution.tolist()))
        return path

    def read_solution(self, path: Path) -> Any:
        fields = re.findall(r"(?m)^[ \t]*solution\s*:\s*(\[[^]]*\]|\S+)", read_text(path))
        words = re.findall(r"[^][,\s]+", " ".join(fields))
        count = len(self.proto.variables)
        if len(words) != count or not all(re.fullmatch(r"-?\d{1,19}", word) for word in words):
            raise UsageError(f"{path}: expected 'solution: INTEGER' for each of {count} variables")
        return np.array([*map(int, words)])

    def _check_domains(self, solution: Any) -> list[int]:
        array, variables = np.asarray(solution), self.proto.variables
        if array.shape != (len(variables),) or (array.size and array.dtype.kind != "i"):
            raise SolutionError(f"not an integer for each of the {len(variables)} variables")
        values: list[int] = array.tolist()
        for index, (variable, value) in enumerate(zip(variables, values, strict=True)):
            if not in_domain(value, variable.domain):
                name = variable.name or f"#{index}"
                raise SolutionError(f"variable '{name}' is {value}, outside its domain")
        return values

    def _check_constraints(self, point: Point) -> set[str]:
        kinds = set()
        for index, constraint in enumerate(self.proto.constraints):
            if (kind := constraint.WhichOneof("constraint")) in HOLDS:
                kinds.add(kind)
                if point.enforces(constraint) and not HOLDS[kind](point, getattr(constraint, kind)):
                    name = constraint.name or f"#{index}"
                    raise SolutionError(f"the {kind} constraint '{name}' does not hold")
        if not all(map(point.is_true, self.proto.assumptions)):
            raise SolutionError("an assumption does not hold")
        return kinds

    def _objective(self, point: Point) -> float | None:
        if not self.has_objective:
            return None
        if self.proto.HasField("floating_point_objective"):
            objective = self.proto.floating_point_objective
            return float(point.dot(objective) + objective.offset)
        objective = self.proto.objective
        total = point.dot(objective)
        if objective.domain and not in_domain(total, objective.domain):
            raise SolutionError("the objective is outside its domain")
        return float((objective.scaling_factor or 1) * (total + objective.offset))


def _sample(items: Any) -> list[Any]:
    chosen = np.random.default_rng(0).choice(len(items), min(len(items), _SAMPLE), replace=False)
    return [items[index] for index in chosen.tolist()]
