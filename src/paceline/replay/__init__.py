"""Races on a recorded table of runtimes."""

from paceline.replay.races import Replayed, replay_table
from paceline.replay.table import Table, read_table

__all__ = ["Replayed", "Table", "read_table", "replay_table"]
