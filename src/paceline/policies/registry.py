"""Policies by the names that users give them."""

import inspect
from functools import partial

import msgspec

from paceline.errors import UsageError
from paceline.policies.base import Policy, PolicyFactory, Rules
from paceline.policies.react import React
from paceline.policies.reactr import Reactr
from paceline.policies.seeds import Seeds


def _champion(rules: Rules, ablate: bool = False) -> Policy:
    from paceline.policies.champion import Champion
    from paceline.policies.champion.ablation import Ablation

    return Ablation(rules) if ablate else Champion(rules)


POLICIES: dict[str, PolicyFactory] = {
    "champion": _champion,
    "react": React,
    "reactr": Reactr,
    "seeds": Seeds,
}


def load_policy(text: str) -> PolicyFactory:
    """The policy that ``react``, or with options ``react:start=cold,m=5``, stands for."""
    name, _, listed = text.partition(":")
    factory = POLICIES.get(name.strip().lower())
    if factory is None:
        raise UsageError(f"no policy is called {name!r}: choose from {', '.join(POLICIES)}")
    _, *parameters = inspect.signature(factory).parameters.values()
    types = {parameter.name: parameter.annotation for parameter in parameters}
    options = {}
    for option in listed.split(",") if listed else ():
        key, _, value = (part.strip() for part in option.partition("="))
        if key not in types:
            known = ", ".join(types) or "none"
            raise UsageError(f"policy {name!r} has no option {key!r}; it has {known}")
        try:
            options[key] = msgspec.convert(value, types[key], strict=False)
        except msgspec.ValidationError as error:
            raise UsageError(f"policy {name!r}: {value!r} does not fit {key}: {error}") from error
    return partial(factory, **options) if options else factory


def policy_name(policy: str | PolicyFactory) -> str:
    """The name under which a policy's state is stored. Its options are no part of it."""
    if isinstance(policy, str):
        return policy.partition(":")[0].strip().lower()
    named = getattr(policy, "func", policy)  # see through functools.partial
    return str(getattr(named, "__name__", type(named).__name__)).strip("_").lower()
