"""Four ways to infer a config from an archive. docs/benchmarks-annealing.md compares them."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Literal

from paceline.records import Config, Value
from paceline.space import Categorical, Space
from paceline.transfer.archive import Archive, blend
from paceline.transfer.mercs import Mercs

Inference = Callable[[Mapping[str, float]], Config]

FOREST_TREES = 100
_PARAMETER = "parameter "  # keeps a parameter's column apart from a feature of the same name


def neighbours(archive: Archive, space: Space) -> Inference:
    """The default: what `Archive.suggest` gives."""
    return lambda features: blend(archive.rank(features), space)


def forest(archive: Archive, space: Space) -> Inference:
    """A random forest for each parameter."""
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    targets = _targets(archive, space)
    forests = {}
    for name, parameter in space.parameters.items():
        if rows := [place for place, target in enumerate(targets) if name in target]:
            categorical = isinstance(parameter, Categorical)
            kind = RandomForestClassifier if categorical else RandomForestRegressor
            model = kind(FOREST_TREES, min_samples_leaf=3, max_features=1 / 3, random_state=0)
            forests[name] = model.fit(archive.table[rows], [targets[row][name] for row in rows])

    def infer(features: Mapping[str, float]) -> Config:
        row = archive.row(features)[None]
        return _config(space, {name: model.predict(row)[0] for name, model in forests.items()})

    return infer


def mercs(archive: Archive, space: Space, strategy: Literal["mi", "mrai"]) -> Inference:
    """One MERCS model of the features and the parameters together."""
    targets = _targets(archive, space)
    names = [name for name in space.parameters if any(name in target for target in targets)]
    model = Mercs(
        [
            example.features | {_PARAMETER + name: value for name, value in target.items()}
            for example, target in zip(archive.examples, targets, strict=True)
        ]
    )
    return lambda features: _config(
        space, {name: model.predict(features, _PARAMETER + name, strategy) for name in names}
    )


METHODS: dict[str, Callable[[Archive, Space], Inference]] = {
    "neighbours": neighbours,
    "forest": forest,
    "mercs-mi": partial(mercs, strategy="mi"),
    "mercs-mrai": partial(mercs, strategy="mrai"),
}


def _targets(archive: Archive, space: Space) -> list[Config]:
    """Each example's config, with categories as text and the rest as places in their ranges."""

    def target(name: str, value: Value) -> Value:
        parameter = space.parameters[name]
        return str(value) if isinstance(parameter, Categorical) else parameter.to_unit(value)

    configs = (space.repair(example.config) or {} for example in archive.examples)
    return [{name: target(name, value) for name, value in config.items()} for config in configs]


def _config(space: Space, targets: Mapping[str, Any]) -> Config:
    """Undoes `_targets`. A forbidden combination gives the defaults."""
    values = {
        name: str(target)
        if isinstance(target, str)
        else space.parameters[name].from_unit(float(target))
        for name, target in targets.items()
    }
    return space.repair(values) or space.default
