"""From a user's file or model to a Mip."""

from pathlib import Path

from paceline.errors import InstanceError
from paceline.problems.mip.cats import read_auction
from paceline.problems.mip.model import Mip
from paceline.problems.mip.native import from_highs
from paceline.textfiles import format_suffix


class MipReader:
    """Reads MPS, LP and CATS files, plain or compressed."""

    suffixes = (".mps", ".lp", ".cats", ".txt")

    def warm(self) -> None:
        import highspy  # noqa: F401

    def read(self, path: Path) -> Mip:
        import highspy

        if format_suffix(path) not in (".mps", ".lp"):
            return read_auction(path)
        highs = highspy.Highs()
        highs.silent()
        if highs.readModel(str(path)) == highspy.HighsStatus.kError:
            raise InstanceError(f"{path}: cannot be read")
        return from_highs(highs)

    def convert(self, model: object) -> Mip:
        if isinstance(model, Mip):
            return model
        raise InstanceError(f"cannot take a {type(model).__name__} as a model")
