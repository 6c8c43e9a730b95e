"""The races that the policy remembers, as censored observations of log time."""

import base64
import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from paceline.policies.base import State
from paceline.policies.champion.levels import Floats, Levels
from paceline.records import Aim, Config, Ending, Features, Race, Run, config_key

MOST_RUNS = 600
MOST_RUNS_A_RACE = 8
MOST_FEATURES = 200
WINDOW = 192  # runs that the model is fitted to
CLOCK_FLOOR = 0.005  # seconds: added to every time, because shorter ones cannot be told apart
FAILURE_PENALTY = 1.0  # in log time, beyond the race's longest run
RANK_STEP = 0.6  # in log time, for a race that is ranked by objective
HALF_LIFE = 300  # races
STAKE_POWER, NEAR_POWER = 0.3, 1.5  # how a race's relevance grows with its time and nearness
FAILURES_TO_RETIRE = 3
_NEAREST_RUNS = 12
_NOVEL_DISTANCE = 3.5  # squared; two instances of one stream lie at about 2

Ints = NDArray[np.intp]

# Stored as raw bytes in the policy's state, so a change here needs a new format of the store.
OBSERVATION = np.dtype(
    [
        ("race", "<i8"),  # the count of races before it
        ("config", "<i8"),  # a key of `Memory.configs`
        ("time", "<f8"),  # log seconds; if not exact, the least that it could have been
        ("exact", "?"),
        ("won", "?"),  # against another config
        ("failed", "?"),
        ("parallel", "?"),  # it had every core
        ("stake", "<f8"),  # seconds that the race took
        ("site_mean", "<f8"),  # the Gaussian that stands in for a censored time
        ("site_variance", "<f8"),
    ]
)


@dataclass(frozen=True, slots=True)
class Known:
    """A config with its forms, each worked out once."""

    config: Config
    key: object
    row: Floats


@dataclass(frozen=True, slots=True)
class Window:
    """The runs that bear most on an instance."""

    places: Ints  # in `Memory.runs`, the most relevant first
    races: Ints  # of each run, as a row of `contexts`
    contexts: Floats  # standardised features of each race; the last row is the instance itself
    ages: Floats  # of each row of `contexts`, in races
    is_novel: bool = False  # whether the instance is unlike every one remembered


