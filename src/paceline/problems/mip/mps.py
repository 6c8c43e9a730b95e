"""Where HiGHS would take an MPS file for another model in silence, we correct or refuse it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, pairwise
from pathlib import Path

import numpy as np

from paceline.errors import InstanceError
from paceline.problems.mip.model import Mip, VariableType
from paceline.records import Sense
from paceline.textfiles import line_at

SPACE = "\N{OPEN BOX}"  # stands for one inside a name, while HiGHS parses

# HiGHS ends a section at any of these, however it is indented.
_HEADING = (
    rb"[ \t]*+(?=[BCEMNOR][ABHINOX])"  # two letters rule out most lines, in half the time
    rb"((?:NAME|OBJSENSE?)(?=\s)"
    rb"|(?:ROWS|COLUMNS|RHS|RANGES|BOUNDS|ENDATA|MAX\S*+|MIN\S*+)(?=[ \t\r]*+(?:\n|\Z)))"
)
_FIRST_HEADING = re.compile(_HEADING, re.IGNORECASE)
_LATER_HEADING = re.compile(rb"\n" + _HEADING, re.IGNORECASE)
_SENSE = re.compile(rb"(?:\s|(?<=\n)\*.*)*+(MAX|MIN)\S*+[ \t\r]*\n", re.IGNORECASE)
_ROW = re.compile(rb"\n[ \t]*[NLGE][ \t]+(\S+)")
_FIXED_LINE = re.compile(rb"( ..) (.{8})  (.{8})  (?:(.{13})  (.{8})  )?(.*)")
_CHUNK_BYTES = 1 << 18


class MpsText:
    """A file's sections, and what we must know of them besides what HiGHS tells."""

    def __init__(self, path: Path, content: bytes) -> None:
        self._path, self.content = path, content
        self._sections: list[tuple[bytes, int, int]] = []  # each one's heading, start and end
        first = filter(None, [_FIRST_HEADING.match(content)])
        for heading, following in pairwise(chain(first, _LATER_HEADING.finditer(content), [None])):
            assert heading is not None
            end = following.start() if following else len(content)
            self._sections.append((heading[1].upper(), heading.end(), end))
            if self._sections[-1][0] == b"ENDATA":
                break
        if not self._spans(b"COLUMNS"):
            raise InstanceError(f"{path}: not an MPS file, or cut short: it has no COLUMNS section")
        if not self._spans(b"ENDATA"):
            raise InstanceError(f"{path}: does not end in ENDATA; is it cut short?")

    @property
    def may_hide_parts(self) -> bool:
        """Whether it has sections that HiGHS would misread, or never reach."""
        head = self.content[: self._spans(b"COLUMNS")[0][0]]
        return b"ENDATA" in self.content[self._sections[-1][1] :] or b"LAZYCONS" in head.upper()

    def in_free_format(self) -> "MpsText":
        """HiGHS's parser of the fixed format drops types and digits, so it must not be needed."""
        pieces, done = [], 0
        for name, start, end in self._sections:
            if name in (b"ROWS", b"COLUMNS", b"RHS", b"RANGES", b"BOUNDS"):
                lines = self.content[start:end].split(b"\n")
                freed = (_free_line(line, name not in (b"ROWS", b"COLUMNS")) for line in lines)
                pieces += [self.content[done:start], b"\n".join(freed)]
                done = end
        return MpsText(self._path, b"".join([*pieces, self.content[done:]]))

    def correct(self, mip: Mip) -> Mip:
        """The model of this file, given what HiGHS made of it."""
        sense = self._sense()
        self._refuse_false_headings()
        self._refuse_missing_values()
        self._refuse_later_objective()
        self._refuse_negative_upper_bounds(mip)
        return replace(self._with_semi_integers(mip), sense=sense)

    def _spans(self, *headings: bytes) -> list[tuple[int, int]]:
        return [(start, end) for name, start, end in self._sections if name in headings]

    def _text(self, heading: bytes) -> bytes:
        return b"".join(self.content[start:end] for start, end in self._spans(heading))

    def _fault(self, offset: int, cause: str) -> InstanceError:
        return InstanceError(f"{self._path}:{line_at(self.content, offset)}: {cause}")

    def _sense(self) -> Sense:
        """HiGHS minimises whenever it does not know a spelling."""
        maximises = self.content[:10].upper() == b"*SENSE:MAX"  # as PuLP writes it
        for start, _ in self._spans(b"OBJSENSE", b"OBJSENS"):
            if not (word := _SENSE.match(self.content, start)):
                raise self._fault(start, "expected MAX or MIN after OBJSENSE")
            maximises = word[1].upper() == b"MAX"
        return Sense.MAX if maximises else Sense.MIN

    def _refuse_false_headings(self) -> None:
        seen: list[bytes] = []
        for name, start, _ in self._sections:
            if name == b"RHS" and b"RANGES" in seen:
                raise self._fault(start, "RHS must come before RANGES; move it up")
            if b"ROWS" in seen and name == b"NAME":
                raise self._fault(start, "no column or set may be called NAME; rename it")
            if b"ROWS" in seen and name.startswith(b"M") and not seen[-1].startswith(b"OBJSENS"):
                raise self._fault(start, "the line has a name and no value")
            seen.append(name)

    def _refuse_missing_values(self) -> None:
        """HiGHS reads a missing second value as zero."""
        for offset, row in chain(self._columns_without_value(), self._sides_without_value()):
            name = row.decode(errors="replace").replace(SPACE, " ")
            raise self._fault(offset, f"the value for row '{name}' is missing")

    def _columns_without_value(self) -> Iterator[tuple[int, bytes]]:
        for offset, words in _lines_of_four(self.content, *self._spans(b"COLUMNS")[0]):
            if not words[0].startswith(b"*"):
                yield offset, words[3]

    def _sides_without_value(self) -> Iterator[tuple[int, bytes]]:
        """Pairs of a row and a value begin at the first row. A name or two may come before."""
        rows = set(_ROW.findall(self._text(b"ROWS")))
        for offset, end in self._spans(b"RHS"):
            for line in self.content[offset:end].split(b"\n"):
                words = line.split()
                if words and words[-1] in rows and not line.startswith(b"*"):
                    first = next(place for place, word in enumerate(words) if word in rows)
                    if (len(words) - first) % 2:
                        yield offset, words[-1]
                offset += len(line) + 1

    def _refuse_later_objective(self) -> None:
        """HiGHS takes the first free row as the objective, whichever row OBJNAME names."""
        before_rows = self.content[: self._spans(b"ROWS", b"COLUMNS")[0][0]]
        if named := re.search(rb"(?im)^[ \t]*OBJNAME\s+(\S+)", before_rows):
            first = re.search(rb"\n[ \t]*N[ \t]+(\S+)", self._text(b"ROWS"))
            if first and named[1] != first[1]:
                raise self._fault(named.end(), "OBJNAME must name the first N row; move it up")

    def _refuse_negative_upper_bounds(self, mip: Mip) -> None:
        if (doubtful := (mip.lower == 0) & (mip.upper < 0)).any():
            name = mip.column_names.at(int(doubtful.argmax())).replace(SPACE, " ")
            raise InstanceError(
                f"{self._path}: variable '{name}' has a negative upper bound and the lower bound "
                "0, which some solvers then drop; give it an MI bound or a negative LO bound"
            )

    def _with_semi_integers(self, mip: Mip) -> Mip:
        """CPLEX and Gurobi write them as integers with an SC bound. HiGHS keeps one of the two."""
        bounds = self._text(b"BOUNDS")
        if not (semis := _bounded(bounds, rb"S[CI]")):
            return mip
        integers = _bounded(bounds, rb"[SLU]I")
        for marked in re.findall(rb"(?s)'INTORG'(.*?)(?:'INTEND'|\Z)", self._text(b"COLUMNS")):
            integers.update(re.findall(rb"\n(?!\*)[ \t]*+(\S++)[ \t]++(?!'MARKER')", marked))
        both = semis & integers
        is_both = [name.encode() in both for name in mip.column_names]
        types = np.where(is_both, VariableType.SEMI_INTEGER.value, mip.integrality)
        return replace(mip, integrality=types)


