"""One run of HiGHS in the test's own process."""

import highspy

from paceline.solvers.base import Job
from paceline.solvers.highs import Highs


def solve(mip, report=lambda claim: None, config=None, **job):
    # HiGHS fixes its number of threads once in a process, which in a race is once for each run.
    highspy.Highs.resetGlobalScheduler(True)
    try:
        return Highs().solve(mip, Job(config or {}, **job), None, report)
    finally:
        highspy.Highs.resetGlobalScheduler(True)
