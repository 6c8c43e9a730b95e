"""One space made of several, of which each config uses one."""

from collections.abc import Mapping

from paceline.space.expressions import Rule, both, compare, substitute
from paceline.space.parameters import Categorical, Parameter
from paceline.space.space import Space


def choice_of_spaces(name: str, spaces: Mapping[str, Space]) -> Space:
    """A categorical `name` that picks a key, and each space's parameters as ``key.parameter``.

    The first key is the default.
    """
    selector = Categorical(name, spaces)
    parameters: list[Parameter] = [selector]
    conditions: dict[str, Rule] = {}
    forbidden: list[Rule] = []
    for key, space in spaces.items():
        chosen = Rule(compare(selector, "==", key), f"{name} == {key}")
        for inner, parameter in space.parameters.items():
            parameters.append(parameter.renamed(f"{key}.{inner}"))
            own = space.constraints.conditions.get(inner)
            conditions[f"{key}.{inner}"] = both(chosen, _prefixed(own, key)) if own else chosen
        forbidden += [both(chosen, _prefixed(rule, key)) for rule in space.constraints.forbidden]
    return Space(parameters, conditions, forbidden)


def _prefixed(rule: Rule, key: str) -> Rule:
    renamed = substitute(rule.expression, lambda old: old._replace(name=f"{key}.{old.name}"))
    return rule._replace(expression=renamed)
