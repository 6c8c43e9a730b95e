"""Who is champion, and who races beside it."""

import math
from collections.abc import Iterable, Mapping
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from paceline.policies.advice import Advice, Lesson
from paceline.policies.base import Rules, State
from paceline.policies.champion.challengers import Scout, rank_team
from paceline.policies.champion.levels import Levels
from paceline.policies.champion.memory import MOST_RUNS, WINDOW, Known, Memory, Window
from paceline.policies.champion.model import Model
from paceline.policies.champion.prior import Prior
from paceline.policies.champion.relief import RESERVES, with_reliefs
from paceline.policies.roster import Roster
from paceline.records import Aim, Config, Ending, Entry, Race

# Standard deviations by which a new leader must be ahead. A change is not free: the leader's first
# claim of "infeasible" has to wait for the defaults.
PROMOTION_DOUBT = 0.8
PROOF_DOUBT = 1.4  # the same, before a leader is named champion in place of the defaults
MOST_LEADERS = 8
VETERANS = 16  # former winners, and
PROPOSALS = 16  # new configs, from which a team is chosen
OPENING = 8  # races, in which each rival of the defaults gets a first run
PATIENCE = 40  # races without a promotion, after which new configs are tried ever less often
YOUTH = 150  # races, over which curiosity fades
ADAPT_EVERY = 4  # races, once the stream is no longer new
DEFAULTS_EVERY = 40  # races: the longest that they wait
DEFAULTS_BACK_OFF = 3  # each loss in a row makes their wait this many times as long
PARALLEL_DOUBT = 1.5  # standard deviations by which the solver's own parallel mode must be ahead
PARALLEL_TRIAL_EVERY = 16  # races
RACE_EVERY = 4  # races, while the solver's own parallel mode is the faster


@cache
def _threads() -> ThreadpoolController:
    return ThreadpoolController()


