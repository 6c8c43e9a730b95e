"""MPS and LP files. HiGHS parses them; we refuse whatever it would drop or misread."""

import codecs
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import NamedTemporaryFile

from paceline.errors import InstanceError
from paceline.problems.mip.model import Mip, unsupported
from paceline.problems.mip.mps_lines import refuse_missing_values
from paceline.problems.mip.names import Names
from paceline.problems.mip.native import from_highs
from paceline.textfiles import format_suffix, open_bytes

MAX_BYTES = 1 << 31
_CHUNK_BYTES = 1 << 20

_UNSUPPORTED_SECTIONS = {
    "SOS constraints": rb"SOS|SETS|.*'SOSORG'",
    "indicator constraints": rb"INDICATORS",
    "quadratic constraints": rb"(QCMATRIX|QSECTION|CSECTION)[ \t].*",
    "a quadratic objective": rb"QUADOBJ|QMATRIX",
    "lazy constraints": rb"LAZYCONS|DELAYEDROWS|LAZY CONSTRAINTS",
    "user cuts": rb"USERCUTS|MODELCUTS|USER CUTS",
    "general constraints": rb"GENCONS|GENERAL CONSTRAINTS?|GENERAL CONSTRS?",
    "piecewise-linear parts": rb"PWL|PWLOBJ|PWLNAM|PWLCON",
    "several objectives": rb"(MIN|MAX)\w* MULTI-OBJECTIVES|N([ \t]+\S+)([ \t]+[-+.\dE]+){4}",
}
# HiGHS reads on after these warnings, with a model that is not the one in the file.
_LOSSY_WARNING = re.compile(r'(".*: ignored|is ignored)$|same name|Spurious data', re.MULTILINE)
_MPS_COLUMNS = re.compile(rb"^[ \t]*COLUMNS\s*$", re.MULTILINE | re.IGNORECASE)
_MPS_SENSE = re.compile(rb"^(OBJSENSE)[ \t]+(MAX|MIN)\w*", re.MULTILINE | re.IGNORECASE)
# Gurobi writes names such as x[1,2], where HiGHS sees the start of a quadratic term.
_LP_SUBSCRIPT = re.compile(rb"\[(?<=[^\s+\-:]\[)([^\s\[\]+\-*^:<>=/\\]*)\]")
_OPEN, _CLOSE = "\N{LEFT WHITE SQUARE BRACKET}", "\N{RIGHT WHITE SQUARE BRACKET}"


def read_model(path: Path) -> Mip:
    original = _load(path)
    content = original.removeprefix(codecs.BOM_UTF8)
    if not content or content.isspace():
        raise InstanceError(f"{path}: the file is empty")
    if content.find(b"\0", 0, 1024) >= 0:
        raise InstanceError(f"{path}: not UTF-8 text; save the file as UTF-8")
    if b"\n" not in content:
        content = content.replace(b"\r", b"\n")
    is_mps = format_suffix(path) == ".mps"
    content = _prepare_mps(path, content) if is_mps else _hide_subscripts(content)
    with _on_disk(path, content, changed=content is not original) as source:
        try:
            mip = _parse(source)
        except UnicodeDecodeError as cause:
            raise InstanceError(f"{path}: not UTF-8 text; save the file as UTF-8") from cause
        except InstanceError as cause:
            _refuse_sections(path, content)
            raise InstanceError(_describe(str(cause), path)) from cause
    if is_mps:
        _refuse_negative_upper_bounds(path, mip)
        has_spaces = " " in mip.row_names.packed or " " in mip.column_names.packed
        if not has_spaces and (columns := _MPS_COLUMNS.search(content)):
            refuse_missing_values(path, content, columns.start())
        return mip
    return replace(mip, column_names=_reveal(mip.column_names), row_names=_reveal(mip.row_names))


def _load(path: Path) -> bytes:
    chunks: list[bytes] = []
    too_large = InstanceError(f"{path}: larger than the limit of {MAX_BYTES >> 20} MiB, unpacked")
    with open_bytes(path, InstanceError) as file:
        if path.stat().st_size > MAX_BYTES:
            raise too_large
        while chunk := file.read(_CHUNK_BYTES):
            chunks.append(chunk)
            if len(chunks) * _CHUNK_BYTES > MAX_BYTES:
                raise too_large
    return b"".join(chunks)


