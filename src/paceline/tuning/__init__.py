"""Offline tuning by elitist iterated racing."""

from paceline.tuning.comparison import Comparison
from paceline.tuning.iterated import Standing, iterated_race
from paceline.tuning.offline import Tuning, tune
from paceline.tuning.race import Method, Trial

__all__ = ["Comparison", "Method", "Standing", "Trial", "Tuning", "iterated_race", "tune"]
