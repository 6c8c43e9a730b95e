"""MERCS: an ensemble of trees that predicts any column of a table from any of the others.

Van Wolputte, Korneva and Blockeel, "MERCS: Multi-directional ensembles of regression and
classification trees", AAAI 2018.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from paceline.errors import UsageError
from paceline.records import Value

ROUNDS = 20  # each column is the target of this many trees
TARGETS_PER_TREE = 2
INPUT_SHARE = 0.5  # of the other columns; trees must differ in their inputs for MRAI to choose
LEAF_ROWS = 3
THRESHOLD_STEP = 0.1

Row = Mapping[str, Value]
Floats = NDArray[np.float64]


class _Column:
    """Numbers are standardised, and anything else becomes one indicator for each class."""

    def __init__(self, values: Sequence[Value]) -> None:
        numeric = not any(isinstance(value, bool | str) for value in values)
        self.classes = [] if numeric else list(dict.fromkeys(values))
        if numeric:
            numbers = np.array(values, np.float64)
            self._mean, self._scale = float(numbers.mean()), float(numbers.std()) or 1.0
            self.usual: Value = self._mean
        else:
            self.usual = max(self.classes, key=values.count)

    def encode(self, value: Value) -> list[float]:
        if self.classes:
            return [float(value == each) for each in self.classes]
        return [float(np.clip((float(value) - self._mean) / self._scale, -1e30, 1e30))]

    def decode(self, code: Floats) -> Value:
        if self.classes:
            return self.classes[int(code.argmax())]
        return float(code[0]) * self._scale + self._mean


@dataclass
class _Tree:
    """It is grown when a query first needs it."""

    table: Floats
    owners: NDArray[np.str_]  # for each place in an encoded row, the name of its column
    inputs: NDArray[np.bool_]
    targets: NDArray[np.bool_]
    seed: int

    @cached_property
    def _model(self) -> Any:
        from sklearn.tree import DecisionTreeRegressor

        # On indicators, least squares splits as Gini impurity does and predicts probabilities.
        model = DecisionTreeRegressor(min_samples_leaf=LEAF_ROWS, random_state=self.seed)
        return model.fit(self.table[:, self.inputs], self.table[:, self.targets])

    def unknown_importance(self, known: NDArray[np.bool_]) -> float:
        return float(self._model.feature_importances_[~known[self.inputs]].sum())

    def predict(self, row: Floats, column: str) -> Floats:
        outputs: Floats = self._model.predict(row[None, self.inputs]).ravel()
        return outputs[np.flatnonzero(self.owners[self.targets] == column)]


class Mercs:
    """Learns from `rows`, in which a missing value counts as its column's mean or mode."""

    def __init__(self, rows: Sequence[Row], seed: int = 0) -> None:
        names = sorted({name for row in rows for name in row})
        if len(names) < 2:
            raise UsageError("MERCS needs a table of at least two columns")
        self._columns = {name: _Column([r[name] for r in rows if name in r]) for name in names}
        widths = [len(column.classes) or 1 for column in self._columns.values()]
        self._owners = owners = np.repeat(names, widths)
        table = np.array([self._encode(row) for row in rows])
        rng = np.random.default_rng(seed)
        step = min(TARGETS_PER_TREE, len(names) - 1)
        self._trees = []
        for order in (rng.permutation(names) for _ in range(ROUNDS)):
            for start in range(0, len(names), step):
                targets = order[start : start + step]
                others = rng.permutation(np.setdiff1d(order, targets))
                inputs = others[: int(np.ceil(len(others) * INPUT_SHARE))]
                masks = np.isin(owners, inputs), np.isin(owners, targets)
                self._trees.append(_Tree(table, owners, *masks, int(rng.integers(1 << 30))))

    def predict(self, known: Row, column: str, strategy: Literal["mi", "mrai"] = "mrai") -> Value:
        """Infer one column from whichever others are known.

        MI asks every tree that has the column as a target. MRAI asks only those whose important
        inputs are known, and lowers its threshold until one qualifies.
        """
        if column not in self._columns:
            raise UsageError(f"the table has no column '{column}'")
        trees = [tree for tree in self._trees if column in self._owners[tree.targets]]
        if strategy == "mrai":
            given = np.isin(self._owners, list(known))
            lacks = np.ceil([tree.unknown_importance(given) / THRESHOLD_STEP for tree in trees])
            trees = [tree for tree, lack in zip(trees, lacks, strict=True) if lack == lacks.min()]
        row = self._encode(known)
        mean = np.mean([tree.predict(row, column) for tree in trees], axis=0)
        return self._columns[column].decode(mean)

    def _encode(self, row: Row) -> Floats:
        columns = self._columns.items()
        return np.concatenate([each.encode(row.get(name, each.usual)) for name, each in columns])
