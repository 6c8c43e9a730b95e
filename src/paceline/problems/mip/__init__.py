"""Linear programs, with or without integer variables."""

from paceline.problems.mip.model import Mip, VariableType
from paceline.problems.mip.names import Names
from paceline.problems.mip.reader import MipReader

__all__ = ["Mip", "MipReader", "Names", "VariableType"]
