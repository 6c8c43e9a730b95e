"""Circuits as clauses, by Tseitin's encoding. A number is a list of literals, lowest bit first."""

from itertools import product

import numpy as np


class Circuit:
    def __init__(self) -> None:
        self.false = self._variables = 1
        self.clauses = [[-self.false]]

    def inputs(self, count: int) -> list[int]:
        self._variables += count
        return list(range(self._variables - count + 1, self._variables + 1))

    def both(self, a: int, b: int) -> int:
        (out,) = self.inputs(1)
        self.clauses += [[-out, a], [-out, b], [out, -a, -b]]
        return out

    def differ(self, a: int, b: int) -> int:
        (out,) = self.inputs(1)
        self.clauses += [[s * a, t * b, -s * t * out] for s, t in product((1, -1), repeat=2)]
        return out

    def multiply(self, x: list[int], y: list[int], rng: np.random.Generator) -> list[int]:
        """A multiplier that adds up the bits of each column in a random order."""
        columns: list[list[int]] = [[] for _ in range(len(x) + len(y) + 1)]
        for (i, a), (j, b) in product(enumerate(x), enumerate(y)):
            columns[i + j].append(self.both(a, b))
        for place, column in enumerate(columns[:-1]):
            rng.shuffle(column)
            while len(column) > 1:
                a, b, c = column.pop(), column.pop(), column.pop() if column else self.false
                half = self.differ(a, b)
                column.append(self.differ(half, c))
                columns[place + 1].append(-self.both(-self.both(a, b), -self.both(half, c)))
        return [column[0] if column else self.false for column in columns[:-1]]
