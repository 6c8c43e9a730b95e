"""Turning the files, folders and ``-`` of a command line into instances."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from paceline.errors import UsageError
from paceline.lineup import common_reader
from paceline.solvers.registry import default_solver, load_solvers
from paceline.textfiles import format_suffix

STANDARD_INPUT = Path("-")


def find_instances(given: Sequence[Path], solver: str | None) -> tuple[str, Iterable[Path]]:
    """The solver, by default the one for the instances' kind, and the instances.

    They are a list, unless some are still to arrive on standard input.
    """
    if not given:
        raise UsageError("name at least one instance: a file, a folder, or - for standard input")
    if STANDARD_INPUT not in given:
        solver = solver or default_solver(list(expand(given, ())))
        suffixes = common_reader(load_solvers(solver)).suffixes
        if not (found := list(expand(given, suffixes))):
            kinds = f" ({' '.join(suffixes)})" if suffixes else ""
            raise UsageError(f"{given[0]}: holds no instance for the solver '{solver}'{kinds}")
        return solver, found
    arriving = chain.from_iterable(_listed() if p == STANDARD_INPUT else [p] for p in given)
    first = [] if solver else list(islice(arriving, 1))
    solver = solver or default_solver(list(expand(first, ())))
    return solver, expand(chain(first, arriving), common_reader(load_solvers(solver)).suffixes)


def _listed() -> Iterator[Path]:
    # Not `sys.stdin` itself: Python aborts if it exits while another thread is waiting on that.
    encoding = sys.getfilesystemencoding()
    with open(
        sys.stdin.fileno(), encoding=encoding, errors="surrogateescape", closefd=False
    ) as lines:
        for line in lines:
            if name := line.removeprefix("\ufeff").strip():
                yield Path(name)


def expand(paths: Iterable[Path], suffixes: Sequence[str]) -> Iterator[Path]:
    for path in paths:
        if not os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises on an overlong name
            yield path
            continue
        for file in sorted(path.iterdir()):
            taken = not suffixes or format_suffix(file) in suffixes
            if taken and file.is_file() and not file.name.startswith("."):
                yield file
