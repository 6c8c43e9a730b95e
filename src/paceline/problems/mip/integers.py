"""Restating a MIP in bounded integers alone, where that changes none of its solutions."""

from dataclasses import replace

import numpy as np

from paceline.errors import InstanceError
from paceline.problems.mip.checking import reduce_rows
from paceline.problems.mip.model import Floats, Mip

MAX_DECIMALS = 9
MAX_EXACT = 2.0**53  # beyond this, floats skip integers
_TOLERANCE = 1e-6  # a bound this near to an integer admits it, as in any MIP solver
_PROPAGATION_ROUNDS = 10


def in_integers(mip: Mip) -> Mip:
    """The same model with whole coefficients and whole, finite bounds on its variables.

    Raises InstanceError with the reason if there is none. The objective stays as it is.
    """
    is_fixed = (mip.lower == mip.upper) & (mip.lower == np.rint(mip.lower))
    if (is_continuous := ~mip.is_integer & ~is_fixed).any():
        name = mip.column_names.at(int(is_continuous.argmax()))
        raise InstanceError(f"variable '{name}' is continuous")
    mip = _with_whole_rows(mip)
    mip = replace(
        mip, lower=np.ceil(mip.lower - _TOLERANCE), upper=np.floor(mip.upper + _TOLERANCE)
    )
    for _ in range(_PROPAGATION_ROUNDS):
        is_open = np.maximum(-mip.lower, mip.upper) > MAX_EXACT
        if not is_open.any():
            return mip
        mip = _with_implied_bounds(mip)
    name = mip.column_names.at(int(is_open.argmax()))
    raise InstanceError(f"variable '{name}' needs finite bounds")


def _with_whole_rows(mip: Mip) -> Mip:
    """Multiply each row by the least power of ten that makes its coefficients whole."""
    scale = np.ones(mip.rows)
    for _ in range(MAX_DECIMALS + 1):
        scaled = mip.coefficients * np.repeat(scale, np.diff(mip.row_start))
        is_inexact = np.abs(scaled - np.rint(scaled)) > 2 * np.spacing(np.abs(scaled))
        is_inexact |= np.abs(scaled) > MAX_EXACT
        pending = reduce_rows(np.add, is_inexact.astype(float), mip.row_start) > 0
        if not pending.any():
            return replace(
                mip,
                coefficients=np.rint(scaled),
                row_lower=np.ceil(_widen(mip.row_lower * scale, -1)),
                row_upper=np.floor(_widen(mip.row_upper * scale, 1)),
            )
        scale[pending] *= 10
    raise InstanceError(
        f"row '{mip.row_names.at(int(pending.argmax()))}' has a coefficient with more than "
        f"{MAX_DECIMALS} decimals or more than 15 digits"
    )


def _widen(sides: Floats, direction: int) -> Floats:
    """Make up for the rounding error of scaling, which is relative."""
    return sides + direction * np.clip(np.abs(sides) * 1e-15, _TOLERANCE, 0.25)


def _with_implied_bounds(mip: Mip) -> Mip:
    """Bound each variable by what its rows leave when all the others give way."""
    lower = np.where(mip.is_semi, np.minimum(mip.lower, 0), mip.lower)
    upper = np.where(mip.is_semi, np.maximum(mip.upper, 0), mip.upper)
    new_lower, new_upper = mip.lower.copy(), mip.upper.copy()
    row = np.repeat(np.arange(mip.rows), np.diff(mip.row_start))[mip.coefficients != 0]
    column = mip.column_index[mip.coefficients != 0]
    for sign, side in (1, mip.row_upper), (-1, -mip.row_lower):
        weight = sign * mip.coefficients[mip.coefficients != 0]
        least = weight * np.where(weight > 0, lower[column], upper[column])
        is_open = np.abs(least) > MAX_EXACT / max(mip.columns, 1)  # so that the sums are exact
        least[is_open] = 0
        limit = (side[row] - np.bincount(row, least)[row] + least) / weight
        is_known = np.bincount(row, is_open)[row] == is_open
        above, below = is_known & (weight > 0), is_known & (weight < 0)
        np.minimum.at(new_upper, column[above], np.floor(limit[above]))
        np.maximum.at(new_lower, column[below], np.ceil(limit[below]))
    return replace(mip, lower=new_lower, upper=new_upper)
