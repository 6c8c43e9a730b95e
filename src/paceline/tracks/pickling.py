"""Solvers and instances reach their runs as pickles, and not every object can be one."""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager

from paceline.errors import PacelineError


@contextmanager
def pickling(what: str, error: type[PacelineError]) -> Iterator[None]:
    """A failure to pickle within the block becomes `error`."""
    try:
        yield
    except (TypeError, pickle.PicklingError) as cause:
        raise error(f"{what} cannot be sent to another process: {cause}") from cause
