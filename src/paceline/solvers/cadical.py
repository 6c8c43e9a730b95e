"""CaDiCaL 3.0, as PySAT ships it."""

import ctypes
import re
from collections import deque
from collections.abc import Iterable
from itertools import repeat
from pathlib import Path
from typing import Any

from paceline.errors import UsageError, not_installed
from paceline.problems.sat import Cnf, CnfReader
from paceline.records import Claim, Config, Status, Value
from paceline.solvers.base import Installation, Job, Report
from paceline.solvers.embedded import EmbeddedSolver, as_text, as_type_of
from paceline.textfiles import read_text

_OPTION = re.compile(r"--(?:no-(?P<off>\w+)|(?P<name>\w+)(?:=(?P<value>\S+))?)")
_CLAUSES_AT_ONCE = 50_000  # bounds the memory that Python's lists take
_OWN_DEFAULTS: Config = {"factor": 1}  # which PySAT turns off

# Two of CaDiCaL's functions that PySAT's binary exports but does not wrap.
_FIND_OPTION = "_ZN10CaDiCaL3007Options3hasEPKc"  # Options::has(const char *)
_VALUE_OF = "_ZN10CaDiCaL3006Solver3valEib"  # Solver::val(int, bool)


class _Option(ctypes.Structure):
    """How a row of CaDiCaL's table of options begins."""

    _fields_ = (
        ("name", ctypes.c_char_p),
        ("default", ctypes.c_int),
        ("low", ctypes.c_int),
        ("high", ctypes.c_int),
    )


class Cadical(EmbeddedSolver):
    name = "cadical"
    module = "pysat.solvers"
    reader = CnfReader()
    parallel = False

    def warm(self, settings: Config) -> Installation:
        if not hasattr(self.library(), "Cadical300"):
            raise not_installed("the release of PySAT with CaDiCaL 3.0", self.name)
        for name, value in settings.items():
            self._validate(name, value)
        missing = tuple(name for name in self.space.parameters if self.option(name) is None)
        return Installation(version="3.0.0", missing=missing)

    def solve(self, instance: Cnf, job: Job, folder: Path, report: Report) -> Claim:
        """PySAT cannot give CaDiCaL a time limit, so the track's signal ends a late run."""
        if job.start is not None:
            return Claim(Status.OPTIMAL, job.start)
        # Kept beyond this call, because freeing the clauses would delay the claim.
        self.engine = engine = self.library().Cadical300()
        options = _OWN_DEFAULTS | {"seed": job.seed} | self.changes(job.config)
        engine.configure({name: _number(value) for name, value in options.items()})
        self._load(engine, instance)
        is_satisfiable = engine.solve()
        print(f"c {engine.accum_stats()}\ns {'' if is_satisfiable else 'UN'}SATISFIABLE")
        if not is_satisfiable:
            return Claim(Status.INFEASIBLE)
        return Claim(Status.OPTIMAL, instance.assignment(self._true_literals(engine, instance)))

    def function(self, symbol: str) -> Any:
        return ctypes.PyDLL(self.library().pysolvers.__file__)[symbol]

    def pointer(self, engine: Any) -> ctypes.c_void_p:
        """The first argument of a `function` that is a method of CaDiCaL's solver."""
        unwrap = ctypes.pythonapi["PyCapsule_GetPointer"]
        unwrap.restype = ctypes.c_void_p
        return ctypes.c_void_p(unwrap(ctypes.py_object(engine.cadical), None))

    def option(self, name: str) -> Any:
        """An option's row in CaDiCaL's own table, or None.

        PySAT offers no way to ask, and ignores unknown names and clips values in silence.
        """
        find = self.function(_FIND_OPTION)
        find.restype = ctypes.POINTER(_Option)
        row = find(name.encode())
        return row.contents if row else None

    def read_settings(self, path: Path) -> Config:
        """Options as on CaDiCaL's command line: ``--name=value``, ``--name`` or ``--no-name``."""
        settings: Config = {}
        for number, line in enumerate(read_text(path).split("\n"), start=1):
            for word in line.partition("#")[0].split():
                if not (match := _OPTION.fullmatch(word)):
                    raise UsageError(f"{path}:{number}: expected '--name=value', found '{word}'")
                value = "0" if match["off"] else match["value"] or "1"
                settings[match["off"] or match["name"]] = _digits(value)
        return settings

    def write_settings(self, config: Config) -> str:
        changes = sorted(self.changes(config).items())
        return "".join(f"--{name}={_digits(value)}\n" for name, value in changes)

    def _validate(self, name: str, value: Value) -> None:
        if (option := self.option(name)) is None:
            raise UsageError(f"CaDiCaL has no option '{name}'")
        try:
            is_valid = option.low <= _number(value) <= option.high
        except ValueError:
            is_valid = False
        if not is_valid:
            raise UsageError(
                f"CaDiCaL does not take '{value}' for its option '{name}': "
                f"give a whole number from {option.low} to {option.high}"
            )

    def _load(self, engine: Any, cnf: Cnf) -> None:
        native = self.library().pysolvers
        native.cadical300_dec_vars(engine.cadical, cnf.variables)
        for first in range(0, cnf.clauses, _CLAUSES_AT_ONCE):
            starts = cnf.clause_start[first : first + _CLAUSES_AT_ONCE + 1]
            literals = cnf.literals[starts[0] : starts[-1]].tolist()
            edges = (starts - starts[0]).tolist()
            clauses = map(literals.__getitem__, map(slice, edges, edges[1:]))
            # These iterators all run in C, so no Python code runs for each clause.
            deque(map(native.cadical300_add_cl, repeat(engine.cadical), clauses), maxlen=0)

    def _true_literals(self, engine: Any, cnf: Cnf) -> Iterable[int]:
        """PySAT's `get_model` also asks for the variables that `factor` adds, which aborts."""
        solver, variables = self.pointer(engine), range(1, cnf.variables + 1)
        return map(self.function(_VALUE_OF), repeat(solver), variables, repeat(True))


def _digits(value: Value) -> str:
    text = as_text(value)
    return {"true": "1", "false": "0"}.get(text.lower(), text)


def _number(value: Value) -> int:
    return int(as_type_of(0, _digits(value)))
