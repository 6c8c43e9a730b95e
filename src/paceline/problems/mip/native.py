"""Taking the in-memory models of solver libraries."""

from typing import Any

import numpy as np

from paceline.problems.mip.model import Mip
from paceline.records import Sense


def from_highs(highs: Any) -> Mip:
    lp = highs.getLp()
    nonzeros = highs.getNumNz()
    _, start, index, value = highs.getRowsEntries(lp.num_row_, np.arange(lp.num_row_))
    return Mip.build(
        sense=Sense(lp.sense_.value),
        offset=lp.offset_,
        cost=lp.col_cost_,
        lower=lp.col_lower_,
        upper=lp.col_upper_,
        integrality=list(map(int, lp.integrality_)) or 0,
        row_lower=lp.row_lower_,
        row_upper=lp.row_upper_,
        row_start=np.append(start[: lp.num_row_], nonzeros),
        column_index=index[:nonzeros],
        coefficients=value[:nonzeros],
        column_names=lp.col_names_,
        row_names=lp.row_names_,
    )
