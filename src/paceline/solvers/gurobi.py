"""Gurobi, through gurobipy."""

import re
from importlib import import_module
from typing import Any, ClassVar

import numpy as np

from paceline.errors import InstanceError, SeatRefusedError, UsageError
from paceline.problems.mip import Mip
from paceline.records import Claim, Config, Status, Value
from paceline.solvers.base import Installation, Job, Report
from paceline.solvers.embedded import as_type_of
from paceline.solvers.mip_solver import MipSolver, finite

# Gurobi has one error code for a licence that is absent and for one that is all in use.
_SEATS_TAKEN = re.compile(r"use limit|too many sessions|single-use|overage", re.IGNORECASE)


class Gurobi(MipSolver):
    name = "gurobi"
    module = "gurobipy"
    interior_point: ClassVar[Config] = {"Method": "2"}
    assignment = " "

    def warm(self, settings: Config) -> Installation:
        gurobi = self.library()
        import_module("scipy.sparse")
        with self._environment(settings) as environment:
            return Installation(
                version=".".join(map(str, gurobi.gurobi.version())),
                missing=tuple(n for n in self.space.parameters if not hasattr(gurobi.GRB.Param, n)),
                gap=environment.getParam("MIPGap"),
                tolerance=max(map(environment.getParam, ("IntFeasTol", "FeasibilityTol"))),
            )

    def optimise(self, mip: Mip, job: Job, report: Report) -> Claim:
        gurobi = self.library()
        try:
            with (
                self._environment(self._options(job)) as environment,
                gurobi.Model(env=environment.start()) as model,
            ):
                return self._optimise(model, mip, job, report)
        except gurobi.GurobiError as cause:
            codes = gurobi.GRB.Error
            if cause.errno == codes.SIZE_LIMIT_EXCEEDED:
                raise self.too_large(mip) from cause
            if cause.errno == codes.JOB_REJECTED or _SEATS_TAKEN.search(str(cause)):
                raise SeatRefusedError(f"Gurobi's licence has no free seat: {cause}") from cause
            if cause.errno == codes.NO_LICENSE:
                raise InstanceError(f"Gurobi has no valid licence: {cause}") from cause
            raise

    def changes(self, config: Config) -> Config:
        """Gurobi ignores letter case, so a user's ``mipfocus`` overrides the raced ``MIPFocus``."""
        ours = {name.lower(): name for name in self.space.parameters}
        respelled = {ours.get(n.lower(), n): v for n, v in config.items() if n not in ours.values()}
        return super().changes({n: v for n, v in config.items() if n in ours.values()} | respelled)

    def _optimise(self, model: Any, mip: Mip, job: Job, report: Report) -> Claim:
        events = self.library().GRB.Callback
        columns, origins = _load(model, mip)
        if job.start is not None and not mip.is_lp:
            columns.Start = job.start

        def on_solution(model: Any, where: int) -> None:
            if where != events.MIPSOL:  # Gurobi polls whatever `wheres` says
                return
            objective, bound = map(model.cbGet, (events.MIPSOL_OBJ, events.MIPSOL_OBJBND))
            solution, nodes = model.cbGetSolution(columns), int(model.cbGet(events.MIPSOL_NODCNT))
            report(Claim(Status.FEASIBLE, solution, objective, finite(bound), nodes=nodes))

        model.optimize(on_solution, wheres=[events.MIPSOL])
        return _claim(model, self.library().GRB.Status, mip, columns, origins)

    def _options(self, job: Job) -> Config:
        options: Config = {"Seed": job.seed}
        if job.time_limit is not None:
            options["TimeLimit"] = job.time_limit
        return options | self.changes(job.config) | {"Threads": job.threads, "MIPGap": job.gap}

    def _environment(self, options: Config) -> Any:
        """It takes no licence until it is started."""
        environment = self.library().Env(empty=True)
        for name, value in options.items():
            self._set_parameter(environment, name, value)
        return environment

    def _set_parameter(self, environment: Any, name: str, value: Value) -> None:
        """gurobipy itself only warns of an unknown name, and clips a value that is out of range."""
        gurobi = self.library()
        if name.replace("_", "").lower() not in map(str.lower, dir(gurobi.GRB.Param)):
            raise UsageError(f"Gurobi has no parameter '{name}'")
        try:
            wanted = as_type_of(environment.getParam(name), value)
            environment.setParam(name, wanted)
            is_taken = environment.getParam(name) == wanted
        except (gurobi.GurobiError, ValueError, OverflowError):
            is_taken = False
        if not is_taken:
            raise UsageError(f"Gurobi does not take '{value}' for its parameter '{name}'")


def _load(model: Any, mip: Mip) -> tuple[Any, Any]:
    """The variables, and for each of Gurobi's rows the row of `mip` that it comes from."""
    from scipy.sparse import csr_matrix

    types = np.array(list("CISN"))[mip.integrality]
    columns = model.addMVar(mip.columns, mip.lower, mip.upper, mip.cost, types)
    model.ModelSense, model.ObjCon = mip.sense.value, mip.offset

    # Gurobi's rows have one side, so a range takes a second row.
    has_lower = np.isfinite(mip.row_lower)
    is_equation = mip.row_lower == mip.row_upper
    ranges = np.flatnonzero(has_lower & np.isfinite(mip.row_upper) & ~is_equation)
    origins = np.append(np.arange(mip.rows), ranges)
    senses = np.append(np.select([is_equation, has_lower], ["=", ">"], "<"), ["<"] * len(ranges))
    sides = np.append(np.where(has_lower, mip.row_lower, mip.row_upper), mip.row_upper[ranges])
    matrix = csr_matrix(
        (mip.coefficients, mip.column_index, mip.row_start), (mip.rows, mip.columns)
    )
    if mip.rows:
        model.addMConstr(matrix[origins], columns, senses.astype("U1"), sides)
    return columns, origins


def _claim(model: Any, endings: Any, mip: Mip, columns: Any, origins: Any) -> Claim:
    if model.Status == endings.INFEASIBLE:
        return Claim(Status.INFEASIBLE)
    if model.Status in (endings.UNBOUNDED, endings.INF_OR_UNBD):
        return Claim(Status.UNBOUNDED)
    if model.Status in (endings.NUMERIC, endings.MEM_LIMIT):
        raise RuntimeError(f"Gurobi ended with the status {model.Status}")
    if model.Status == endings.OPTIMAL and mip.is_lp:
        duals = np.bincount(origins, model.getAttr("Pi", model.getConstrs()), mip.rows)
        return Claim(Status.OPTIMAL, columns.X, model.ObjVal, model.ObjVal, duals)
    bound = finite(model.ObjBound) if model.IsMIP else None
    if not model.SolCount:
        return Claim(Status.TIMEOUT, bound=bound)
    status = Status.OPTIMAL if model.Status == endings.OPTIMAL else Status.FEASIBLE
    return Claim(status, columns.X, model.ObjVal, bound, nodes=int(model.NodeCount))
