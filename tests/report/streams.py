"""Stores with made-up races, in which the truth is known."""

import json

from paceline.policies.base import Rules
from paceline.policies.registry import load_policy
from paceline.records import Ending, Entry, Race, Run, Status
from paceline.report.chapter import write_chapter
from paceline.store import RaceRow, Store, StreamRow

FAST = {"mode": "fast"}


def race(*configs_and_seconds):
    """The quickest run finishes, and the others are stopped at its time."""
    least = min(seconds for _, seconds in configs_and_seconds)
    runs = tuple(
        Run(Entry(config, 0), Ending.FINISHED if seconds == least else Ending.STOPPED, least, least)
        for config, seconds in configs_and_seconds
    )
    return Race(runs, tuple(p for p, run in enumerate(runs) if run.ending is Ending.FINISHED))


def row(race, instance="a.lp", **fields):
    seconds = min(run.seconds for run in race.runs)
    return RaceRow(instance, Status.OPTIMAL, seconds, race, 1e9, **fields)


def stored(rows, path=":memory:", name="mine", **stream):
    store = Store(path)
    stream.setdefault("champion", rows[-1].champion if rows else {})
    with store.transaction():
        store.put_stream(StreamRow(name, "made-up", "champion", **stream))
        for each in rows:
            store.put_race(name, each)
    return store


def chapter(rows, **stream):
    with stored(rows, **stream) as store:
        return write_chapter(store, store.choose_stream(None))


def raced_by_policy(space, seconds, races, cores, seed, ablating=0):
    """The rows of a stream whose configs the champion policy chooses, with ablation at its end."""
    rules = Rules(space, cores, seed=seed)
    policy, rows = load_policy("champion")(rules), []
    for number in range(races + ablating):
        if number >= races:  # anew for each race, as when each instance has a process of its own
            state, policy = policy.state(), load_policy("champion:ablate=true")(rules)
            policy.restore(json.loads(json.dumps(state)))
        timed = [(entry.config, seconds(entry.config)) for entry in policy.pick({})]
        policy.learn(race(*timed))
        as_stored = race(*((space.changes(config), time) for config, time in timed))
        rows.append(row(as_stored, champion=space.changes(policy.champion)))
    return rows
