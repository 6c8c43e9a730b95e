"""The annealer's and the probes' inner loops, written once and compiled for each landscape."""

import hashlib
import inspect
import math
import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

import numba
import numpy as np
from numba.extending import register_jitable

from paceline.problems.landscape.base import Array, Data, Landscape

Function = Callable[..., Any]

# Without Numba's runtime no array can be created, and no reference is counted in the loops.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_HOPELESS = 20.0  # temperatures uphill; such a move would pass twice in a billion tries
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)

_compiled: dict[str, Any] = {}


def _scramble(counter: Any) -> Any:
    """SplitMix64's output function."""
    bits = (counter ^ (counter >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


def _fraction(bits: Any) -> Any:
    return np.uint32(bits) * 2.0**-32


def _random_move(bits: Any, moves: tuple[int, int]) -> tuple[Any, Any]:
    """Each half of the bits, as a fraction of the elements or of the choices."""
    half = np.uint64(32)
    element, choice = np.uint32(bits) * np.uint64(moves[0]), (bits >> half) * np.uint64(moves[1])
    return np.int64(element >> half), np.int64(choice >> half)


def _next_move(element: int, choice: int, moves: tuple[int, int]) -> tuple[int, int]:
    if choice + 1 < moves[1]:
        return element, choice + 1
    return (element + 1 if element + 1 < moves[0] else 0), 0


def _copy(source: Array, target: Array) -> None:
    for place in range(len(source)):
        target[place] = source[place]


def _walk(change: Function, apply: Function, sense: int) -> Function:
    def walk(
        solution: Array,
        data: Data,
        moves: tuple[int, int],
        temperature: float,
        ordered: bool,
        count: int,
        cursor: Array,
        above_best: float,
        best: Array,
    ) -> tuple[float, float]:
        """Try `count` moves by the Metropolis rule.

        `cursor` carries the random state and the last move from call to call. Returns how far
        the solution now lies above `best`, and by how much `best` has improved.
        """
        counter, element, choice = np.uint64(cursor[0]), cursor[1], cursor[2]
        gain, unsaved, hopeless = 0.0, False, _HOPELESS * temperature
        while count > 0:
            # Most moves are hopeless. Loops that pass over them and write nothing compile best.
            rise = math.inf
            if ordered:
                element, choice = _next_move(element, choice, moves)
                start, stop = choice, min(moves[1], choice + count)
                for choice in range(start, stop):
                    rise = sense * change(solution, data, element, choice)
                    if rise <= hopeless:
                        break
                count -= choice + 1 - start
            else:
                while count > 0 and rise > hopeless:
                    counter, count = counter + _GOLDEN, count - 1
                    element, choice = _random_move(_scramble(counter), moves)
                    rise = sense * change(solution, data, element, choice)
            if rise > hopeless:
                continue
            counter += _GOLDEN * np.uint64(rise > 0)
            if rise > 0 and _fraction(_scramble(counter)) >= math.exp(-rise / temperature):
                continue
            if unsaved and rise >= 0:  # a run of improvements is copied once, at its end
                _copy(solution, best)
                unsaved = False
            apply(solution, data, element, choice)
            above_best += rise
            if above_best < 0:
                gain, above_best, unsaved = gain - above_best, 0.0, True
        if unsaved:
            _copy(solution, best)
        cursor[0], cursor[1], cursor[2] = np.int64(counter), element, choice
        return above_best, gain

    return walk


def _descend(change: Function, apply: Function, sense: int) -> Function:
    def descend(
        solution: Array,
        data: Data,
        moves: tuple[int, int],
        first: bool,
        budget: int,
        rises: Array,
        steps: Array,
    ) -> tuple[int, int, bool]:
        """Make the first, or the best, improving move until there is none or a budget is spent.

        Each step gets a row of `steps`: its gain, and the moves tried, improving and level.
        `rises` is a ring of the latest cost changes. Returns the steps made, the moves tried
        and whether the solution is a local optimum.
        """
        size = moves[0] * moves[1]
        element = choice = made = ring = tried = improving = level = 0
        least, chosen = 0.0, (0, 0)
        for spent in range(1, budget + 1):
            rise = sense * change(solution, data, element, choice)
            rises[ring] = rise
            ring = ring + 1 if ring + 1 < len(rises) else 0
            tried, improving, level = tried + 1, improving + (rise < 0), level + (rise == 0)
            if rise < least:
                least, chosen = rise, (element, choice)
            element, choice = _next_move(element, choice, moves)
            if tried == size or (first and improving):
                if not improving or made == len(steps):
                    return made, spent, not improving
                apply(solution, data, chosen[0], chosen[1])
                steps[made, 0], steps[made, 1] = -least, tried
                steps[made, 2], steps[made, 3] = improving, level
                made, least, tried, improving, level = made + 1, 0.0, 0, 0, 0
        return made, budget, False

    return descend


def walker(landscape: Landscape) -> Function:
    return _compile(_walk, landscape)


def descender(landscape: Landscape) -> Function:
    return _compile(_descend, landscape)


def _compile(template: Function, landscape: Landscape) -> Function:
    kernel = template(landscape.change, landscape.apply, int(landscape.sense))
    functions, digest = _call_tree(kernel)
    if digest not in _compiled:
        for function in functions[1:]:
            _register(function)
        # Numba files its cache by name, and watches this file alone. Named after all its code,
        # each kernel has its own entry, and an edited landscape never meets its old machine code.
        kernel.__qualname__ = f"{kernel.__name__}_{digest}"
        _compiled[digest] = numba.njit(**_OPTIONS)(kernel)
        with suppress(RuntimeError):  # no folder is writable, so every process compiles anew
            _compiled[digest].enable_caching()
    compiled: Function = _compiled[digest]
    return compiled


@cache
def _register(function: Function) -> None:
    register_jitable(forceinline=True, **_OPTIONS)(function)


def _call_tree(root: Function) -> tuple[list[Function], str]:
    """The plain functions that `root` reaches, and a digest of their code and constants."""
    functions, digest = [root], hashlib.sha256()
    for function in functions:
        code, scope = function.__code__, inspect.getclosurevars(function)
        digest.update(code.co_code + repr(code.co_names).encode())
        named = (*scope.nonlocals.values(), *scope.globals.values())
        for value in (getattr(each, "py_func", each) for each in named):
            if inspect.isfunction(value) and value not in functions:
                functions.append(value)
        modules = [vars(each) for each in named if inspect.ismodule(each)]
        attributes = [module.get(name) for module in modules for name in code.co_names]
        for value in (*code.co_consts, function.__defaults__, *named, *attributes):
            if isinstance(value, int | float | str | tuple | np.generic | np.ndarray):
                digest.update(pickle.dumps(value))
    return functions, digest.hexdigest()[:16]
