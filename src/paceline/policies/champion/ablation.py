"""Racing the champion against itself with one setting undone, to see which settings matter."""

import math
from collections.abc import Mapping

from paceline.policies.base import Rules, State
from paceline.policies.champion.policy import Champion
from paceline.records import Config, Entry, Race, Value

MOST_DUELS = 40  # of one setting
CLEAR_LEAD = 22  # wins, less four for each loss: about what the report needs to name a setting


class Ablation(Champion):
    """Holds duels while any of the champion's settings is in doubt, and then races as usual.

    A duel has only two runs, since a third that won would leave it undecided.
    """

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        self._records: dict[tuple[str, Value], tuple[int, int]] = {}  # duels won, and held

    def pick(self, features: Mapping[str, float]) -> list[Entry]:
        rivals = self._rivals()
        if self._rules.width == 1 or not (doubtful := list(filter(self._is_in_doubt, rivals))):
            return super().pick(features)
        return self._roster.entries([self.champion, rivals[max(doubtful, key=self._promise)]])[:2]

    def learn(self, race: Race) -> None:
        configs = [run.entry.config for run in race.runs]
        for setting, rival in self._rivals().items():
            if configs == [self.champion, rival]:
                won, held = self._records.get(setting, (0, 0))
                self._records[setting] = won + (race.winners == (0,)), held + 1
        super().learn(race)

    def _rivals(self) -> dict[tuple[str, Value], Config]:
        """The champion without each of its settings, where that changes nothing else."""
        space, rivals = self._rules.space, {}
        changes = space.changes(self.champion)
        for name, value in changes.items():
            rest = {other: kept for other, kept in changes.items() if other != name}
            rival = space.repair(rest)
            if rival is not None and space.changes(rival) == rest and self._roster.allows(rival):
                rivals[name, value] = rival
        return rivals

    def _is_in_doubt(self, setting: tuple[str, Value]) -> bool:
        won, held = self._records.get(setting, (0, 0))
        return held < MOST_DUELS and won - 4 * (held - won) < CLEAR_LEAD

    def _promise(self, setting: tuple[str, Value]) -> float:
        """Its share of wins, with the benefit of the doubt, so that one loss is not the end."""
        won, held = self._records.get(setting, (0, 0))
        return (won + 1) / (held + 2) + 0.5 / math.sqrt(held + 1)

    def state(self) -> State:
        held = [[*s, *self._records[s]] for s in self.champion.items() if s in self._records]
        return super().state() | {"duels": held}

    def restore(self, state: State) -> None:
        super().restore(state)
        self._records = {(name, v): (won, held) for name, v, won, held in state.get("duels", ())}