class Memory:
    def __init__(self, levels: Levels, aim: Aim) -> None:
        self._levels, self._aim = levels, aim
        self.count = 0  # of all races so far
        self.runs = np.zeros(0, OBSERVATION)
        self.configs: dict[int, Known] = {}
        self._ids: dict[object, int] = {}
        self._changes: dict[int, Config] = {}
        self._names: dict[str, int] = {}
        self._features = np.zeros((0, 0), np.float32)  # a row for each race in `runs`, in order

    def know(self, config: Config) -> Known:
        key = config_key(config)
        if (found := self._ids.get(key)) is not None:
            return self.configs[found]
        return Known(config, key, self._levels.encode(config))

    def is_new(self, config: Config) -> bool:
        return config_key(config) not in self._ids

    def add(self, race: Race, threads: int) -> None:
        """Remember a race in which the usual run had `threads` threads."""
        fair = [
            (run, position in race.winners)
            for position, run in enumerate(race.runs)
            if run.ending is not Ending.LOST
        ]
        if not any(run.ending in (Ending.FINISHED, Ending.STOPPED) for run, _ in fair):
            return
        # The winners, and then the most trusted: to beat the others says little.
        fair = sorted(fair, key=lambda pair: not pair[1])[:MOST_RUNS_A_RACE]
        longest = max(run.seconds for run, _ in fair)
        stake = CLOCK_FLOOR + (fair[0][0].seconds if fair[0][1] else longest)
        beaten = any(not won and run.entry.config != fair[0][0].entry.config for run, won in fair)
        rows = []
        for run, won in fair:
            time, exact = self._observe(run, won, race, longest)
            site = (time, 0.0) if exact else (time + 0.6, 0.3)
            config, parallel = self._id(run.entry.config), run.entry.threads > threads
            flags = exact, won and beaten, run.ending is Ending.FAILED, parallel
            rows.append((self.count, config, time, *flags, stake, *site))
        self.runs = np.append(self.runs, np.array(rows, OBSERVATION))
        row = self._feature_row(race.features, grow=True)
        self._features = np.vstack([self._features, row])
        self.count += 1
        if len(self.runs) > MOST_RUNS:
            self._forget()

    def _observe(self, run: Run, won: bool, race: Race, longest: float) -> tuple[float, bool]:
        """A run's log time, and whether that is exact or only a lower bound."""
        timed = self._aim is Aim.RUNTIME
        end = math.log(CLOCK_FLOOR + longest) if timed else 0.0
        if run.ending in (Ending.FAILED, Ending.VOID):
            return end + FAILURE_PENALTY, False
        if timed and any(other.ending is Ending.FINISHED for other in race.runs):
            return math.log(CLOCK_FLOOR + run.seconds), run.ending is Ending.FINISHED
        # No run finished first, so the objectives rank them.
        if won:
            return end, True
        if run.objective is None:
            return math.log(CLOCK_FLOOR + run.seconds) if timed else end, False
        better = {
            other.objective
            for other in race.runs
            if other.objective is not None and (other.objective - run.objective) * race.sense < 0
        }
        return end + RANK_STEP * math.log(max(len(better), 1)), False

    def _id(self, config: Config) -> int:
        known = self.know(config)
        if known.key not in self._ids:
            number = self._ids[known.key] = max(self.configs, default=-1) + 1
            self.configs[number] = known
        return self._ids[known.key]

    def _feature_row(self, features: Mapping[str, float], grow: bool) -> NDArray[np.float32]:
        if grow and not features.keys() <= self._names.keys():
            for name in [name for name in features if name not in self._names]:
                if len(self._names) < MOST_FEATURES:
                    self._names[name] = len(self._names)
            missing = ((0, 0), (0, len(self._names) - self._features.shape[1]))
            self._features = np.pad(self._features, missing, constant_values=np.nan)
        values = np.array([features.get(name, np.nan) for name in self._names], np.float64)
        # Linear near zero and logarithmic beyond, so that shares and counts both behave.
        return np.arcsinh(np.clip(values, -1e300, 1e300)).astype(np.float32)

    def retired(self) -> set[object]:
        """The keys of the configs that fail again and again, and have never finished."""
        failures = np.bincount(self.runs["config"][self.runs["failed"]])
        failing = set(np.flatnonzero(failures >= FAILURES_TO_RETIRE).tolist())
        finished = self.runs["config"][self.runs["exact"]].tolist() if failing else []
        return {self.configs[number].key for number in failing.difference(finished)}

    def wins(self, known: Known) -> int:
        return int(self._record(known).sum())

    def losses_in_a_row(self, known: Known) -> int:
        """Its runs since the last that won."""
        return int(np.append(self._record(known)[::-1], True).argmax())

    def _record(self, known: Known) -> NDArray[np.bool_]:
        """For each of its runs, whether it won."""
        return np.asarray(self.runs["won"][self.runs["config"] == self._ids.get(known.key)])

    def is_stuck(self, window: Window) -> bool:
        """Whether one of the races most like this instance ended without a result."""
        nearest = self.runs["race"][window.places[:_NEAREST_RUNS]]
        return not np.isin(nearest, self.runs["race"][self.runs["exact"]]).all()

    def typical_features(self) -> Features:
        """The median of each feature over the latest races."""
        columns = zip(self._names, self._features[-32:].T, strict=True)
        known = {name: column[~np.isnan(column)] for name, column in columns}
        return {name: math.sinh(np.median(column)) for name, column in known.items() if len(column)}

    def _worth(self, first_runs: Ints) -> Floats:
        """Of each race, on a log scale: more for a recent one and for one with time at stake."""
        runs = self.runs[first_runs]
        stake = np.log(runs["stake"] / runs["stake"].mean())
        age = (self.count - runs["race"]) / HALF_LIFE
        return np.asarray(STAKE_POWER * np.minimum(stake, 1.0) - math.log(2) * age)

    def _forget(self) -> None:
        _, first_runs, races = np.unique(self.runs["race"], return_index=True, return_inverse=True)
        worth = self._worth(first_runs)
        kept = worth > np.quantile(worth, 0.1)
        kept[-WINDOW // MOST_RUNS_A_RACE :] = True
        self.runs, self._features = self.runs[kept[races]], self._features[kept]
        for number in self.configs.keys() - set(self.runs["config"].tolist()):
            del self._ids[self.configs.pop(number).key]
            self._changes.pop(number, None)

    def window(self, features: Mapping[str, float], size: int) -> Window:
        numbers, first, races = np.unique(self.runs["race"], return_index=True, return_inverse=True)
        contexts = _standardised(np.vstack([self._features, self._feature_row(features, False)]))
        if not len(numbers):
            return Window(first, races, contexts, np.zeros(1))
        distances = ((contexts[:-1] - contexts[-1]) ** 2).sum(axis=1)
        relevance = self._worth(first) - NEAR_POWER * np.log(distances + 0.5)
        relevance[-2:] = np.inf  # or a challenger that has just lost could be entered again
        places = np.argsort(-relevance[races], kind="stable")[:size]
        used, rows = np.unique(races[places], return_inverse=True)
        ages = np.append(self.count - numbers[used], 0.0)
        is_novel = bool(distances.min() > _NOVEL_DISTANCE)
        return Window(places, rows, contexts[np.append(used, -1)], ages, is_novel)

    def state(self) -> State:
        for number in self.configs.keys() - self._changes.keys():
            self._changes[number] = self._levels.space.changes(self.configs[number].config)
        return {
            "count": self.count,
            "runs": base64.b64encode(self.runs.tobytes()).decode(),
            "configs": [[number, self._changes[number]] for number in self.configs],
            "feature_names": list(self._names),
            "features": base64.b64encode(self._features.astype("<f4").tobytes()).decode(),
        }

    def restore(self, state: State) -> None:
        self.count = state["count"]
        runs = np.frombuffer(base64.b64decode(state["runs"]), OBSERVATION).copy()
        numbers = np.unique(runs["race"])
        self._names = {name: place for place, name in enumerate(state["feature_names"])}
        features = np.frombuffer(base64.b64decode(state["features"]), "<f4")
        earlier = {n: (changes, self.configs[n]) for n, changes in self._changes.items()}
        self.configs, self._ids, self._changes = {}, {}, {}
        merged = {}  # an edit of the space can make two configs one, and forbid a third
        for number, changes in state["configs"]:
            if number in earlier and earlier[number][0] == changes:
                known = earlier[number][1]
            elif (config := self._levels.space.repair(changes)) is not None:
                known = self.know(config)
            else:
                continue
            merged[number] = self._ids.setdefault(known.key, number)
            self.configs[merged[number]] = known
        runs["config"] = [merged.get(number, -1) for number in runs["config"].tolist()]
        self.runs = runs[runs["config"] >= 0]
        table = features.reshape(len(numbers), len(self._names))
        self._features = table[np.isin(numbers, self.runs["race"])]


def _standardised(table: NDArray[np.float32]) -> Floats:
    """Rows at a mean squared distance of about 2. A missing feature is taken as average."""
    missing = np.isnan(table)
    counts = np.maximum(len(table) - missing.sum(axis=0), 1)
    filled = np.where(missing, 0, table)
    centred = np.where(missing, 0, filled - (filled.sum(axis=0) / counts).astype(np.float32))
    spreads = np.sqrt((centred**2).sum(axis=0) / counts)
    varied = spreads > 1e-4
    scores: Floats = np.clip(centred[:, varied] / spreads[varied], -3, 3)
    return np.asarray(scores, np.float64) / math.sqrt(max(varied.sum(), 1))
