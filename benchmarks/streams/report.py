"""Tables of what has been measured. A dash stands for what has not."""

import math
from statistics import fmean, geometric_mean

from benchmarks import ledger
from benchmarks.streams.contenders import is_live, kept

FIRST = 20  # the instances that show how fast a contender starts
SOLVING = ", solving"  # a live contender without reading, checking or our overhead, as simulated
SAME_OBJECTIVE = 3e-4  # two answers may each be off by the solvers' default gap


class Results:
    def __init__(self, streams, contenders, cores, seeds):
        self.streams, self.cores = streams, cores
        names = dict.fromkeys(("plain", "parallel", *contenders))
        self._found = {
            (stream.name, name): [
                result for seed in seeds if (result := kept(stream, name, cores, seed))
            ]
            for stream in streams
            for name in names
        }
        for (stream, name), results in list(self._found.items()):
            if results and "solving" in results[0]:
                names[name + SOLVING] = None
                self._found[stream, name + SOLVING] = [
                    result | {"seconds": result["solving"]} for result in results
                ]
        self.contenders = [name for name in names if any(self.of(s, name) for s in streams)]

    def of(self, stream, contender):
        return self._found.get((stream.name, contender), [])

    def totals(self, stream, contender, first=None):
        return [sum(result["seconds"][:first]) for result in self.of(stream, contender)]

    def plain(self, stream):
        """The contender that stands for the plain solver: one thread, or parallel if faster."""
        return min(("plain", "parallel"), key=lambda c: fmean(self.totals(stream, c) or [math.inf]))

    def speedup(self, contender, baseline=None, first=None):
        """Over `baseline` or the plain solver: a geometric mean of the streams that have both."""
        ratios = [
            fmean(theirs) / fmean(ours)
            for stream in self.streams
            if (ours := self.totals(stream, contender, first))
            and (theirs := self.totals(stream, baseline or self.plain(stream), first))
        ]
        some = f" ({len(ratios)} streams)" if len(ratios) < len(self.streams) else ""
        return f"{geometric_mean(ratios):.2f}{some}" if ratios else "-"

    def worst(self, contender):
        ratios = [
            (total / fmean(plain), stream.name)
            for stream in self.streams
            if (plain := self.totals(stream, self.plain(stream)))
            for total in self.totals(stream, contender)
        ]
        return "{:.2f} ({})".format(*max(ratios)) if ratios else "-"

    def mishaps(self, contender):
        """How many races ended without an answer, and how many with another than plain's."""
        unsolved = different = 0
        for stream in self.streams:
            for result in self.of(stream, contender):
                unsolved += result["runs"].count(None)
                for plain in self.of(stream, "plain")[:1]:
                    different += sum(map(_differ, result["objectives"], plain["objectives"]))
        return unsolved, different


def _differ(one, other):
    return None not in (one, other) and not math.isclose(one, other, rel_tol=SAME_OBJECTIVE)


def print_report(results):
    streams, contenders = results.streams, results.contenders
    ledger.print_table(
        f"Total seconds on {results.cores} cores: mean (range) of the seeds. Columns marked * are "
        "simulated, in the solver's CPU seconds alone; the others are wall time.",
        ["Stream", "Instances", "Limit, s", *map(_label, contenders)],
        [
            [
                s.name,
                s.count,
                s.limit,
                *(ledger.mean_and_range(results.totals(s, c)) for c in contenders),
            ]
            for s in streams
        ],
    )
    baselines = [name for name in ("react", "rtac") if name in contenders]
    ledger.print_table(
        "Speed-ups, as geometric means of the streams. Plain is the better of one thread and the "
        "solver's parallel mode, where that was measured.",
        [
            *("Contender", "Seeds", "Over plain", *(f"Over {name}" for name in baselines)),
            *(f"First {FIRST} over plain", "Worst seed / plain", "Unsolved", "Other objective"),
        ],
        [
            [
                _label(name),
                min(filter(None, (len(results.of(stream, name)) for stream in streams))),
                *(results.speedup(name, baseline) for baseline in (None, *baselines)),
                results.speedup(name, first=FIRST),
                results.worst(name),
                *results.mishaps(name),
            ]
            for name in contenders
        ],
    )
    if {"experienced", "live-champion"} <= set(contenders):
        gain = results.speedup("experienced", "live-champion", FIRST)
        print(f"\nSpeed-up from experience on the first {FIRST} instances: {gain}")
    for name in contenders:
        if any(result.get("busy") for stream in streams for result in results.of(stream, name)):
            print(f"\nThe machine was busy for some runs of {name}: measure them again.")
    found = [result for s in streams for name in contenders for result in results.of(s, name)]
    if paces := [result["pace"] for result in found if "pace" in result]:
        print(
            f"\nScaled for drift by {ledger.mean_and_range(paces)}: {len(paces)} of {len(found)}."
        )
    if "smac" in contenders:
        hidden = [result["training"] for s in streams for result in results.of(s, "smac")]
        print(
            f"\nSMAC's totals leave out its training: {ledger.mean_and_range(hidden)} s a stream."
        )


def _label(contender):
    return contender if is_live(contender.removesuffix(SOLVING)) else f"{contender}*"
