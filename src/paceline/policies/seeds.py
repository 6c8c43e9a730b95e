"""The baseline that learns nothing: the solver's defaults under different seeds."""

from collections.abc import Mapping

from paceline.policies.base import Rules, State
from paceline.policies.roster import Roster
from paceline.records import Config, Entry, Race


class Seeds:
    """With one core, this is the plain solver."""

    def __init__(self, rules: Rules) -> None:
        self.champion: Config = rules.space.default
        self._roster = Roster(rules)

    def pick(self, features: Mapping[str, float]) -> list[Entry]:
        return self._roster.entries([self.champion])

    def learn(self, race: Race) -> None:
        pass

    def state(self) -> State:
        return {}

    def restore(self, state: State) -> None:
        pass
