"""Writing an answer's files into the caller's folder."""

import logging
import threading
from dataclasses import replace
from itertools import count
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
        self._taken: set[Path] = set()
        self._lock = threading.Lock()

    def deliver(
        self, answer: Answer, instance: Instance, heat: Heat, lane: Lane | None, out: Path
    ) -> Answer:
        """The answer with its files. It is still given if they cannot be written."""
        stem = self.stem(out, answer.instance)
        try:
            out.mkdir(parents=True, exist_ok=True)
            if answer.solution is not None:
                written = instance.write_solution(answer.solution, stem)
                answer = replace(answer, solution_file=written)
            if lane is not None:
                folder = stem.with_name(f"{stem.name}.run")
                heat.keep(lane.number, folder)
                answer = replace(answer, run_folder=folder)
        except OSError as error:
            log.warning("%s: the answer's files cannot be written: %s", out, error)
        return answer

    def stem(self, out: Path, instance: str) -> Path:
        """A path in `out`, less its suffix, that no other instance has been given."""
        name = Path(instance.strip("<>"))
        if name.suffix.lower() in COMPRESSED_SUFFIXES:
            name = name.with_suffix("")
        stems = (out / f"{name.stem}{f'-{n}' if n > 1 else ''}" for n in count(1))
        with self._lock:
            stem = next(stem for stem in stems if stem not in self._taken)
            self._taken.add(stem)
        return stem
