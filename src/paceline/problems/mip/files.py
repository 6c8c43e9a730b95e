"""MPS and LP files. HiGHS parses them; we correct or refuse what it would drop or misread."""

import codecs
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from paceline.errors import InstanceError
from paceline.problems.files import read_bytes
from paceline.problems.mip import lp
from paceline.problems.mip.model import Mip, unsupported
from paceline.problems.mip.mps import SPACE, MpsText
from paceline.problems.mip.names import Names
from paceline.problems.mip.native import from_highs
from paceline.scratch import scratch_file
from paceline.textfiles import format_suffix, line_at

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
_NEITHER_FORMAT = "names no known row, or has a name with spaces outside the fixed columns"
_STAND_INS = {lp.OPEN: "[", lp.CLOSE: "]", SPACE: " "}


class _SpacedNamesError(InstanceError):
    """HiGHS has met what may be a name with spaces, and is about to assume the fixed format."""


def read_model(path: Path) -> Mip:
    original = read_bytes(path)
    content = original.removeprefix(codecs.BOM_UTF8)
    if not content or content.isspace():
        raise InstanceError(f"{path}: the file is empty")
    if content.find(b"\0", 0, 1024) >= 0:
        raise InstanceError(f"{path}: not UTF-8 text; save the file as UTF-8")
    if b"\n" not in content:
        content = content.replace(b"\r", b"\n")
    read = _read_mps if format_suffix(path) == ".mps" else _read_lp
    mip = read(path, content, original)
    return replace(mip, column_names=_reveal(mip.column_names), row_names=_reveal(mip.row_names))


def _read_lp(path: Path, content: bytes, original: bytes) -> Mip:
    content = lp.hide_subscripts(content)
    mip = _parse(path, content, original)
    lp.refuse_keyword_names(path, mip, content)
    return lp.with_binaries_bounded(mip, content)


def _read_mps(path: Path, content: bytes, original: bytes) -> Mip:
    text = MpsText(path, content)
    if text.may_hide_parts:
        _refuse_sections(path, content)
    try:
        mip = _parse(path, content, original)
    except _SpacedNamesError:
        text = text.in_free_format()
        mip = _parse(path, text.content, original)
    return text.correct(mip)


def _refuse_sections(path: Path, content: bytes) -> None:
    lines = b"\n" + content
    for part, heading in _UNSUPPORTED_SECTIONS.items():
        if found := re.search(rb"(?i)\n[ \t]*(%s)[ \t\r]*\n" % heading, lines):
            line = line_at(content, found.start())
            raise InstanceError(f"{path}:{line}: {unsupported(part)}")


def _reveal(names: Names) -> Names:
    return replace(names, packed=_as_written(names.packed))


def _as_written(text: str) -> str:
    for stand_in, written in _STAND_INS.items():
        text = text.replace(stand_in, written)
    return text


def _parse(path: Path, content: bytes, original: bytes) -> Mip:
    """HiGHS takes only a plain file whose suffix, in lower case, names its format."""
    try:
        if path.suffix == format_suffix(path) and content is original and str(path).isprintable():
            return _parse_file(path)
        with scratch_file(format_suffix(path)) as copy:
            copy.write_bytes(content)
            return _parse_file(copy)
    except UnicodeDecodeError as cause:
        raise InstanceError(f"{path}: not UTF-8 text; save the file as UTF-8") from cause
    except InstanceError as cause:
        _refuse_sections(path, content)
        raise type(cause)(_describe(_as_written(str(cause)), path)) from cause


def _parse_file(source: Path) -> Mip:
    import highspy

    highs = highspy.Highs()
    messages: list[str] = []

    def hear(event: Any) -> None:
        if "switching to fixed format" in event.message:
            raise _SpacedNamesError(f"{_quoted_line(messages[-1])} {_NEITHER_FORMAT}")
        messages.append(event.message)

    highs.setOptionValue("log_to_console", False)
    highs.cbLogging += hear
    # Which coefficients are too small or too large is for each solver to say.
    highs.setOptionValue("small_matrix_value", 1e-12)
    highs.setOptionValue("large_matrix_value", highspy.kHighsInf)
    try:
        failed = highs.readModel(str(source)).name == "kError"
    finally:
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
    highs.ensureRowwise()
    return from_highs(highs)


def _quoted_line(warning: str) -> str:
    line = re.search(r'Line (".*?") of', warning)
    return f"the line {line[1]}" if line else "a line"


def _describe(message: str, path: Path) -> str:
    """One line from HiGHS's message, which for an LP file has a place, an excerpt and a hint."""
    place = re.search(r"--> .*(:\d+):\d+$", message, re.MULTILINE)
    hint = re.search(r"= help: (.*)", message)
    cause = message.partition("\n")[0][:300]
    return f"{path}{place[1] if place else ''}: {cause}{f'; {hint[1]}' if hint else ''}"
