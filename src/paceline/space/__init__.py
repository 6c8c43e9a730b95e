"""Parameters, the conditions between them, and the files that describe them."""

from paceline.space.choice import choice_of_spaces
from paceline.space.files import load_space
from paceline.space.listed import ListedSpace
from paceline.space.parameters import Categorical, Integer, Ordinal, Parameter, Real
from paceline.space.space import Space

__all__ = [
    "Categorical",
    "Integer",
    "ListedSpace",
    "Ordinal",
    "Parameter",
    "Real",
    "Space",
    "choice_of_spaces",
    "load_space",
]
