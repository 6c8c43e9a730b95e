"""All the configs that are allowed, and the ways to move among them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from paceline.errors import UsageError
from paceline.records import Config, Value
from paceline.space.constraints import Constraints
from paceline.space.expressions import (
    Constant,
    Expression,
    Lookup,
    Operation,
    Rule,
    parameter_named,
    substitute,
)
from paceline.space.parameters import Parameter

if TYPE_CHECKING:
    from numpy.typing import NDArray

MAX_TRIES = 50  # at a mutation that is not forbidden


class Space:
    """Parameters, the condition under which each is active, and forbidden combinations.

    >>> from paceline.space import Categorical, Integer
    >>> space = Space(
    ...     [Categorical("restarts", ["off", "luby"]), Integer("unit", 1, 512, 32, log=True)],
    ...     conditions={"unit": "restarts == 'luby'"},
    ...     forbidden=["unit %% 2 == 1"],
    ... )
    >>> space.repair({"restarts": "luby"})
    {'restarts': 'luby', 'unit': 32}
    """

    def __init__(
        self,
        parameters: Iterable[Parameter] = (),
        conditions: Mapping[str, str | Rule] | None = None,
        forbidden: Iterable[str | Rule] = (),
    ) -> None:
        self.parameters: dict[str, Parameter] = {}
        for parameter in parameters:
            add_parameter(self.parameters, parameter)
        rules = {
            parameter_named(name, self.parameters).name: self._rule(condition)
            for name, condition in (conditions or {}).items()
        }
        bans = [forbidden] if isinstance(forbidden, str) else forbidden
        self.constraints = Constraints(self.parameters, rules, [self._rule(ban) for ban in bans])
        self._defaults = {name: each.default for name, each in self.parameters.items()}
        self._default = self.constraints.drop_inactive(dict(self._defaults))
        if rule := self.constraints.broken(self._default):
            raise UsageError(
                f"{rule.place}the defaults are forbidden by {rule.text}; change one or the other"
            )

    def _rule(self, rule: str | Rule) -> Rule:
        if isinstance(rule, Rule):
            return rule
        from paceline.space.grammar import parse_expression

        return Rule(parse_expression(rule, self.parameters), rule)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self.parameters)} parameters>"

    @property
    def default(self) -> Config:
        return dict(self._default)

    @cached_property
    def size(self) -> float:
        """How many configs there are: an int, or infinity.

        It is an upper bound if the parameters that rules mention have thousands of combinations.
        """
        return self.constraints.count()

    def is_valid(self, config: Mapping[str, Value]) -> bool:
        """Whether it has an allowed value for each active parameter, and nothing else."""
        parameters = self.parameters
        for name, value in config.items():
            if name not in parameters or not parameters[name].contains(value):
                return False
        return self._complete(config) == config

    def repair(self, values: Mapping[str, object]) -> Config | None:
        """The config that keeps what applies of `values`, and takes the defaults for the rest.

        None if that config is forbidden.
        """
        return self._complete(self._known(values))

    def _known(self, values: Mapping[str, object]) -> Config:
        parameters = self.parameters
        return {
            name: found
            for name, value in values.items()
            if name in parameters and (found := parameters[name].find(value)) is not None
        }

    def _complete(self, values: Mapping[str, Value]) -> Config | None:
        config = self.constraints.drop_inactive({**self._defaults, **values})
        return None if self.constraints.broken(config) else config

    def changes(self, config: Mapping[str, Value]) -> Config:
        """The values that differ from the defaults. `repair` turns them back into the config."""
        defaults = self._defaults
        return {name: value for name, value in config.items() if defaults.get(name) != value}

    def sample(self, rng: np.random.Generator, count: int) -> list[Config]:
        """Valid configs, with each parameter drawn uniformly on its scale. They may repeat."""
        units = rng.random((len(self.parameters), count)).tolist()
        columns = [
            map(parameter.from_unit, column)
            for parameter, column in zip(self.parameters.values(), units, strict=True)
        ]
        rows = zip(*columns, strict=True) if columns else [()] * count
        return [
            self.constraints.redraw(dict(zip(self.parameters, row, strict=True)), rng)
            for row in rows
        ]

    def mutate(self, config: Config, rng: np.random.Generator, changes: int = 1) -> Config:
        """A valid config in which `changes` active parameters have moved to nearby values.

        What they switch on takes its default. If no move is allowed, the config comes back as is.
        """
        free = [name for name in config if self.parameters[name].size > 1]
        for attempt in range(MAX_TRIES):
            # Rules may tie parameters together, so that none of them can move alone.
            count = changes if attempt < MAX_TRIES // 2 else rng.integers(len(free) + 1)
            names = [free[place] for place in rng.permutation(len(free))[:count]]
            moves = {name: self.parameters[name].neighbour(config[name], rng) for name in names}
            if (child := self._complete(config | moves)) is not None and child != config:
                return child
        return dict(config)

    def crossover(self, first: Config, second: Config, rng: np.random.Generator) -> Config:
        """A valid config with each value from one parent or the other, or else `first`."""
        parents = [self._defaults | second | first, self._defaults | first | second]
        picks = rng.integers(2, size=len(self._defaults)).tolist()
        genes = {
            name: parents[pick][name] for name, pick in zip(self._defaults, picks, strict=True)
        }
        try:
            return self.constraints.redraw(genes, rng, among=parents)
        except UsageError:
            return dict(first)

    def encode(self, configs: Sequence[Mapping[str, Value]]) -> NDArray[np.float64]:
        """A row for each config: ordered kinds on [0, 1], categories by index, NaN if inactive."""
        coders = [(name, parameter.code) for name, parameter in self.parameters.items()]
        rows = [
            [code(config[name]) if name in config else math.nan for name, code in coders]
            for config in configs
        ]
        return np.array(rows, dtype=np.float64).reshape(len(configs), len(coders))

    def pin(self, values: Mapping[str, object]) -> Space:
        """The space in which these parameters have only these values."""
        return self._with(
            parameter_named(name, self.parameters).pinned(value) for name, value in values.items()
        )

    def with_defaults(self, values: Mapping[str, object]) -> Space:
        """The same configs, with other defaults."""
        return self._with(
            parameter_named(name, self.parameters).with_default(value)
            for name, value in values.items()
        )

    def _with(self, replacements: Iterable[Parameter]) -> Space:
        parameters = self.parameters | {each.name: each for each in replacements}
        return Space(parameters.values(), self.constraints.conditions, self.constraints.forbidden)

    def without(self, names: Iterable[str]) -> Space:
        """The space that lacks these parameters. Rules see them at their defaults."""
        gone = set(names)
        conditions: dict[str, Rule] = {}

        def at_default(lookup: Lookup) -> Expression:
            if lookup.name not in gone:
                return lookup
            value = Constant(lookup.evaluate(self._defaults))
            if condition := conditions.get(lookup.name):
                return Operation("provided", (value, condition.expression))
            return value

        def rewritten(rule: Rule) -> Rule:
            return rule._replace(expression=substitute(rule.expression, at_default))

        for name, rule in self.constraints.conditions.items():
            conditions[name] = rewritten(rule)
        return Space(
            [parameter for name, parameter in self.parameters.items() if name not in gone],
            {name: rule for name, rule in conditions.items() if name not in gone},
            map(rewritten, self.constraints.forbidden),
        )


def add_parameter(parameters: dict[str, Parameter], parameter: Parameter) -> None:
    if parameter.name in parameters:
        raise UsageError(f"'{parameter.name}' is declared twice")
    parameters[parameter.name] = parameter
