"""The output of the SAT Competition, and of the MaxSAT and pseudo-Boolean ones that copied it."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from paceline.errors import InstanceError, SolutionError
from paceline.problems.opaque import Given, Opaque, OpaqueReader
from paceline.problems.sat import Cnf, CnfReader, as_dimacs
from paceline.problems.sat.cnf import Assignment
from paceline.records import Aim, Claim, Sense, Status
from paceline.solvers.command.formats import Format, Output, ProgramError, finite
from paceline.solvers.command.lines import LinePattern
from paceline.textfiles import COMPRESSED_SUFFIXES, format_suffix, open_bytes


@dataclass(frozen=True, eq=False)
class CnfFile(Cnf):
    """A formula, and its file if that is one which any solver can read."""

    content: Path | None = None


@dataclass(frozen=True, slots=True)
class DimacsReader:
    """Parses a CNF, so that assignments are checked. Any other file stays opaque."""

    sense: Sense
    suffixes = (*CnfReader.suffixes, ".wcnf", ".opb")

    def warm(self) -> None:
        """NumPy is all that it needs."""

    def read(self, path: Path) -> CnfFile | Opaque:
        with open_bytes(path, InstanceError) as file:
            head = file.read(1 << 16)
        header = re.search(rb"(?im)^(?:\xef\xbb\xbf)?[ \t]*p[ \t]+(\w+)", head)
        if not (header[1].lower() == b"cnf" if header else format_suffix(path) == ".cnf"):
            return OpaqueReader(self.sense).read(path)
        cnf = CnfReader().read(path)
        return CnfFile(**vars(cnf), content=path.absolute() if _is_plain(path, head) else None)

    def convert(self, model: object) -> CnfFile:
        cnf = CnfReader().convert(model)
        return CnfFile(cnf.variables, cnf.literals, cnf.clause_start)


def _is_plain(path: Path, head: bytes) -> bool:
    """Many solvers refuse compression, a byte-order mark, a loose header and SATLIB's last '%'."""
    if path.suffix.lower() in COMPRESSED_SUFFIXES:
        return False
    with path.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - 256))
        tail = file.read()
    strict_start = re.match(rb"(?:c.*\n)*+(?:p cnf \d+ \d+ *\n|c.*\Z|\Z)", head)
    return bool(strict_start) and b"%" not in tail and tail.endswith(b"\n")


class Dimacs(Format):
    """An ``s`` line with the status, ``v`` lines with the assignment, ``o`` lines with costs."""

    arguments = ("{params}", "{instance}")

    def __init__(self) -> None:
        self.patterns = {
            "status": LinePattern(r"^s +(.*\S)"),
            "objective": LinePattern(r"^o +(\S+)"),
        }

    def reader(self, sense: Sense) -> DimacsReader:
        return DimacsReader(sense)

    def argument(self, instance: Given, folder: Path) -> str:
        if isinstance(instance, Cnf) and instance.content is None:
            (path := folder / "instance.cnf").write_text(as_dimacs(instance))
            return str(path)
        return super().argument(instance, folder)

    def claim(self, output: Output, instance: Given) -> Claim:
        status = output.matches["status"][1].upper() if "status" in output.matches else None
        if status == "UNSATISFIABLE":
            return Claim(Status.INFEASIBLE)
        if status in ("UNKNOWN", "INDETERMINATE"):
            return Claim(Status.TIMEOUT)
        if status not in ("SATISFIABLE", "OPTIMUM FOUND"):
            raise ProgramError("printed no line 's SATISFIABLE' or 's UNSATISFIABLE'")
        if isinstance(instance, Cnf):
            return Claim(Status.OPTIMAL, solution=_assignment(output.path, instance))
        if cost := output.matches.get("objective"):
            proven = Status.OPTIMAL if status == "OPTIMUM FOUND" else Status.FEASIBLE
            return Claim(proven, objective=finite("objective", cost[1]))
        if output.aim is Aim.QUALITY:
            raise ProgramError("printed no line 'o COST'")
        return Claim(Status.OPTIMAL)


def _assignment(output: Path, cnf: Cnf) -> Assignment:
    with output.open("rb") as file:
        lines = [line[2:] for line in file if line.startswith((b"v ", b"v\t"))]
    try:
        literals = np.array(b" ".join(lines).split(), np.int64)
        if literals[-1:].tolist() != [0]:
            raise ProgramError("printed no whole assignment: 'v' lines, the last ending in 0")
        return cnf.assignment(literals)
    except (ValueError, OverflowError, SolutionError) as cause:
        raise ProgramError(f"printed an assignment that does not fit: {cause}") from cause
