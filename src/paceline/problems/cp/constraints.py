"""What each kind of constraint means, in exact integers and with none of the solver's code."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np


class Point:
    """A model's parts, evaluated at one solution. A negative reference negates a variable."""

    def __init__(self, model: Any, values: list[int]) -> None:
        self._constraints = model.constraints
        self._values = values

    def value(self, reference: int) -> int:
        return self._values[reference] if reference >= 0 else -self._values[~reference]

    def is_true(self, literal: int) -> bool:
        return self._values[literal] == 1 if literal >= 0 else self._values[~literal] == 0

    def count(self, literals: Iterable[int]) -> int:
        return sum(map(self.is_true, literals))

    def enforces(self, constraint: Any) -> bool:
        return all(map(self.is_true, constraint.enforcement_literal))

    def dot(self, terms: Any) -> Any:
        return sum(c * self.value(v) for c, v in zip(terms.coeffs, terms.vars, strict=True))

    def of(self, expression: Any) -> int:
        return int(self.dot(expression) + expression.offset)

    def operands(self, constraint: Any) -> list[int]:
        """Its expressions, or the plain variables that older files give in their place."""
        return [*map(self.of, constraint.exprs), *map(self.value, getattr(constraint, "vars", ()))]

    def span(self, index: int) -> tuple[int, int] | None:
        """The start and end of an interval, or None if it is absent."""
        constraint = self._constraints[index]
        if not self.enforces(constraint):
            return None
        return self.of(constraint.interval.start), self.of(constraint.interval.end)


def in_domain(value: int, domain: Sequence[int]) -> bool:
    """A domain lists the ends of its closed intervals, in order."""
    place = bisect_left(domain, value)
    return place % 2 == 1 or (place < len(domain) and domain[place] == value)


def _quotient(a: int, b: int) -> int:
    """Rounded toward zero."""
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def _division(at: Point, constraint: Any) -> bool:
    a, b = at.operands(constraint)
    return b != 0 and at.of(constraint.target) == _quotient(a, b)


def _modulo(at: Point, constraint: Any) -> bool:
    a, b = at.operands(constraint)
    return b != 0 and at.of(constraint.target) == a - b * _quotient(a, b)


def _element(at: Point, constraint: Any) -> bool:
    if constraint.vars:
        index, target = at.value(constraint.index), at.value(constraint.target)
    else:
        index, target = at.of(constraint.linear_index), at.of(constraint.linear_target)
    options = at.operands(constraint)
    return 0 <= index < len(options) and options[index] == target


def _table(at: Point, constraint: Any) -> bool:
    row, cells = at.operands(constraint), list(constraint.values)
    if not row:
        return True
    is_listed = any(cells[i : i + len(row)] == row for i in range(0, len(cells), len(row)))
    return bool(is_listed != constraint.negated)


def _automaton(at: Point, constraint: Any) -> bool:
    steps = zip(constraint.transition_tail, constraint.transition_label, strict=True)
    following = dict(zip(steps, constraint.transition_head, strict=True))
    state = constraint.starting_state
    for label in at.operands(constraint):
        state = following.get((state, label))
    return state in list(constraint.final_states)


def _inverse(at: Point, constraint: Any) -> bool:
    direct = enumerate(map(at.value, constraint.f_direct))
    inverse = enumerate(map(at.value, constraint.f_inverse))
    return set(direct) == {(i, j) for j, i in inverse}


def _arcs(at: Point, constraint: Any) -> list[tuple[int, int]]:
    arcs = zip(constraint.tails, constraint.heads, constraint.literals, strict=True)
    return [(tail, head) for tail, head, literal in arcs if at.is_true(literal)]


