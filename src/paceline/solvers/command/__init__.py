"""Any program as a solver."""

from paceline.solvers.command.file import load_command_solver
from paceline.solvers.command.formats import Aclib, Irace, ParamIls, Patterns
from paceline.solvers.command.solver import CommandSolver
from paceline.solvers.command.template import escape

__all__ = [
    "Aclib",
    "CommandSolver",
    "Irace",
    "ParamIls",
    "Patterns",
    "escape",
    "load_command_solver",
]
