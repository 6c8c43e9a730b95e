"""What every policy offers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from paceline.errors import UsageError
from paceline.records import Aim, Config, Entry, Race
from paceline.space import Space

State = dict[str, Any]
"""Plain JSON data."""


@dataclass(frozen=True, slots=True)
class Rules:
    """The conditions under which a policy races."""

    space: Space
    cores: int  # the thread budget of one race
    threads: int = 1  # for each run
    aim: Aim = Aim.RUNTIME
    parallel: bool = False  # whether the policy may instead give one run all the cores
    seed: int = 0
    relief: bool = True  # whether a run may be replaced in mid-race
    # For an instance's features, the configs that are as natural a first choice as the defaults.
    rivals: Callable[[Mapping[str, float]], Sequence[Config]] = lambda _: ()

    def __post_init__(self) -> None:
        if not 1 <= self.threads <= self.cores:
            raise UsageError(
                f"cores ({self.cores}) must be at least the threads of one run ({self.threads}), "
                "which must be at least 1"
            )
        if not 0 <= self.seed < 1 << 30:
            raise UsageError(f"the seed must be from 0 to 2**30 - 1, not {self.seed}")

    @property
    def width(self) -> int:
        """How many runs fit side by side."""
        return max(1, self.cores // self.threads)


class Policy(Protocol):
    """Pure, seeded logic: it knows no clock, file, process or particular solver."""

    @property
    def champion(self) -> Config:
        """The config with the best proven record."""

    def pick(self, features: Mapping[str, float]) -> list[Entry]:
        """Valid entries that fit the cores, the most trusted first. None of them is barred."""

    def learn(self, race: Race) -> None:
        """Take in a race.

        Races may arrive in any order, and may hold runs that this policy did not pick. A config
        whose run is VOID is barred from then on, unless it is the defaults.
        """

    def state(self) -> State:
        """All that has been learned. Its size does not grow with the number of races."""

    def restore(self, state: State) -> None:
        """Go on from `state`, keeping what still applies if the space or cores have changed."""


PolicyFactory = Callable[[Rules], Policy]
