"""Numbers as the report words them."""

from datetime import UTC, datetime


def time_unit(seconds: float) -> tuple[float, str]:
    """The size in seconds and the name of the unit that suits such a time."""
    units = [(2 * 86400, 86400, "days"), (7200, 3600, "h"), (600, 60, "min"), (0.9995, 1, "s")]
    return next(((s, u) for least, s, u in units if abs(seconds) >= least), (1e-3, "ms"))


def duration(seconds: float) -> str:
    size, unit = time_unit(seconds)
    return f"{seconds / size:.3g} {unit}".replace("-", "\N{MINUS SIGN}")


def times(ratio: float) -> str:
    return f"{ratio:,.{2 if ratio < 10 else 0}f}\N{MULTIPLICATION SIGN}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def date(unix_time: float) -> str:
    return f"{datetime.fromtimestamp(unix_time, UTC):%Y-%m-%d %H:%M} UTC"


def odds(chance: float) -> str:
    """Rounded towards doubt."""
    against = next((n for n in (10**6, 10**4, 1000, 100) if chance * n <= 1), None)
    return f"1 in {against or int(1 / chance):,}"
