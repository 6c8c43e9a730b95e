import numpy as np

import paceline
from paceline.errors import SolutionError
from paceline.problems.landscape import Landscape
from paceline.records import Sense
from paceline.solvers.anneal import Anneal


class MaxCut(Landscape):
    """Give each node a side, -1 or 1, so that the cut edges weigh most. A move flips one node."""

    sense = Sense.MAX

    def __init__(self, weights):
        self.weights = np.array(weights, float)  # symmetric, with a zero diagonal

    moves = property(lambda self: (len(self.weights), 1))

    def random_solution(self, rng):
        return rng.choice([-1, 1], len(self.weights))

    def objective(self, solution):
        if len(solution) != len(self.weights) or not np.isin(solution, [-1, 1]).all():
            raise SolutionError("every node needs a side, -1 or 1")
        return self.weights[solution == 1][:, solution == -1].sum()

    def data(self, solution):
        return self.weights, self.weights @ solution

    @staticmethod
    def change(solution, data, node, _):
        return solution[node] * data[1][node]

    @staticmethod
    def apply(solution, data, node, _):
        weights, pull = data
        solution[node] = -solution[node]
        for other in range(len(solution)):
            pull[other] += 2 * solution[node] * weights[node, other]


parity = np.arange(40) % 2
graph = MaxCut(parity[:, None] != parity)  # joins every odd node to every even one
with paceline.Stream(Anneal([graph]), name="max-cut", settings={"moves": 10**6}) as stream:
    print(stream.solve(graph).objective)  # 400.0: all its edges can be cut
