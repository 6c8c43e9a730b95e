"""`paceline generate`"""

from pathlib import Path

from paceline.problems import families


def generate(
    kind: str,
    *,
    out: Path,
    count: int = 10,
    seed: int = 0,
    order: str = "random",
    spread: float = families.SPREAD,
    **sizes: int,
) -> None:
    """Generate instances, whose file names sort in the order of the stream.

    Parameters
    ----------
    kind
        The family, such as regions, arbitrary or set-cover. A wrong name lists them all.
    out
        The folder to write to. Files of the same names are replaced.
    count
        How many instances.
    seed
        The same seed gives the same files.
    order
        random, or a size to sort by, such as goods or bids.
    spread
        The standard deviation of each size, as a share of its mean. 0 gives exact sizes.
    sizes
        The mean of a size, such as --goods 100 --bids 500. A wrong name lists the family's own.
    """
    paths = families.generate(kind, count, out, seed=seed, sizes=sizes, spread=spread, order=order)
    print(f"Wrote {len(paths)} {kind} instance{'s' * (len(paths) > 1)} to {out}")
