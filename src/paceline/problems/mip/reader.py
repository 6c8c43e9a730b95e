"""From a user's file or model to a Mip."""

from importlib import import_module
from pathlib import Path

from paceline.errors import InstanceError
from paceline.problems.mip.cats import read_auction
from paceline.problems.mip.files import read_model
from paceline.problems.mip.model import Mip
from paceline.problems.mip.native import CONVERTERS
from paceline.textfiles import format_suffix


class MipReader:
    """Reads MPS, LP and CATS files, plain or compressed, and takes the solvers' own models."""

    suffixes = (".mps", ".lp", ".cats", ".txt")

    def warm(self) -> None:
        import_module("highspy")

    def read(self, path: Path) -> Mip:
        return read_model(path) if format_suffix(path) in (".mps", ".lp") else read_auction(path)

    def convert(self, model: object) -> Mip:
        if isinstance(model, Mip):
            return model
        # By name, since importing a library that the caller has not can clash with one it has.
        for kind in type(model).__mro__:
            if convert := CONVERTERS.get((kind.__module__.partition(".")[0], kind.__name__)):
                return convert(model)
        kinds = ", ".join(".".join(key) for key in CONVERTERS)
        raise InstanceError(
            f"cannot take a {type(model).__name__} as a MIP; give a path, or one of {kinds}"
        )
