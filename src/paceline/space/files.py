"""Loading a space from whatever a user has."""

import os
import re
from pathlib import Path

from paceline.errors import UsageError
from paceline.space.lines import read_lines
from paceline.space.pcs import read_pcs
from paceline.space.space import Space
from paceline.textfiles import format_suffix


def load_space(source: object, forbidden: str | os.PathLike[str] | None = None) -> Space:
    """Take a Space, a ConfigSpace object, or a PCS, irace, ConfigSpace JSON or YAML file.

    `forbidden` is the separate file of forbidden combinations that older irace set-ups keep.
    """
    if forbidden:
        if not isinstance(source, str | os.PathLike):
            raise UsageError("a file of forbidden combinations goes only with an irace file")
        from paceline.space.irace import read_irace

        return read_irace(Path(source), Path(forbidden))
    if isinstance(source, Space):
        return source
    if not isinstance(source, str | os.PathLike):
        from paceline.space.configspace import convert

        return convert(source)
    path = Path(source)
    if format_suffix(path) in (".json", ".yaml", ".yml"):
        from paceline.space.configspace import read_configspace

        return read_configspace(path)
    if not (lines := read_lines(path)):
        raise UsageError(f"{path}: declares no parameter")
    # Only in irace's files does a quoted switch follow the name.
    if re.match(r"""[^\s"'{\[]+\s*["']""", lines[0][1]):
        from paceline.space.irace import read_irace

        return read_irace(path)
    return read_pcs(lines)
