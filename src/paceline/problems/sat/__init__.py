"""Boolean satisfiability: formulas in conjunctive normal form."""

from paceline.problems.sat.cnf import Cnf
from paceline.problems.sat.dimacs import CnfReader, as_dimacs

__all__ = ["Cnf", "CnfReader", "as_dimacs"]
