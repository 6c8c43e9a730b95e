"""Writing a generated model in the LP format."""

from collections.abc import Iterable, Mapping
from typing import Literal

Terms = Mapping[str, float]
_WORDS_PER_LINE = 8  # some readers of the format limit a line's length


class LpText:
    """A model that is collected piece by piece. Its variables are not negative."""

    def __init__(self, sense: Literal["Minimize", "Maximize"] = "Minimize") -> None:
        self._sense = sense
        self._costs: dict[str, float] = {}
        self._binaries: list[str] = []
        self._rows: list[str] = []

    def continuous(self, name: str, cost: float = 0) -> str:
        self._costs[name] = cost
        return name

    def binary(self, name: str, cost: float = 0) -> str:
        self._binaries.append(name)
        return self.continuous(name, cost)

    def require(self, terms: Terms, relation: Literal["<=", ">=", "="], side: float) -> None:
        self._rows.append(f" r{len(self._rows)}: {_sum(terms)} {relation} {side:.10g}")

    def text(self) -> str:
        objective = [self._sense, f" cost: {_sum(self._costs)}"]
        binaries = ["Binaries", f" {_wrap(self._binaries)}"]
        return "\n".join([*objective, "Subject To", *self._rows, *binaries, "End", ""])


def _sum(terms: Terms) -> str:
    return _wrap(f"{coefficient:+.10g} {name}" for name, coefficient in terms.items())


def _wrap(words: Iterable[str]) -> str:
    words = list(words)
    starts = range(0, len(words), _WORDS_PER_LINE)
    return "\n  ".join(" ".join(words[start : start + _WORDS_PER_LINE]) for start in starts)
