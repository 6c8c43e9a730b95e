"""Who is champion, and who races beside it."""

from collections.abc import Iterable, Mapping
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from paceline.policies.advice import Advice, Lesson
from paceline.policies.base import Rules, State
from paceline.policies.champion.challengers import Scout, choose_team
from paceline.policies.champion.levels import Levels
from paceline.policies.champion.memory import MOST_RUNS, WINDOW, Known, Memory, Window
from paceline.policies.champion.model import Forecast, Model, Prior
from paceline.policies.roster import Roster
from paceline.records import Config, Entry, Race

PROMOTION_DOUBT = 0.7  # standard deviations by which a new champion must be ahead
PROOF_DOUBT = 1.7  # the same, before a champion is named in place of the defaults
DEFAULTS_EVERY = 40  # races
PARALLEL_TRIAL_EVERY = 8  # races
RACE_EVERY = 4  # races, while the solver's own parallel mode is the faster
VETERANS = 16
PROPOSALS = 16
MOST_FORMER_CHAMPIONS = 8


@cache
def _threads() -> ThreadpoolController:
    return ThreadpoolController()


class Champion:
    """A config that has won races, and that the model rates best, always runs.

    The other cores go to the challengers that the model expects to shorten the race most.
    """

    def __init__(self, rules: Rules) -> None:
        self._rules, self._roster = rules, Roster(rules)
        self._levels = Levels(rules.space)
        self._memory = Memory(self._levels, rules.aim)
        self._prior, self._scout = Prior(self._levels), Scout(self._levels)
        self._defaults = self._memory.know(rules.space.default)
        self._leaders = [self._defaults]  # the present one first, then former ones
        self._named = self._defaults
        self._advice = Advice()
        self._last_defaults = self._last_parallel = 0  # the races in which they last ran

    @property
    def champion(self) -> Config:
        return dict(self._named.config)

    def pick(self, features: Mapping[str, float]) -> list[Entry]:
        rules, count = self._rules, self._memory.count
        # BLAS threads would spin on after the call, on the cores that the runs need.
        with _threads().limit(limits=1):
            model, veterans = self._study(features)
            team, saving = self._team(model, veterans, rules.width - 1)
        leader = self._leaders[0].config
        if self._prefers_parallel(model, saving):
            self._last_parallel = count
            return [Entry(leader, rules.seed, rules.cores)]
        if self._defaults.config in (leader, *team):
            self._last_defaults = count
        elif team and count - self._last_defaults >= DEFAULTS_EVERY:
            team[-1], self._last_defaults = self._defaults.config, count
        if rules.width == 1 and self._advice.safe and not self._memory.runs["won"].any():
            leader = self._allowed([self._memory.know(self._advice.safe), self._defaults])[0].config
        return self._roster.entries([leader, *team])

    def challengers(self, features: Mapping[str, float], count: int) -> list[Entry]:
        with _threads().limit(limits=1):
            team, _ = self._team(*self._study(features), count)
        return self._roster.entries(team)[: len(team)]

    def learn(self, race: Race) -> None:
        self._roster.bar_void_runs(race)
        self._memory.add(race, self._rules.threads)
        self._leaders = self._allowed([*self._leaders, self._defaults])
        self._named = self._allowed([self._named, self._defaults])[0]

    def _study(self, features: Mapping[str, float]) -> tuple[Model, list[Known]]:
        """Fit the model and crown a leader. Returns the other proven configs, the best first."""
        window = self._memory.window(features, WINDOW)
        model = Model(self._prior, self._memory, window)
        if 0 < len(window.places) <= WINDOW // 2:
            model.refit()
        veterans = self._allowed([*self._leaders, self._defaults, *self._winners(window)])
        forecast = _forecast(model, veterans)
        proven = {known.key for known in (*self._leaders, self._defaults)}
        doubts = [0.0 if known.key in proven else PROMOTION_DOUBT for known in veterans]
        best = int(np.argmin(forecast.mean + np.array(doubts) * forecast.spread))
        self._leaders = self._allowed([veterans[best], *self._leaders])[:MOST_FORMER_CHAMPIONS]
        self._name_champion(model)
        ranked = [veterans[place] for place in np.argsort(forecast.mean) if place != best]
        return model, ranked

    def _winners(self, window: Window) -> list[Known]:
        runs = self._memory.runs[window.places]
        numbers = list(dict.fromkeys(runs["config"][runs["won"]].tolist()))
        return [self._memory.configs[number] for number in numbers[: 3 * VETERANS]]

    def _name_champion(self, model: Model) -> None:
        """The leader is named champion only while it clearly beats the defaults."""
        forecast = _forecast(model, [self._defaults, self._leaders[0]])
        needed = PROOF_DOUBT if self._named.key == self._defaults.key else PROOF_DOUBT / 2
        clear = forecast.mean[1] + needed * forecast.spread[1] < 0
        self._named = self._leaders[0] if clear else self._defaults

    def _team(self, model: Model, veterans: list[Known], size: int) -> tuple[list[Config], float]:
        leader, rng = self._leaders[0], self._roster.rng
        team, saving = [], 0.0
        if size:
            parents = [known.config for known in (leader, *veterans[:3])]
            proposed = self._scout.propose(parents, model.weights(), PROPOSALS + 2 * size, rng)
            new = map(self._memory.know, (*self._advice.configs, *proposed))
            field = self._allowed([leader, *veterans[: VETERANS + size], *new])
            if len(field) <= size:
                fresh = self._roster.fresh(size + 1 - len(field), [k.config for k in field])
                field += map(self._memory.know, fresh)
            places, saving = choose_team(_forecast(model, field), size, rng)
            team = [field[place].config for place in places]
        if self._memory.count:
            model.adapt()
            model.refine()
        return team, saving

    def _prefers_parallel(self, model: Model, saving: float) -> bool:
        """Whether one run on every core is likely, or worth a trial, to beat a race."""
        rules, count = self._rules, self._memory.count
        if not rules.parallel or rules.width == 1 or count < 2:
            return False
        effect, spread = model.parallel_effect()
        if effect + saving + spread / 2 < 0:
            return count % RACE_EVERY != 0
        is_due = not self._last_parallel or count - self._last_parallel >= PARALLEL_TRIAL_EVERY
        return is_due and effect + saving - spread < 0

    def _allowed(self, configs: Iterable[Known]) -> list[Known]:
        """Without repeats, and without the barred."""
        unique = {known.key: known for known in configs}
        return [known for key, known in unique.items() if self._roster.allows_key(key)]

    def advise(self, advice: Advice) -> None:
        self._advice = advice
        self._prior.advise(advice.effects)

    def lesson(self) -> Lesson | None:
        if not self._memory.count:
            return None
        features = self._memory.typical_features()
        with _threads().limit(limits=1):
            model = Model(self._prior, self._memory, self._memory.window(features, MOST_RUNS))
            speedup = np.exp(-_forecast(model, [self._defaults, self._named]).mean[1])
            effects = self._levels.effects(model.weights()[0])
        return Lesson(
            features,
            self._rules.space.changes(self._named.config),
            float(speedup),
            self._memory.count,
            tuple((name, value, round(effect, 3)) for name, value, effect in effects),
        )

    def state(self) -> State:
        changes = self._rules.space.changes
        return self._roster.state() | {
            "memory": self._memory.state(),
            "parts": dict(self._prior.parts),
            "importance": dict(
                zip(self._levels.names, self._prior.importance.tolist(), strict=True)
            ),
            "leaders": [changes(known.config) for known in self._leaders],
            "champion": changes(self._named.config),
            "last_defaults": self._last_defaults,
            "last_parallel": self._last_parallel,
        }

    def restore(self, state: State) -> None:
        self._roster.restore(state)
        self._memory.restore(state["memory"])
        self._prior.parts = {
            n: state["parts"].get(n, v) for n, v in self._prior.usual_parts.items()
        }
        self._prior.importance = np.array(
            [state["importance"].get(n, 1.0) for n in self._levels.names]
        )
        self._leaders = self._revive(state["leaders"])
        self._named = self._revive([state["champion"]])[0]
        self._last_defaults, self._last_parallel = state["last_defaults"], state["last_parallel"]

    def _revive(self, stored: list[Config]) -> list[Known]:
        return [*map(self._memory.know, self._roster.revive(stored).values())] or [self._defaults]


def _forecast(model: Model, configs: list[Known]) -> Forecast:
    return model.forecast(np.array([known.row for known in configs]))
