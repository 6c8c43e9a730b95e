"""All that the report says of one stream."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from paceline.records import Config
from paceline.report.answers import judge_answers
from paceline.report.duels import Duels, hold_duels
from paceline.report.plots import draw
from paceline.report.verdict import Figure, Verdict
from paceline.report.wording import duration
from paceline.store import Purpose, RaceRow, Store, StreamRow
from paceline.store.history import Fault, History, read_faults, read_history

MOST_RACES = 200


@dataclass(frozen=True, slots=True)
class Reign:
    race: int  # after which it began, counted from 1
    at: float
    champion: Config


@dataclass(frozen=True, slots=True)
class Chapter:
    stream: StreamRow
    races: int
    verdict: Verdict
    figures: list[Figure]
    plots: list[tuple[str, str]]  # title and SVG
    duels: list[Duels]
    reigns: list[Reign]  # the latest first, as are the races
    latest: list[RaceRow]
    faults: list[Fault]
    barred: list[Config]


def write_chapter(store: Store, stream: StreamRow) -> Chapter:
    history = read_history(store, stream.name)
    races = history.races
    answers = races["purpose"] == Purpose.ANSWER
    changes = np.flatnonzero(np.diff(races["champion"], prepend=0))
    if (races["purpose"] == Purpose.TUNING).any():
        from paceline.report.tunings import judge_tuning

        since = (store.state(stream.name, stream.policy) or {}).get("since", 0.0)
        verdict, marks = judge_tuning(stream, history, since), changes[:0]
    else:
        verdict = judge_answers(stream, history)
        marks = np.cumsum(answers & (races["status"] != "error"))[changes]
    shown = races["id"][-MOST_RACES:]
    latest = (
        list(store.races(stream.name, after=int(shown[0]) - 1))[: len(shown)] if len(shown) else []
    )
    return Chapter(
        stream,
        len(races),
        verdict,
        [*verdict.figures, *_costs(history)],
        [(plot.title, draw(plot, marks)) for plot in verdict.plots],
        hold_duels(history, stream.aim),
        [
            Reign(place + 1, races["at"][place], history.configs[races["champion"][place]])
            for place in changes[::-1].tolist()
        ],
        latest[::-1],
        read_faults(store, stream.name),
        store.barred(stream.name),
    )


def _costs(history: History) -> list[Figure]:
    races, runs = history.races, history.runs
    if not len(races):
        return []
    practice = races["purpose"] == Purpose.PRACTICE
    cpu, idle = runs["cpu_seconds"], practice[runs["race"]]
    parts = [f"winners {duration(cpu[runs['won'] & ~idle].sum())}"]
    parts += [f"other runs {duration(cpu[~runs['won'] & ~idle].sum())}"]
    parts += [f"idle practice {duration(cpu[idle].sum())}"] * bool(idle.any())
    statuses = Counter(races["status"][~practice].tolist())
    outcomes = ", ".join(f"{number:,} {status}" for status, number in statuses.most_common())
    return [
        Figure("Time waited", duration(races["seconds"][~practice].sum()), outcomes),
        Figure("CPU time in races", duration(cpu.sum()), ", ".join(parts)),
    ]
