import math

from paceline.records import Claim, Status
from paceline.solvers.base import Job
from paceline.tracks.base import Cause, End, Incumbent
from paceline.tracks.simulated import SimulatedHeat, Trace

DONE, HELD = Claim(Status.OPTIMAL), Claim(Status.FEASIBLE)


class Scripted(SimulatedHeat):
    """Run k follows the k-th trace. `caps` lists each recording that was paid for."""

    def __init__(self, *traces):
        super().__init__()
        self.traces, self.caps = traces, []
        for _ in traces:
            self.start(None, Job({}))

    def record(self, run, solver, job, cap):
        self.caps.append((run, cap))
        trace = self.traces[run % len(self.traces)]
        seen = tuple(incumbent for incumbent in trace.incumbents if incumbent[0] <= cap)
        return trace if trace.seconds <= cap else Trace(Cause.STOPPED, cap, incumbents=seen)


def finishing(seconds, *incumbents):
    return Trace(Cause.RETURNED, seconds, DONE, incumbents=tuple((t, HELD) for t in incumbents))


def test_each_run_is_capped_at_the_best_time_so_far():
    heat = Scripted(finishing(5), finishing(9), finishing(2), finishing(3))
    assert heat.next_event(None) == End(2, Cause.RETURNED, 2, 2, DONE)
    assert heat.caps == [(0, math.inf), (1, 5), (2, 5), (3, 2)]


def test_stopped_runs_show_nothing_that_happened_after_they_were_stopped():
    heat = Scripted(finishing(5, 4), finishing(2))
    heat.next_event(None)
    heat.stop(0)
    assert heat.next_event(None) == End(0, Cause.STOPPED, 2, 2)
    assert (heat.now(), len(heat.caps)) == (2, 2)


def test_events_come_in_simulated_order_and_capped_runs_go_on_if_the_race_does():
    heat = Scripted(finishing(2, 1.5), finishing(5, 1, 4))
    events = [(heat.next_event(None), heat.now()) for _ in range(5)]
    assert [(type(event), event.run, now) for event, now in events] == [
        (Incumbent, 1, 1),
        (Incumbent, 0, 1.5),
        (End, 0, 2),
        (Incumbent, 1, 4),
        (End, 1, 5),
    ]
    assert heat.caps == [(0, math.inf), (1, 2), (1, math.inf)]


def test_a_crash_caps_no_other_run():
    heat = Scripted(Trace(Cause.CRASHED, 1), finishing(5))
    assert [heat.next_event(None).cause for _ in range(2)] == [Cause.CRASHED, Cause.RETURNED]
    assert heat.caps == [(0, math.inf), (1, math.inf)]


def test_a_timeout_moves_the_clock_and_a_late_run_is_timed_from_its_own_start():
    heat = Scripted(finishing(5))
    assert (heat.next_event(3), heat.now()) == (None, 3)
    late = heat.start(None, Job({}))
    assert heat.next_event(None).run == 0
    assert (heat.next_event(None), heat.now()) == (End(late, Cause.RETURNED, 5, 5, DONE), 8)


def test_an_interrupt_ends_one_wait():
    heat = Scripted(finishing(5))
    heat.interrupt()
    assert heat.next_event(None) is None
    assert heat.next_event(None).run == 0