def _bounded(bounds: bytes, kinds: bytes) -> set[bytes]:
    """The columns that have a bound of these kinds. The set's name may be left out."""
    return set(re.findall(rb"\n[ \t]*+%s(?:[ \t]+\S+)?[ \t]+(\S+)[ \t]+\S" % kinds, bounds))


def _free_line(line: bytes, in_set: bool) -> bytes:
    """A line that keeps to the fixed columns, with each name as one word. Others stay the same."""
    if not (fields := _FIXED_LINE.fullmatch(line.rstrip().ljust(49))):
        return line
    kind, first, second, value, third, rest = (field.strip() for field in fields.groups(b""))
    if in_set and second and not first:
        first = b" "  # the free format cannot leave out the name of a set of ranges
    first, second, third = (name.replace(b" ", SPACE.encode()) for name in (first, second, third))
    return b" ".join([b"", kind, first, second, value, third, rest])


def _lines_of_four(content: bytes, start: int, stop: int) -> Iterator[tuple[int, list[bytes]]]:
    """Each one's offset and words. NumPy counts the words, as a matrix has millions of lines."""
    while start < stop:
        end = content.find(b"\n", start + _CHUNK_BYTES, stop) + 1 or stop
        text = np.frombuffer(content, np.uint8, end - start, start)
        opens_word = text > ord(" ")
        opens_word[1:] &= text[:-1] <= ord(" ")
        lines = np.append(0, np.flatnonzero(text[:-1] == ord("\n")) + 1)
        counts = np.add.reduceat(opens_word.view(np.uint8), lines, dtype=np.uint8)
        offsets = np.append(lines + start, end)
        for line in np.flatnonzero(counts == 4):
            if len(words := content[offsets[line] : offsets[line + 1]].split()) == 4:
                yield int(offsets[line]), words
        start = end
