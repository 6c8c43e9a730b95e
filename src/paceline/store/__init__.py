"""The record of every race: one SQLite file that several processes may share."""

from paceline.store.database import Database, NewerStoreError, default_path
from paceline.store.rows import Purpose, RaceRow, StreamRow
from paceline.store.store import Store

__all__ = [
    "Database",
    "NewerStoreError",
    "Purpose",
    "RaceRow",
    "Store",
    "StreamRow",
    "default_path",
]
