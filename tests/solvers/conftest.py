"""Processes in which to call a solver, because OR-Tools and HiGHS cannot share one."""

import pytest

from tests.solvers.direct import (
    own_process,
)


@pytest.fixture(scope="session")
def processes():
    with own_process() as others, own_process() as cpsat:
        yield {"cpsat": cpsat, "others": others}


@pytest.fixture
def call(processes, name):
    return processes.get(name, processes["others"])
