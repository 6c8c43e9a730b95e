"""Where HiGHS reads an LP file otherwise than the solvers that write them."""

import re
from dataclasses import replace

import numpy as np

from paceline.problems.mip.model import Mip

OPEN, CLOSE = "\N{LEFT WHITE SQUARE BRACKET}", "\N{RIGHT WHITE SQUARE BRACKET}"

_SUBSCRIPT = re.compile(rb"\[(?<=[^\s+\-:]\[)([^\s\[\]+\-*^:<>=/\\]*)\]")
_BINARIES = re.compile(
    rb"\n[ \t]*+bin(?:ary|aries)?(?=[\s\\])(?!\s*:)(.*?)"
    rb"(?=\n[ \t]*+(?:gen|generals?|integers?|semis?|semi-continuous|bounds?|sos|end"
    rb"|st|s\.t\.|subject|such)(?![^\s\\]))",
    re.IGNORECASE | re.DOTALL,
)


def hide_subscripts(content: bytes) -> bytes:
    """Gurobi writes names such as x[1,2], where HiGHS sees the start of a quadratic term."""
    if b"[" not in content:
        return content
    return _SUBSCRIPT.sub(rf"{OPEN}\1{CLOSE}".encode(), content)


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
