"""Constraint programs in CP-SAT's own format.

This package uses only the protocol buffer classes of OR-Tools. They do not load its solver, and
so may share a process with HiGHS.
"""

from paceline.problems.cp.model import CpProblem
from paceline.problems.cp.reader import CpReader

__all__ = ["CpProblem", "CpReader"]
