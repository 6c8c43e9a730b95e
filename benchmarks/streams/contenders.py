"""Each way of getting through a stream, and its kept results.

Simulated, in the CPU seconds of the solver alone:
    plain            the defaults on one thread
    rtac             the rtac package's ReACTR policy
    smac             SMAC3 trained once for each core, and its incumbents raced
    any policy       such as seeds, react:start=cold or champion, without experience
Really run, in wall seconds, so that the machine must be quiet:
    parallel         the defaults in the solver's own parallel mode, without reading or checking
    live-POLICY      a real stream from files to checked answers, without experience
    experienced      live-champion with experience, but none from the stream's own families
    misled           experienced, with that experience turned on its head
    practised        live-champion with idle practice, in a gap as long as each solve
    whole-rtac       the rtac package as shipped, which returns no objectives
"""

import math
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks import ledger, peers
from benchmarks.peers.policies import RtacPolicy, TrainedOnce, train_smac
from benchmarks.streams.retiming import at_pace, paces
from benchmarks.streams.simulation import Bench, winning_run
from paceline import Status, Stream
from paceline.policies.registry import load_policy
from paceline.policies.seeds import Seeds
from paceline.transfer.experience import Experience

# As in the ReACT paper, SMAC trains on the first tenth of the stream. Its two days were roughly
# half of what the plain solver needed for a whole stream.
TRAINING_SHARE, TRAINING_BUDGET = 0.1, 0.5
SPACE_FREE = ("plain", "seeds", "parallel", "live-seeds")


def is_live(contender):
    others = "parallel", "experienced", "misled", "practised", "whole-rtac"
    return contender in others or contender.startswith("live-")


def kept(stream, contender, cores, seed):
    """The result, or None if it has not been measured with today's space and policy."""
    result = ledger.recall(*_place(stream, contender, cores, seed))
    return result and at_pace(result)


def retime(stream, cases):
    """Bring the kept results of these (contender, cores, seed) to one speed of the machine."""
    places = dict.fromkeys(_place(stream, *case) for case in cases)
    results = {place: result for place in places if (result := ledger.recall(*place))}
    for place, pace in zip(results, paces(stream, [*results.values()]), strict=True):
        ledger.keep(*place, results[place] | {"pace": pace})


def measure(stream, contender, cores, seed):
    """The result, whose "seconds" and "objectives" have an item for each instance.

    Wall times from a busy machine are marked, and are measured again the next time.
    """
    if (result := kept(stream, contender, cores, seed)) and not result.get("busy"):
        return result
    busy = is_live(contender) and ledger.machine_is_busy()
    started = time.monotonic()
    result = _run(stream, contender, cores, seed) | {"space": stream.space_hash}
    result["busy"] = busy or (is_live(contender) and ledger.machine_is_busy())
    print(
        f"{stream.name}, {contender}, {cores} cores, seed {seed}: {sum(result['seconds']):.1f} s "
        f"(measured in {time.monotonic() - started:.0f} s{', on a busy machine' * result['busy']})",
        file=sys.stderr,
    )
    return ledger.keep(*_place(stream, contender, cores, seed), result)


def _place(stream, contender, cores, seed):
    policy = contender.removeprefix("live-")
    version = "" if contender in SPACE_FREE else stream.space_hash + ledger.policy_version(policy)
    # The parallel mode needs real cores, so two stand in for any larger number.
    name = f"{contender}-{ {'plain': 1, 'parallel': 2}.get(contender, cores) }-{seed}.json"
    return stream.folder / name, version


def _run(stream, contender, cores, seed):
    if contender in ("experienced", "misled"):
        experience = Experience.shipped([stream.load_solver().name], leave_out=stream.groups)
        if contender == "misled":
            experience = Experience(map(_reversed, experience.known))
        return _live(stream, "champion", cores, seed, experience)
    if contender == "practised":
        return _live(stream, "champion", cores, seed, experience=False, practice=True)
    if contender.startswith("live-"):
        return _live(stream, contender.removeprefix("live-"), cores, seed, experience=False)
    if contender == "whole-rtac":
        return _whole_rtac(stream, cores, seed)
    with closing(Bench(stream, simulated=contender != "parallel")) as bench:
        match contender:
            case "plain":
                return bench.follow(Seeds, 1, seed)
            case "parallel":
                return bench.follow(Seeds, cores, seed, threads=cores)
            case "rtac":
                return _rtac(bench, cores, seed)
            case "smac":
                return _smac(bench, stream, cores, seed)
        return bench.follow(load_policy(contender), cores, seed)


def _reversed(known):
    """Each effect with the opposite sign, and the worst-rated values as the best config."""
    effects = sorted(known.example.effects, key=lambda effect: effect[2])
    worst = {name: value for name, value, size in effects if size > 0}
    opposite = tuple((name, value, -size) for name, value, size in effects)
    return replace(known, example=replace(known.example, config=worst, effects=opposite))


def _rtac(bench, cores, seed):
    settings = {"cores": cores, "seed": seed, "limit": bench.limit}
    with peers.running("rtac", "rtac_policy.py", bench.lineup.space, **settings) as peer:
        return bench.follow(partial(RtacPolicy, peer=peer), cores, seed)


def _whole_rtac(stream, cores, seed):
    settings = {
        "cores": cores,
        "seed": seed,
        "limit": stream.limit,
        "command": [sys.executable, "-m", "benchmarks.peers.solve_once", stream.solver],
        "folder": str(Path(__file__).parents[2]),
    }
    seconds = []
    with peers.running("rtac", "rtac_whole.py", stream.load_solver().space, **settings) as peer:
        for file in stream.files:
            peer.send(str(file))
            seconds.append(min(peer.receive(), stream.limit))
    return {"seconds": seconds, "objectives": [None] * len(seconds)}


def _smac(bench, stream, cores, seed):
    waiting = math.ceil(TRAINING_SHARE * stream.count)
    budget = TRAINING_BUDGET * sum(measure(stream, "plain", 1, 0)["seconds"])
    trained = []
    for own_seed in range(seed * cores, (seed + 1) * cores):
        place = stream.folder / f"smac-training-{own_seed}.json", stream.space_hash
        trained.append(
            ledger.recall(*place)
            or ledger.keep(*place, train_smac(bench, waiting, budget, own_seed))
        )
    configs = [training["config"] for training in trained]
    result = bench.follow(partial(TrainedOnce, configs=configs, waiting=waiting), cores, seed)
    training = max(training["seconds"] for training in trained)  # they train side by side
    return result | {"configs": configs, "waiting": waiting, "training": training}


def _live(stream, policy, cores, seed, experience, practice=False):
    with (
        tempfile.TemporaryDirectory() as folder,
        Stream(
            stream.load_solver(),
            cores=cores,
            policy=policy,
            seed=seed,
            time_limit=stream.limit,
            experience=experience,
            practice=practice,
            store=Path(folder, "store.sqlite"),
        ) as live,
    ):
        seconds, objectives = [], []
        for file in stream.files:
            started = time.monotonic()  # not the answer's time, which leaves out the commit
            answer = live.solve(file)
            solved = answer.status in (Status.OPTIMAL, Status.INFEASIBLE)
            seconds.append(time.monotonic() - started if solved else stream.limit)
            objectives.append(answer.objective if solved else None)
            if practice:
                time.sleep(seconds[-1])
        races = [row.race for row in live.store.races(live.name)]
    # The first run of a race is never replaced, so it lasts as long as the solving does.
    solving, runs = [race.runs[0].seconds for race in races], [*map(winning_run, races)]
    return {"seconds": seconds, "objectives": objectives, "solving": solving, "runs": runs}
