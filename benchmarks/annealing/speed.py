"""Moves a second, against the same annealer in C."""

import ctypes
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.annealing.lab import FLOW_SHOPS, QAPS, TSPS, Case, landscape_of, print_table
from paceline.problems.landscape import Landscape
from paceline.problems.landscape.annealing import Annealer
from paceline.problems.landscape.flowshop import FlowShop
from paceline.problems.landscape.probes import UNIT
from paceline.problems.landscape.qap import Qap

TEMPERATURE, SEED = 0.15, 1
FLOATS = ("times", "heads", "tails", "front")
CASES = [
    Case(kind, sizes, "speed", 0)
    for kind, all_sizes in (
        (QAPS[0], [(60,), (100,)]),
        (FLOW_SHOPS[0], [(50, 10), (100, 20)]),
        (FLOW_SHOPS[2], [(50, 10), (100, 20)]),
        (TSPS[0], [(200,), (1000,)]),
    )
    for sizes in all_sizes
]

Walk = Callable[[], float]
"""Makes the moves, and returns the best cost."""


class State(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_int64) for name in ("n", "width", "choices")),
        *((name, ctypes.c_void_p) for name in ("p", "best", "a", "b", "ends", *FLOATS)),
        ("cost", ctypes.c_int64),
    )


def compile_c() -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        library, source = Path(folder, "anneal.so"), Path(__file__).with_name("anneal.c")
        flags = ["-O3", "-march=native", "-shared", "-fPIC"]
        subprocess.run(["cc", *flags, source, "-o", library, "-lm"], check=True)
        return ctypes.CDLL(str(library))


def in_numba(landscape: Landscape, temperature: float, ordered: bool, moves: int) -> Walk:
    Annealer(landscape, SEED).advance(1, temperature, ordered)  # loads the compiled code
    annealer = Annealer(landscape, SEED)

    def walk() -> float:
        annealer.advance(moves, temperature, ordered)
        return annealer.best_objective

    return walk


def tables(landscape: Landscape, solution: np.ndarray, fast: bool) -> dict[str, np.ndarray]:
    data = landscape.data(solution)
    if isinstance(landscape, FlowShop):
        whole = {"a": data[0].astype(np.int32), "ends": data[3].astype(np.int32)}
        return whole | dict(zip(FLOATS, data[:4], strict=True))
    if isinstance(landscape, Qap):
        a, b = data[:2] if fast else (landscape.a, landscape.b)
        return {"a": a.astype(np.int32), "b": b.astype(np.int32)}
    return {"a": data[0]}


def in_c(
    library: ctypes.CDLL,
    name: str,
    landscape: Landscape,
    temperature: float,
    ordered: bool,
    moves: int,
) -> Walk:
    rng = np.random.default_rng(SEED)  # drawn from as `Annealer` does
    solution, counter = landscape.random_solution(rng), int(rng.integers(1 << 63))
    arrays = {"p": solution, "best": solution.copy(), **tables(landscape, solution, "fast" in name)}
    shape = len(solution), arrays["a"].shape[1], landscape.moves[1]
    function = getattr(library, name)
    function.restype = ctypes.c_int64
    arguments = (
        ctypes.c_double(temperature),
        ordered,
        ctypes.c_int64(moves),
        ctypes.c_uint64(counter),
    )
    cost = landscape.objective(solution)

    def walk() -> float:
        pointers = {key: each.ctypes.data for key, each in arrays.items()}
        return function(ctypes.byref(State(*shape, cost=cost, **pointers)), *arguments)

    return walk


def compare(
    library: ctypes.CDLL, case: Case, ordered: bool, work: float, repeats: int
) -> list[str]:
    landscape = landscape_of(case)
    moves = int(work / landscape.effort)
    task = landscape, TEMPERATURE * landscape.features()[UNIT], ordered, moves
    problem = case.kind.problem.lower().replace(" ", "_")
    names = [name for name in (f"{problem}_textbook", f"{problem}_fast") if hasattr(library, name)]
    makers = [in_numba, *(partial(in_c, library, name) for name in names)]
    seconds, costs = np.zeros((repeats, len(makers))), set()
    for repeat, place in np.ndindex(seconds.shape):
        walk, started = makers[place](*task), time.process_time()
        costs.add(walk())
        seconds[repeat, place] = time.process_time() - started
    if len(costs) > 1:
        raise RuntimeError(f"on {case} the walks differ: they end on {costs}")
    ours, *theirs = moves / seconds.min(axis=0) / 1e6
    cells = [f"{each:.3g} ({ours / each:.2f}x)" for each in theirs]
    name = f"{case.kind.problem} {'x'.join(map(str, case.sizes))}"
    return [name, "ordered" if ordered else "random", f"{ours:.3g}", cells[0], cells[-1]]


def main(quick: bool) -> None:
    library = compile_c()
    work, repeats = (2e7, 3) if quick else (8e7, 5)
    print_table(
        "### Millions of moves a CPU second (in brackets: paceline's speed over that of C)",
        ["instance", "exploration", "paceline", "C, textbook evaluation", "C, same evaluation"],
        [compare(library, case, order, work, repeats) for case in CASES for order in (False, True)],
    )