class Champion:
    """The leader always runs: a config that has won races, and that the model rates best here.

    The other cores go to the challengers that the model expects to shorten the race most.
    """

    def __init__(self, rules: Rules) -> None:
        self._rules, self._roster = rules, Roster(rules)
        self._levels = Levels(rules.space)
        self._memory = Memory(self._levels, rules.aim)
        self._prior = Prior(self._levels, rules.aim)
        self._scout = Scout(self._levels, self._memory.know)
        self._defaults = self._memory.know(rules.space.default)
        self._leaders = [self._defaults]  # the present one first, then former ones
        self._named = self._defaults
        self._advice = Advice()
        # The race in which each last happened.
        self._last = {"promotion": 0, "defaults": 0, "parallel": 0}

    @property
    def champion(self) -> Config:
        return dict(self._named.config)

    def pick(self, features: Mapping[str, float]) -> list[Entry]:
        rules, count, size = self._rules, self._memory.count, self._rules.width - 1
        relieved = math.ceil(size / 2) if rules.relief and rules.aim is Aim.RUNTIME else 0
        model, ranked, savings = self._study(features, size + RESERVES * relieved)
        rivals = self._untried_rivals(features) if count < OPENING or model.window.is_novel else []
        ranked = [*rivals, *(config for config in ranked if config not in rivals)]
        leader, team = self._leaders[0].config, ranked[:size]
        is_familiar = not rivals and not model.window.is_novel
        if is_familiar and self._prefers_parallel(model, savings[len(team)]):
            self._last["parallel"] = count
            return [Entry(leader, rules.seed, rules.cores)]
        if self._defaults.config in (leader, *team):
            self._last["defaults"] = count
        elif team and self._are_defaults_due(model.window):
            team[-1], self._last["defaults"] = self._defaults.config, count
        if not size and self._advice.safe and not self._memory.runs["won"].any():
            leader = self._allowed([self._memory.know(self._advice.safe), self._defaults])[0].config
        entries = self._roster.entries([leader, *team])
        if relieved and count > 2:
            expected = model.log_time(self._leaders[0])
            return with_reliefs(entries, relieved, ranked[size:], self._defaults.config, expected)
        return entries

    def challengers(self, features: Mapping[str, float], count: int) -> list[Entry]:
        _, team, _ = self._study(features, count, is_practice=True)
        return [Entry(config, self._rules.seed, self._rules.threads) for config in team]

    def learn(self, race: Race) -> None:
        self._roster.bar_void_runs(race)
        self._judge_stride(race)
        self._memory.add(race, self._rules.threads)
        self._leaders = self._allowed([*self._leaders, self._defaults])
        self._named = self._allowed([self._named, self._defaults])[0]

    def _judge_stride(self, race: Race) -> None:
        """By the first challenger, if it is new and either it or the leader has won."""
        if len(race.runs) < 2 or Ending.LOST in (race.runs[0].ending, race.runs[1].ending):
            return
        if {0, 1} & set(race.winners) and self._memory.is_new(race.runs[1].entry.config):
            self._scout.note(won=1 in race.winners)

    def _study(
        self, features: Mapping[str, float], size: int, is_practice: bool = False
    ) -> tuple[Model, list[Config], list[float]]:
        """Fit the model, crown a leader, and rank up to `size` configs to race beside it."""
        count, rng = self._memory.count, self._roster.rng
        # BLAS threads would spin on after the call, on the cores that the runs need.
        with _threads().limit(limits=1):
            window = self._memory.window(features, WINDOW)
            self._prior.discount(count, self._memory.wins(self._defaults))
            model = Model(self._prior, self._memory, window)
            field, curiosity = self._crown(model, window), 0.7
            if size and (is_practice or self._is_time_to_explore(model, window, len(field))):
                field, curiosity = self._widen(field, model), 1 + 0.8 * YOUTH / (YOUTH + count)
            places, savings = rank_team(model.forecast(field), size, curiosity, rng)
            if count:
                if count < YOUTH / 3 or count % ADAPT_EVERY == 0:
                    model.adapt(self._prior)
                model.refine()
        return model, [field[place].config for place in places], savings

    def _crown(self, model: Model, window: Window) -> list[Known]:
        """Choose the leader. Returns it and the other configs that have won, the best first."""
        runs = self._memory.runs[window.places]
        winners = list(dict.fromkeys(runs["config"][runs["won"]].tolist()))[: 3 * VETERANS]
        proven = self._allowed([*self._leaders, self._defaults])
        veterans = self._allowed([*proven, *(self._memory.configs[n] for n in winners)])
        forecast = model.forecast(veterans)
        doubts = PROMOTION_DOUBT * (np.arange(len(veterans)) >= len(proven))
        best = int(np.argmin(forecast.mean + doubts * forecast.spread))
        if best >= len(proven):
            self._last["promotion"] = self._memory.count
        self._leaders = self._allowed([veterans[best], *self._leaders])[:MOST_LEADERS]
        self._name_champion(model)
        ranked = [veterans[place] for place in np.argsort(forecast.mean)]
        return self._allowed([veterans[best], *ranked[: VETERANS + self._rules.width]])

    def _name_champion(self, model: Model) -> None:
        """The leader is named champion only while it clearly beats the defaults."""
        forecast = model.forecast([self._defaults, self._leaders[0]])
        needed = PROOF_DOUBT if self._named.key == self._defaults.key else PROOF_DOUBT / 2
        is_clear = forecast.mean[1] + needed * forecast.spread[1] < 0
        self._named = self._leaders[0] if is_clear else self._defaults

    def _is_time_to_explore(self, model: Model, window: Window, veterans: int) -> bool:
        """Less often while nothing better turns up, and then rather where little is at stake."""
        is_short = veterans < max(self._rules.width, 2)
        if is_short or not len(self._memory.runs) or self._memory.is_stuck(window):
            return True
        usual, expected = np.median(self._memory.runs["stake"]), model.log_time(self._leaders[0])[0]
        cheapness = math.sqrt(usual / math.exp(expected))
        lull = self._memory.count - self._last["promotion"]
        return self._roster.rng.random() * lull < PATIENCE * cheapness

    def _widen(self, veterans: list[Known], model: Model) -> list[Known]:
        """The veterans, and new configs that may beat them."""
        know, width = self._memory.know, self._rules.width
        parents = [known.config for known in veterans[:4]]
        count = PROPOSALS + 2 * (width - 1)
        proposed = self._scout.propose(parents, model.weights(), count, self._roster.rng)
        field = self._allowed([*veterans, *map(know, self._advice.configs), *proposed])
        if len(field) < width:
            field += map(know, self._roster.fresh(width - len(field), [k.config for k in field]))
        retired = self._memory.retired()
        return [field[0], *(known for known in field[1:] if known.key not in retired)]

    def _untried_rivals(self, features: Mapping[str, float]) -> list[Config]:
        rivals = self._allowed(map(self._memory.know, self._rules.rivals(features)))
        return [known.config for known in rivals if self._memory.is_new(known.config)]

    def _are_defaults_due(self, window: Window) -> bool:
        """A leader may owe its place to luck, or be slow on instances that it was not chosen on."""
        wait = DEFAULTS_BACK_OFF ** self._memory.losses_in_a_row(self._defaults)
        waited = self._memory.count - self._last["defaults"]
        return window.is_novel or waited >= min(wait, DEFAULTS_EVERY)

    def _prefers_parallel(self, model: Model, saving: float) -> bool:
        """Whether one run on every core is likely, or worth a trial, to beat a race."""
        rules, count, last = self._rules, self._memory.count, self._last["parallel"]
        if not rules.parallel or rules.width == 1 or count < 2:
            return False
        effect, spread = model.parallel_effect()
        # No race can hold both, so they meet on different instances, and luck is easily mistaken
        # for a gain. A run alone also teaches nothing of other configs.
        lead = -(effect + saving) / spread
        if lead > PARALLEL_DOUBT:
            return count % RACE_EVERY != 0
        pause = RACE_EVERY if lead > PARALLEL_DOUBT / 3 else PARALLEL_TRIAL_EVERY
        return not last or (lead > -1 and count - last >= pause)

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
            speedup = math.exp(-model.forecast([self._defaults, self._named]).mean[1])
            effects = self._levels.effects(model.weights()[0])
        return Lesson(
            features,
            self._rules.space.changes(self._named.config),
            speedup,
            self._memory.count,
            tuple((name, value, round(effect, 3)) for name, value, effect in effects),
        )

    def state(self) -> State:
        changes = self._rules.space.changes
        return self._roster.state() | {
            "memory": self._memory.state(),
            "prior": self._prior.state(),
            "leaders": [changes(known.config) for known in self._leaders],
            "champion": changes(self._named.config),
            "stride": self._scout.stride,
            "last": dict(self._last),
        }

    def restore(self, state: State) -> None:
        self._roster.restore(state)
        self._memory.restore(state["memory"])
        self._prior.restore(state["prior"])
        self._leaders = self._revive(state["leaders"])
        self._named = self._revive([state["champion"]])[0]
        self._scout.stride, self._last = state["stride"], dict(state["last"])

    def _revive(self, stored: list[Config]) -> list[Known]:
        return [*map(self._memory.know, self._roster.revive(stored).values())] or [self._defaults]
