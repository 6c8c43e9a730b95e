"""Writing an answer's files into the caller's folder."""

import logging
import os
import sqlite3
import threading
import weakref
from dataclasses import replace
from pathlib import Path

from paceline.answer import Answer
from paceline.problems.base import Instance
from paceline.scoreboard import Lane
from paceline.textfiles import COMPRESSED_SUFFIXES
from paceline.tracks.base import Heat

log = logging.getLogger("paceline")


class Delivery:
    """Names files after their instance. Two instances of one name never share a file."""

    def __init__(self) -> None:
        # A nameless database spills to disk, so a year of names does not fill the memory.
        self._asked = sqlite3.connect("", isolation_level=None, check_same_thread=False)
        self._asked.execute("CREATE TABLE stems (stem PRIMARY KEY, times) WITHOUT ROWID")
        weakref.finalize(self, self._asked.close).atexit = False
        self._lock = threading.Lock()

    def deliver(
        self, answer: Answer, instance: Instance, heat: Heat, lane: Lane | None, out: Path
    ) -> Answer:
        """The answer with its files. It is still given if they cannot be written."""
        try:
            stem = self.stem(out, answer.instance)
            out.mkdir(parents=True, exist_ok=True)
            if answer.solution is not None:
                written = instance.write_solution(answer.solution, stem)
                answer = replace(answer, solution_file=written)
            if lane is not None:
                folder = stem.with_name(f"{stem.name}.run")
                heat.keep(lane.number, folder)
                answer = replace(answer, run_folder=folder)
        except (OSError, sqlite3.Error) as error:
            log.warning("%s: the answer's files cannot be written: %s", out, error)
        return answer

    def stem(self, out: Path, instance: str) -> Path:
        """A path in `out`, less its suffix, that no other instance has been given."""
        name = Path(instance.strip("<>"))
        if name.suffix.lower() in COMPRESSED_SUFFIXES:
            name = name.with_suffix("")
        stem = plain = out / name.stem
        with self._lock:
            while (times := self._ask_for(plain)) > 1:
                stem = out / f"{name.stem}-{times}"
                if self._ask_for(stem) == 1:
                    break
        return stem

    def _ask_for(self, stem: Path) -> int:
        """How often it has now been asked for."""
        key = os.fsencode(stem)
        row = self._asked.execute("SELECT times FROM stems WHERE stem = ?", [key]).fetchone()
        times: int = row[0] + 1 if row else 1
        self._asked.execute("REPLACE INTO stems VALUES (?, ?)", [key, times])
        return times
