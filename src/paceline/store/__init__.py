"""The record of every race: one SQLite file that several processes may share."""

from paceline.store.database import NewerStoreError, locate_store
from paceline.store.rows import Purpose, RaceRow, StreamRow
from paceline.store.store import Store

__all__ = ["NewerStoreError", "Purpose", "RaceRow", "Store", "StreamRow", "locate_store"]