def _prepare_mps(path: Path, content: bytes) -> bytes:
    """Look at what stands around the matrix, where HiGHS is lenient and scanning is cheap."""
    if not (columns := _MPS_COLUMNS.search(content)):
        raise InstanceError(f"{path}: not an MPS file, or cut short: it has no COLUMNS section")
    head = content[: columns.start()]
    end = content.find(b"\nENDATA", columns.start())
    if end < 0 and b"ENDATA" not in content[-_CHUNK_BYTES:].upper():
        raise InstanceError(f"{path}: does not end in ENDATA; is it cut short?")
    capitals = head.upper()
    if b"LAZYCONS" in capitals or (end >= 0 and content[end:].count(b"ENDATA") > 1):
        _refuse_sections(path, content)
    if b"\nOBJNAME" in capitals:
        _refuse_later_objective(path, head)
    if b"OBJSENSE" in capitals and _MPS_SENSE.search(head):  # HiGHS would minimise for MAXIMIZE
        return _MPS_SENSE.sub(rb"\1\n \2", head) + content[columns.start() :]
    if capitals.startswith(b"*SENSE:MAX") and b"OBJSENSE" not in capitals:  # as PuLP writes it
        return b"OBJSENSE\n MAX\n" + content
    return content


def _refuse_later_objective(path: Path, head: bytes) -> None:
    """HiGHS takes the first free row as the objective, whichever row OBJNAME names."""
    named = re.search(rb"(?im)^OBJNAME\s+(\S+)", head)
    first = re.search(rb"(?m)^[ \t]*N[ \t]+(\S+)", head)
    if named and first and named[1] != first[1]:
        raise InstanceError(f"{path}: OBJNAME must name the first N row; move that row up")


def _refuse_negative_upper_bounds(path: Path, mip: Mip) -> None:
    if (doubtful := (mip.lower == 0) & (mip.upper < 0)).any():
        name = mip.column_names.at(int(doubtful.argmax()))
        raise InstanceError(
            f"{path}: variable '{name}' has a negative upper bound and the lower bound 0, "
            "which some solvers then drop; give it an MI bound or a negative LO bound"
        )


def _refuse_sections(path: Path, content: bytes) -> None:
    lines = b"\n" + content
    for part, heading in _UNSUPPORTED_SECTIONS.items():
        if found := re.search(rb"(?i)\n[ \t]*(%s)[ \t\r]*\n" % heading, lines):
            line = lines.count(b"\n", 0, found.start() + 1)
            raise InstanceError(f"{path}:{line}: {unsupported(part)}")


def _hide_subscripts(content: bytes) -> bytes:
    if b"[" not in content:
        return content
    return _LP_SUBSCRIPT.sub(rf"{_OPEN}\1{_CLOSE}".encode(), content)


def _reveal(names: Names) -> Names:
    return replace(names, packed=names.packed.replace(_OPEN, "[").replace(_CLOSE, "]"))


@contextmanager
def _on_disk(path: Path, content: bytes, changed: bool) -> Iterator[Path]:
    """A plain file with this content, named so that HiGHS knows its format."""
    if path.suffix == format_suffix(path) and not changed and str(path).isprintable():
        yield path
        return
    with NamedTemporaryFile(prefix="paceline-", suffix=format_suffix(path)) as copy:
        copy.write(content)
        copy.flush()
        yield Path(copy.name)


def _parse(source: Path) -> Mip:
    import highspy

    highs = highspy.Highs()
    messages: list[str] = []
    highs.setOptionValue("log_to_console", False)
    highs.cbLogging += lambda event: messages.append(event.message)
    # Which coefficients are too small or too large is for each solver to say.
    highs.setOptionValue("small_matrix_value", 1e-12)
    highs.setOptionValue("large_matrix_value", highspy.kHighsInf)
    failed = highs.readModel(str(source)).name == "kError"
    highs.cbLogging.clear()
    for level, _, text in (message.partition(":") for message in messages):
        if level == "ERROR":
            raise InstanceError(text.strip())
        if level == "WARNING" and _LOSSY_WARNING.search(text):
            cause = text.strip().replace(": ignored", "").replace("is ignored", "is not allowed")
            raise InstanceError(cause)
    if failed:
        raise InstanceError("HiGHS cannot read it")
    if highs.getNumCol() == 0:
        raise InstanceError("the file defines no variables")
    return from_highs(highs)


def _describe(message: str, path: Path) -> str:
    """One line from HiGHS's message, which for an LP file has a place, an excerpt and a hint."""
    place = re.search(r"--> .*(:\d+):\d+$", message, re.MULTILINE)
    hint = re.search(r"= help: (.*)", message)
    cause = message.partition("\n")[0][:300]
    return f"{path}{place[1] if place else ''}: {cause}{f'; {hint[1]}' if hint else ''}"