def _are_tours(constraint: Any, arcs: list[tuple[int, int]], depot: int | None) -> bool:
    """Whether each node but the depot is skipped by a loop, or on one tour from the depot."""
    nodes = sorted({*constraint.tails, *constraint.heads} - {depot})
    if any(sorted(arc[end] for arc in arcs if arc[end] != depot) != nodes for end in (0, 1)):
        return False
    unvisited = {tail: head for tail, head in arcs if tail not in (head, depot)}
    for node in (head for tail, head in arcs if tail == depot):
        while node in unvisited:
            node = unvisited.pop(node)
    return not unvisited


def _circuit(at: Point, constraint: Any) -> bool:
    arcs = _arcs(at, constraint)
    first = next((tail for tail, head in arcs if tail != head), None)
    return sum(tail == first for tail, _ in arcs) <= 1 and _are_tours(constraint, arcs, first)


def _levels(changes: Iterable[tuple[int, int]]) -> list[int]:
    """The running total after each time at which it changes."""
    net: Counter[int] = Counter()
    for time, change in changes:
        net[time] += change
    return list(accumulate(net[time] for time in sorted(net)))


def _reservoir(at: Point, constraint: Any) -> bool:
    events = zip(constraint.time_exprs, constraint.level_changes, strict=True)
    is_active = [*map(at.is_true, constraint.active_literals)]
    levels = _levels(
        (at.of(time), at.of(change))
        for event, (time, change) in enumerate(events)
        if not is_active or is_active[event]
    )
    return all(constraint.min_level <= level <= constraint.max_level for level in levels)


def _cumulative(at: Point, constraint: Any) -> bool:
    changes = []
    for interval, demand in zip(constraint.intervals, constraint.demands, strict=True):
        if (span := at.span(interval)) and span[0] < span[1]:
            changes += [(span[0], at.of(demand)), (span[1], -at.of(demand))]
    return not changes or max(_levels(changes)) <= at.of(constraint.capacity)


def _no_overlap(at: Point, constraint: Any) -> bool:
    spans = sorted(filter(None, map(at.span, constraint.intervals)))
    return all(end <= start for (_, end), (start, _) in pairwise(spans))


def _no_overlap_2d(at: Point, constraint: Any) -> bool:
    sides = map(at.span, constraint.x_intervals), map(at.span, constraint.y_intervals)
    boxes = np.array([box for box in zip(*sides, strict=True) if all(box)]).reshape(-1, 2, 2)
    low, high = boxes[..., 0], boxes[..., 1]
    return not any(
        ((low[:box] < high[box]) & (low[box] < high[:box])).all(axis=1).any()
        for box in range(len(boxes))
    )


HOLDS: dict[str, Callable[[Point, Any], bool]] = {
    "bool_or": lambda at, c: at.count(c.literals) >= 1,
    "bool_and": lambda at, c: at.count(c.literals) == len(c.literals),
    "at_most_one": lambda at, c: at.count(c.literals) <= 1,
    "exactly_one": lambda at, c: at.count(c.literals) == 1,
    "bool_xor": lambda at, c: at.count(c.literals) % 2 == 1,
    "linear": lambda at, c: in_domain(at.dot(c), c.domain),
    "int_prod": lambda at, c: at.of(c.target) == math.prod(at.operands(c)),
    "lin_max": lambda at, c: at.of(c.target) == max(at.operands(c), default=None),
    "all_diff": lambda at, c: len(set(at.operands(c))) == len(c.exprs),
    "interval": lambda at, c: 0 <= at.of(c.size) == at.of(c.end) - at.of(c.start),
    "routes": lambda at, c: _are_tours(c, _arcs(at, c), depot=0),
    "int_div": _division,
    "int_mod": _modulo,
    "element": _element,
    "table": _table,
    "automaton": _automaton,
    "inverse": _inverse,
    "circuit": _circuit,
    "reservoir": _reservoir,
    "cumulative": _cumulative,
    "no_overlap": _no_overlap,
    "no_overlap_2d": _no_overlap_2d,
}
"""By the name of the kind in ``cp_model.proto``."""
