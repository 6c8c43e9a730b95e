"""From a Pyomo model to a Mip."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from pyomo import core
from pyomo.core.expr.visitor import identify_variables
from pyomo.network import Port
from pyomo.repn import generate_standard_repn
from pyomo.repn.util import categorize_valid_components

from paceline.problems.mip.model import Mip, unsupported
from paceline.problems.mip.native import compress_rows
from paceline.records import Sense

_CARRIED = {core.Block, core.Constraint, core.Objective, core.Var, core.Expression}
_PASSIVE = {core.Param, core.Set, core.RangeSet, core.Suffix, core.ExternalFunction, Port}


@dataclass(frozen=True, slots=True)
class Translation:
    """A Mip, and what its columns and rows stand for. Fixed variables have become constants."""

    mip: Mip
    variables: list[Any]
    constraints: list[Any]
    has_objective: bool


def translate(model: Any) -> Translation:
    _, unknown = categorize_valid_components(model, active=True, valid=_CARRIED | _PASSIVE)
    for kind, components in unknown.items():
        raise unsupported(f"the {kind.__name__} '{components[0].name}'")
    objectives = list(model.component_data_objects(core.Objective, active=True))
    if len(objectives) > 1:
        raise unsupported("several active objectives")
    constraints = list(model.component_data_objects(core.Constraint, active=True))
    ranges = [row.to_bounded_expression(evaluate_bounds=True) for row in constraints]
    expressions = [objectives[0].expr if objectives else 0, *(body for _, body, _ in ranges)]
    goal, *rows = forms = list(
        map(_linear_form, expressions, [*(objectives or [None]), *constraints])
    )
    variables = _variables(model, expressions, forms)
    position = {id(variable): column for column, variable in enumerate(variables)}.__getitem__
    cost = np.zeros(len(variables))
    cost[list(map(position, map(id, goal.linear_vars)))] = goal.linear_coefs
    constants = np.array([row.constant for row in rows], dtype=np.float64)
    lower, upper = _sides([variable.bounds for variable in variables])
    row_lower, row_upper = _sides([(low, high) for low, _, high in ranges])
    mip = Mip.build(
        sense=Sense(int(objectives[0].sense)) if objectives else Sense.MIN,
        offset=goal.constant,
        cost=cost,
        lower=lower,
        upper=upper,
        integrality=list(map(_is_integer, variables)),
        row_lower=row_lower - constants,
        row_upper=row_upper - constants,
        **compress_rows(
            [map(position, map(id, row.linear_vars)) for row in rows],
            [row.linear_coefs for row in rows],
        ),
    )
    return Translation(mip, variables, constraints, bool(objectives))


def _linear_form(expression: Any, owner: Any) -> Any:
    form = generate_standard_repn(expression, quadratic=False)
    if not form.is_linear():
        raise unsupported(f"a quadratic or other nonlinear term in '{owner.name}'")
    return form


def _variables(model: Any, expressions: list[Any], forms: list[Any]) -> list[Any]:
    """Every free variable that the expressions name, even with the coefficient zero."""
    used = {id(variable): variable for form in forms for variable in form.linear_vars}
    declared = model.component_data_objects(core.Var)
    if any(id(variable) not in used and not variable.fixed for variable in declared):
        for expression in expressions:
            used |= {id(v): v for v in identify_variables(expression, include_fixed=False)}
    return list(used.values())


def _sides(pairs: list[tuple[Any, Any]]) -> tuple[list[float], list[float]]:
    return (
        [-np.inf if low is None else low for low, _ in pairs],
        [np.inf if high is None else high for _, high in pairs],
    )


def _is_integer(variable: Any) -> bool:
    if variable.is_continuous():
        return False
    if not variable.is_integer():
        raise unsupported(f"a domain with gaps for the variable '{variable.name}'")
    return True
