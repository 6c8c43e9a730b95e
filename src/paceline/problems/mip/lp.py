"""Where HiGHS reads an LP file otherwise than the solvers that write them."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from paceline.errors import InstanceError
from paceline.problems.mip.model import Mip
from paceline.textfiles import line_at

OPEN, CLOSE = "\N{LEFT WHITE SQUARE BRACKET}", "\N{RIGHT WHITE SQUARE BRACKET}"

_SUBSCRIPT = re.compile(rb"\[(?<=[^\s+\-:]\[)([^\s\[\]+\-*^:<>=/\\]*)\]")
_BINARIES = re.compile(
    rb"\n[ \t]*+bin(?:ary|aries)?(?=[\s\\])(?!\s*:)(.*?)"
    rb"(?=\n[ \t]*+(?:gen|generals?|integers?|semis?|semi-continuous|bounds?|sos|end"
    rb"|st|s\.t\.|subject|such)(?![^\s\\]))",
    re.IGNORECASE | re.DOTALL,
)
# A name that starts a line is a keyword to HiGHS. After these, the rest often still parses.
_ROWS = r"st\.?|s\.t\."
_KEYWORDS = rf"{_ROWS}|bounds?|gen|generals?|integers?|bin|binary|binaries|semis?"
_KEYWORD_NAME = re.compile(rf"\0({_KEYWORDS})(?=\0)")
_HEADING = re.compile(
    rf"\n[ \t]*+((?P<rows>{_ROWS}|subject\s+to|such\s+that)|{_KEYWORDS})"
    r"(?![^\s\\<>=+-])(?!\s*:|-continuous)".encode(),
    re.IGNORECASE,
)


def hide_subscripts(content: bytes) -> bytes:
    """Gurobi writes names such as x[1,2], where HiGHS sees the start of a quadratic term."""
    if b"[" not in content:
        return content
    return _SUBSCRIPT.sub(rf"{OPEN}\1{CLOSE}".encode(), content)


def refuse_keyword_names(path: Path, mip: Mip, content: bytes) -> None:
    """HiGHS reads the bound `st <= 4` as the heading `st` and an empty row."""
    has_keyword_name = _KEYWORD_NAME.search(f"\0{mip.column_names.packed.lower()}\0")
    if not has_keyword_name and np.diff(mip.row_start).all():
        return
    names, rows_have_begun = set(mip.column_names) if has_keyword_name else set(), False
    for heading in _HEADING.finditer(content):
        word = heading[1].decode()
        is_variable = rows_have_begun if heading["rows"] else word in names
        if is_variable and len(word.split()) == 1:
            line = line_at(content, heading.end())
            raise InstanceError(
                f"{path}:{line}: '{word}' starts a line, so it is read as a section's heading; "
                "give the variable another name"
            )
        rows_have_begun |= bool(heading["rows"])


def with_binaries_bounded(mip: Mip, content: bytes) -> Mip:
    """HiGHS lets a wider bound, such as `x free`, turn a binary into a general integer."""
    if not (mip.is_integer & ((mip.lower < 0) | (mip.upper > 1))).any():
        return mip
    if not (listed := b"\n".join(_BINARIES.findall(content))):
        return mip
    binaries = set(re.sub(rb"\\.*", b"", listed).decode(errors="replace").split())
    is_binary = np.fromiter(map(binaries.__contains__, mip.column_names), bool, mip.columns)
    return replace(
        mip,
        lower=np.where(is_binary, np.maximum(mip.lower, 0), mip.lower),
        upper=np.where(is_binary, np.minimum(mip.upper, 1), mip.upper),
    )
