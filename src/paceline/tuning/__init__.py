"""Offline tuning by elitist iterated racing."""

from paceline.tuning.iterated import iterated_race
from paceline.tuning.race import Method, Trial

__all__ = ["Method", "Trial", "iterated_race"]
