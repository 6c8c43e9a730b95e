"""Small models that several tests share."""

import numpy as np

from paceline.problems.mip import Mip
from paceline.records import Sense

# Both say: maximise x + 2 y + 10 with x + y <= 4.5, x integer in [0, 9] and y in [0, 3].
LP = """\
Maximize
 obj: x + 2 y + 10
Subject To
 room: x + y <= 4.5
Bounds
 x <= 9
 y <= 3
General
 x
End
"""
MPS = """\
NAME sample
OBJSENSE
 MAX
ROWS
 N obj
 L room
COLUMNS
 M 'MARKER' 'INTORG'
 x obj 1 room 1
 M 'MARKER' 'INTEND'
 y obj 2 room 1
RHS
 rhs room 4.5 obj -10
BOUNDS
 UP b x 9
 UP b y 3
ENDATA
"""
CATS = """\
% two goods, and one bidder who wants only one of them
goods 2
bids 3
dummy 1

0\t5.5\t0\t1\t#
1\t3\t0\t2\t#
2\t4\t1\t2\t#
"""


def dense(matrix, **parts):
    """A Mip from a matrix that is written out in full."""
    matrix = np.array(matrix, dtype=float)
    rows, columns = np.nonzero(matrix)
    return Mip.build(
        row_start=np.searchsorted(rows, np.arange(len(matrix) + 1)),
        column_index=columns,
        coefficients=matrix[rows, columns],
        **{"cost": np.zeros(matrix.shape[1]), **parts},
    )


def sample():
    """The model of LP and MPS. Its optimum is 17, at x = 1 and y = 3, and at x = 2 and y = 2.5."""
    return dense(
        [[1, 1]],
        sense=Sense.MAX,
        offset=10,
        cost=[1, 2],
        upper=[9, 3],
        integrality=[1, 0],
        row_upper=4.5,
        column_names=["x", "y"],
        row_names=["room"],
    )


def market_split(rows=5, columns=40):
    """Far too hard to finish, though the solution of all zeros, with slack, is easy to find."""
    weights = np.random.default_rng(0).integers(100, size=(rows, columns))
    target = weights.sum(axis=1) // 2
    return dense(
        np.hstack([weights, np.eye(rows)]),
        cost=[0] * columns + [1] * rows,
        upper=[1] * columns + [np.inf] * rows,
        integrality=[1] * columns + [0] * rows,
        row_lower=target,
        row_upper=target,
    )


def matrix_of(mip):
    matrix = np.zeros((mip.rows, mip.columns))
    rows = np.repeat(np.arange(mip.rows), np.diff(mip.row_start))
    matrix[rows, mip.column_index] = mip.coefficients
    return matrix


def contents(mip):
    """Everything that a Mip says, in a form that compares with ==."""
    arrays = mip.cost, mip.lower, mip.upper, mip.integrality, mip.row_lower, mip.row_upper
    numbers = [array.tolist() for array in (*arrays, matrix_of(mip))]
    return mip.sense, mip.offset, numbers, list(mip.column_names), list(mip.row_names)
