"""`paceline replay`"""

import math
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from paceline.cli.options import Flag, JsonFlag, print_json
from paceline.errors import UsageError
from paceline.policies.registry import load_policy
from paceline.replay import Replayed, Table, read_table, replay_table
from paceline.resources import default_cores

MAX_CORES = 1024


def replay(
    runtimes: Path,
    *,
    cutoff: float,
    configs: Path | None = None,
    features: Path | None = None,
    shuffle: Flag = False,
    relief: Flag = False,
    policy: str = "champion",
    cores: int | None = None,
    seed: int = 0,
    json: JsonFlag = False,
    no_experience: Flag = False,
) -> None:
    """Race on a recorded table of runtimes. No solver runs, and the store is left alone.

    Parameters
    ----------
    runtimes
        A CSV file with a row for each instance and a column of seconds for each config. Every
        policy starts from the column called default, or else from one that the seed draws.
    cutoff
        The time limit in seconds. A run that took this long did not finish.
    configs
        A CSV file with a row of parameter values for each column of the table.
    features
        A CSV file with a row of features for each instance.
    shuffle
        Take the instances in an order that the seed draws.
    relief
        Let the policy replace runs in mid-race, as it does live. The seconds of a race then
        include the wait before its winner was started.
    policy
        champion, react, reactr or seeds, with any options, as in react:start=cold,m=5.
    cores
        The runs in each race. By default, the physical cores that this process may use.
    seed
        The same seed gives the same races.
    no_experience
        Changes nothing, since a replay never uses experience.
    """
    cores = default_cores() if cores is None else cores
    if not 0 < cutoff < math.inf:
        raise UsageError(f"--cutoff must be a positive number of seconds, not {cutoff}")
    if not 1 <= cores <= MAX_CORES:
        raise UsageError(f"--cores must be between 1 and {MAX_CORES}, not {cores}")
    if seed < 0:
        raise UsageError(f"--seed must be at least 0, not {seed}")
    factory, table = load_policy(policy), read_table(runtimes, configs, features)
    races = []
    for race in replay_table(
        table, factory, cutoff=cutoff, cores=cores, seed=seed, shuffle=shuffle, relief=relief
    ):
        races.append(race)
        if json:
            print_json(_line(race))
    summary = _summary(table, races, f"{policy} with --cores {cores}", cutoff, seed)
    print(summary, file=sys.stderr if json else sys.stdout)


def _line(race: Replayed) -> dict[str, Any]:
    return {
        "instance": race.instance,
        "status": race.status,
        "objective": None,
        "seconds": race.seconds,
        "config": race.winner and race.winner.config,
        "seed": race.winner and race.winner.seed,
        "bound": None,
        "gap": None,
        "checked": [],
        "column": race.column,
    }


def _summary(table: Table, races: list[Replayed], title: str, cutoff: float, seed: int) -> str:
    seconds = np.minimum(table.seconds, cutoff)
    start, best = table.configs.index(table.space(seed).default), int(seconds.sum(0).argmin())
    rows = {
        title: np.array([race.seconds for race in races]),
        f"the starting column, {table.columns[start]!r}": seconds[:, start],
        f"the best column, {table.columns[best]!r}": seconds[:, best],
        "the best for each instance": seconds.min(axis=1),
    }
    width = max(map(len, rows))
    wins = Counter(race.column for race in races if race.column).most_common(3)
    return "\n".join(
        [
            f"Replayed {len(races)} instances on {len(table.columns)} recorded configs.",
            f"{'':{width}}  {'total s':>12}  {'mean s':>10}  timeouts",
            *(
                f"{name:{width}}  {t.sum():12.2f}  {t.mean():10.2f}  {(t >= cutoff).sum():8}"
                for name, t in rows.items()
            ),
            "Most wins: " + (", ".join(f"{name!r} {count}" for name, count in wins) or "none"),
        ]
    )
