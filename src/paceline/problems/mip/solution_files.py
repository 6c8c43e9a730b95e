"""Solution files: we write MIPLIB's format, and also read those of HiGHS, SCIP and Gurobi."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from paceline.errors import UsageError
from paceline.problems.mip.names import Names
from paceline.textfiles import read_text

_SCIP_HEADERS = ("solution status:", "objective value:")


def write(path: Path, objective: float, values: Mapping[str, float]) -> None:
    lines = (f"{_one_word(name)} {value!r}".removesuffix(".0") for name, value in values.items())
    path.write_text("\n".join([f"=obj= {objective!r}", *lines, ""]), encoding="utf-8")


def read(path: Path, names: Names) -> NDArray[np.float64]:
    """A variable that the file leaves out is zero, as it is for the solvers that write these."""
    positions = {_one_word(name): position for position, name in enumerate(names)}
    solution = np.zeros(len(names))
    for number, line in _value_lines(path):
        name, *rest = line.split()
        if name not in positions:
            raise UsageError(f"{path}:{number}: the model has no variable '{name[:80]}'")
        try:
            solution[positions[name]] = float(rest[0])
        except (IndexError, ValueError):
            raise UsageError(f"{path}:{number}: expected a number after '{name}'") from None
    return solution


def _one_word(name: str) -> str:
    """Fixed MPS allows spaces in a name. HiGHS and SCIP both spell them as underscores."""
    return "_".join(name.split())


def _value_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The numbered lines that hold a variable and its value."""
    stripped = enumerate(map(str.strip, read_text(path).split("\n")), start=1)
    lines = [(number, line) for number, line in stripped if line]
    if not lines:
        raise UsageError(f"{path}: the file is empty; expected a variable and its value a line")
    if lines[0][1] == "Model status":
        lines = _highs_columns(path, lines)
    skipped = ("#", "=obj=", *_SCIP_HEADERS)
    return ((number, line) for number, line in lines if not line.lower().startswith(skipped))


def _highs_columns(path: Path, lines: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """HiGHS follows the columns with rows, duals and a basis, each under a comment."""
    comments = [place for place, (_, line) in enumerate(lines) if line.startswith("# ")]
    for start, end in zip(comments, [*comments[1:], len(lines)], strict=False):
        if lines[start][1].startswith("# Columns"):
            return lines[start + 1 : end]
    raise UsageError(f"{path}: this HiGHS solution file holds no values")
