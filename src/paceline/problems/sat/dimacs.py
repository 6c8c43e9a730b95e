"""The DIMACS CNF format.

A sound file is parsed in a few passes of C over its bytes. Only a faulty one is searched for
the line to name.
"""

import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from paceline.errors import InstanceError
from paceline.problems.files import read_bytes
from paceline.problems.sat.cnf import Cnf
from paceline.textfiles import line_at

MAX_VARIABLES = 100_000_000

_PREAMBLE = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s++|c.*+)*+", re.IGNORECASE)
_HEADER = re.compile(rb"p[ \t]+cnf[ \t]+(\d{1,18})[ \t]+(\d{1,18})[ \t]*$", re.I | re.M)
_COMMENT = re.compile(rb"\n[ \t]*[cC].*")
_NOT_A_NUMBER = re.compile(rb"(?<!\S)(?!(?:-[1-9]|\d)\d*+(?!\S))\S{1,20}")


class _FormatError(Exception):
    """What is wrong, and where in the text."""

    def __init__(self, text: bytes, position: int, cause: str) -> None:
        super().__init__(f"{line_at(text, position)}: {cause}")


class CnfReader:
    """Reads DIMACS files, and takes a `Cnf` or a list of clauses from memory."""

    suffixes = (".cnf", ".dimacs")

    def warm(self) -> None:
        """NumPy is all that it needs."""

    def read(self, path: Path) -> Cnf:
        text = read_bytes(path)
        if b"\r" in text:
            text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        try:
            return _parse(text)
        except _FormatError as cause:
            raise InstanceError(f"{path}:{cause}") from None

    def convert(self, model: object) -> Cnf:
        if isinstance(model, Cnf):
            return model
        clauses = getattr(model, "clauses", model)  # as in PySAT's CNF
        if getattr(model, "atmosts", None) or not _is_clause_list(clauses):
            raise InstanceError(
                f"cannot take this {type(model).__name__} as a formula: give a DIMACS file, or a "
                f"list of clauses such as [[1, -2], [2]] over the variables 1 to {MAX_VARIABLES}"
            )
        return Cnf.from_clauses(clauses)  # type: ignore[arg-type]


def as_dimacs(cnf: Cnf) -> str:
    numbers = np.insert(cnf.literals, cnf.clause_start[1:], 0).tolist()
    body = "".join(f"{number} " if number else "0\n" for number in numbers)
    return f"p cnf {cnf.variables} {cnf.clauses}\n{body}"


def _is_clause_list(clauses: object) -> bool:
    return isinstance(clauses, list | tuple) and all(
        isinstance(clause, list | tuple)
        and all(
            isinstance(n, int | np.integer) and 0 < abs(int(n)) <= MAX_VARIABLES for n in clause
        )
        for clause in clauses
    )


def _parse(text: bytes) -> Cnf:
    variables, clauses, body = _split(text)
    numbers = _numbers(body)
    if max(numbers.max(initial=0), -int(numbers.min(initial=0))) > variables:
        first = np.argmax((numbers > variables) | (numbers < -variables))
        cause = f"a literal is beyond the header's {variables} variables; correct the header"
        raise _FormatError(body, _position(body, int(first)), cause)
    ends = np.flatnonzero(numbers == 0)
    if len(ends) > clauses:
        cause = f"more clauses than the header's {clauses}; correct the header"
        raise _FormatError(body, _position(body, int(ends[clauses])), cause)
    if len(ends) < clauses or numbers[-1:].any():
        found = "inside a clause, without its 0" if numbers[-1:].any() else "too soon"
        cause = f"ends {found}, after {len(ends)} of {clauses} clauses; is the file cut short?"
        raise _FormatError(body, len(body.rstrip()), cause)
    literals = numbers.astype(np.int32)
    return Cnf(variables, literals[literals != 0], np.append(0, ends - np.arange(clauses)))


def _split(text: bytes) -> tuple[int, int, bytes]:
    """The header's counts, and the text with all but its clauses blanked, line for line."""
    preamble = _PREAMBLE.match(text)
    start = preamble.end() if preamble else 0
    header = _HEADER.match(text, start)
    if not header:
        raise _FormatError(text, start, "not DIMACS CNF: expected 'p cnf VARIABLES CLAUSES'")
    variables, clauses = map(int, header.groups())
    if variables > MAX_VARIABLES:
        raise _FormatError(text, start, f"more than the limit of {MAX_VARIABLES} variables")
    body = text[header.end() :]
    if b"c" in body or b"C" in body:
        body = _COMMENT.sub(b"\n", body)
    before, percent, after = body.partition(b"%")
    if percent and after.split(maxsplit=1) in ([], [b"0"]):  # how SATLIB ends its files
        body = before
    return variables, clauses, b"\n" * text.count(b"\n", 0, start) + body


def _numbers(body: bytes) -> NDArray[np.int64]:
    # NumPy's parser is lax: it reads "- 1" and "2-1" as numbers, and blank text as 0.
    suspect = body.translate(None, b"0123456789- \t\n") or _has_stray_minus(body)
    if suspect and (word := _NOT_A_NUMBER.search(body)):
        cause = f"expected a literal, found {word[0].decode(errors='replace')!r}"
        raise _FormatError(body, word.start(), cause)
    if not body or body.isspace():
        return np.empty(0, np.int64)
    return np.fromstring(body, np.int64, sep=" ")


def _has_stray_minus(body: bytes) -> bool:
    codes = np.frombuffer(body, np.uint8)
    misplaced = (codes[:-2] > ord(" ")) | (codes[2:] < ord("1"))
    return body.endswith(b"-") or bool(np.any(misplaced & (codes[1:-1] == ord("-"))))


def _position(body: bytes, number: int) -> int:
    """Where in the text the `number`-th word is."""
    blank = np.frombuffer(body, np.uint8) <= ord(" ")
    return int(np.flatnonzero(blank[:-1] & ~blank[1:])[number]) + 1
