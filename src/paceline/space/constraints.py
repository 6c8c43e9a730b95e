"""Conditions and forbidden combinations, applied to values."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

import numpy as np

from paceline.errors import UsageError
from paceline.records import Config
from paceline.space.expressions import Rule, names_in
from paceline.space.parameters import Parameter

MAX_REDRAWS = 1000
MAX_ENUMERATED = 2048


class Constraints:
    """The rules of a space. They hold no opinion on its defaults."""

    def __init__(
        self,
        parameters: Mapping[str, Parameter],
        conditions: Mapping[str, Rule],
        forbidden: Sequence[Rule],
    ) -> None:
        self.parameters, self.forbidden = parameters, tuple(forbidden)
        self._parents = {name: list(names_in(rule.expression)) for name, rule in conditions.items()}
        try:
            order = list(TopologicalSorter(self._parents).static_order())
        except CycleError as error:
            cycle = error.args[1]
            raise UsageError(
                f"{conditions[cycle[0]].place}the conditions go in a circle: {' -> '.join(cycle)}"
            ) from None
        self.conditions = {name: conditions[name] for name in order if name in conditions}
        """Parents come before their children."""
        self._tests = [(name, rule.expression.evaluate) for name, rule in self.conditions.items()]

    def drop_inactive(self, values: Config) -> Config:
        """Turn a value for every parameter into a config, in place."""
        for name, is_active in self._tests:
            if not is_active(values):
                del values[name]
        return values

    def broken(self, config: Config) -> Rule | None:
        """The first rule that forbids the config."""
        for rule in self.forbidden:
            if rule.expression.evaluate(config):
                return rule
        return None

    def redraw(
        self, values: Config, rng: np.random.Generator, among: Sequence[Config] = ()
    ) -> Config:
        """Make a value for every parameter allowed, in place, and return their config.

        Only the parameters behind a broken rule are drawn again, uniformly or from `among`.
        Drawing all of them would take a time that is exponential in the number of rules.
        """
        for _ in range(MAX_REDRAWS):
            config = self.drop_inactive(dict(values))
            if not (
                broken := [each for each in self.forbidden if each.expression.evaluate(config)]
            ):
                return config
            for name in self._behind(broken):
                draw = rng.random()
                values[name] = (
                    among[int(draw * len(among))][name]
                    if among
                    else self.parameters[name].from_unit(draw)
                )
        raise UsageError(
            f"{broken[0].place}nearly every config is forbidden, as by {broken[0].text}"
        )

    def _behind(self, rules: Sequence[Rule]) -> list[str]:
        """The parameters of the rules, and those that switch them on."""
        names: set[str] = set()
        found = {name for rule in rules for name in names_in(rule.expression)}
        while found:
            names |= found
            found = {parent for name in found for parent in self._parents.get(name, ())} - names
        return sorted(names)

    def count(self) -> float:
        """How many configs there are. With too many cases to go through, an upper bound."""
        tied = {name for rule in self.forbidden for name in names_in(rule.expression)}
        tied.update(*self._parents.values())
        order = [name for name in self.parameters if name not in self.conditions]
        cases: list[tuple[Config, float]] = [({}, 1)]  # tied values; ways to fill in the rest
        for name in [*order, *self.conditions]:
            parameter, rule = self.parameters[name], self.conditions.get(name)
            grown = []
            for values, ways in cases:
                if rule and not rule.expression.evaluate(values):
                    grown.append((values, ways))
                elif name not in tied:
                    grown.append((values, _product([ways, parameter.size])))
                elif len(grown) + parameter.size > MAX_ENUMERATED:
                    return _product([each.size for each in self.parameters.values()])
                else:
                    grown += [(values | {name: value}, ways) for value in parameter.values()]
            cases = grown
        allowed = [ways for values, ways in cases if not self.broken(values)]
        return math.inf if math.inf in allowed else sum(allowed)


def _product(sizes: list[float]) -> float:
    # A very large integer cannot be multiplied by a float.
    return math.inf if math.inf in sizes else math.prod(sizes)
