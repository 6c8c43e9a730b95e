"""Reading the three kinds of landscape that come with paceline."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from paceline.errors import InstanceError
from paceline.problems.landscape.base import Landscape
from paceline.problems.landscape.flowshop import MAKESPAN, FlowShop, parse_taillard
from paceline.problems.landscape.probes import survey
from paceline.problems.landscape.qap import Qap, parse_qaplib
from paceline.problems.landscape.tsp import Tsp
from paceline.problems.landscape.tsplib import parse_tsplib
from paceline.textfiles import format_suffix, read_text

_TSPLIB, _QAPLIB, _TAILLARD = (".tsp", ".atsp"), (".dat", ".qap"), (".txt", ".fsp")


@dataclass(frozen=True, slots=True)
class LandscapeReader:
    criterion: str = MAKESPAN  # of a flow shop
    instance: int = 1  # which to take from a file that holds several flow shops
    suffixes = (*_TSPLIB, *_QAPLIB, *_TAILLARD)

    def warm(self) -> None:
        for landscape in specimens():
            survey(landscape)

    def read(self, path: Path) -> Landscape:
        return self.parse(path, read_text(path, InstanceError))

    def parse(self, path: Path, text: str) -> Landscape:
        suffix = format_suffix(path)
        if suffix in _TSPLIB:
            return parse_tsplib(path, text)
        if suffix in _QAPLIB:
            return parse_qaplib(path, text)
        if suffix in _TAILLARD:
            return parse_taillard(path, text, self.criterion, self.instance)
        raise InstanceError(
            f"{path}: its name does not tell its format; end it in .tsp or .atsp (TSPLIB), "
            ".dat or .qap (QAPLIB), or .txt or .fsp (flow shop)"
        )

    def convert(self, model: object) -> Landscape:
        if not isinstance(model, Landscape):
            raise InstanceError(
                f"the annealer takes a file or a Landscape, not a {type(model).__name__}"
            )
        return model


def specimens() -> Iterator[Landscape]:
    """A tiny instance of each kind, on which its kernels get compiled or loaded."""
    table = np.arange(25).reshape(5, 5) ** 2 % 11
    yield from (Tsp(table[:, :2].astype(float)), Qap(table, table), FlowShop(table))
