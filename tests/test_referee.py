"""Which claims stand, on real processes."""

import pytest

from paceline.records import Ending, Status
from paceline.store import Store
from tests.actors import endings, race, stream_of, write_model


def test_a_false_optimum_does_not_win_and_is_barred(tmp_path):
    liar = "sleep 0.5; optimal 18"
    answer, result = race(tmp_path, "hold 17; sleep 1; optimal 17", liar)
    assert (answer.status, answer.objective) == (Status.OPTIMAL, 17)
    assert endings(result) == [Ending.FINISHED, Ending.VOID]
    with Store() as store:
        assert store.barred("actor") == [{"script": liar}]


def test_the_defaults_can_be_void_but_are_never_barred(tmp_path):
    answer, result = race(tmp_path, "sleep 0.5; optimal 18", "hold 17; sleep 1; optimal 17")
    assert (answer.objective, result.winners) == (17, (1,))
    with Store() as store:
        assert store.barred("actor") == []


def test_results_within_the_gap_raise_no_alarm(tmp_path):
    scripts = "hold 10000; spin", "sleep 0.5; optimal 10001"
    answer, result = race(tmp_path, *scripts, optimum=10000, gap=5e-4)
    assert (answer.status, answer.objective) == (Status.OPTIMAL, 10001)
    assert endings(result) == [Ending.STOPPED, Ending.FINISHED]


@pytest.mark.parametrize("lie", ["infeasible", "unbounded"])
@pytest.mark.parametrize("defaults_race", [True, False])
def test_a_quick_claim_of_no_optimum_waits_for_the_defaults(tmp_path, lie, defaults_race):
    defaults = "sleep 0.2; optimal 17"
    answer, result = race(tmp_path, lie, defaults if defaults_race else "spin", defaults=defaults)
    assert (answer.status, answer.objective, answer.winner) == (Status.OPTIMAL, 17, "defaults")
    assert result.runs[0].ending is Ending.VOID


def test_a_config_that_the_defaults_have_confirmed_is_believed_from_then_on(tmp_path):
    for runs in (2, 1):  # in two streams, so that the ruling has to come from the store
        stream, races = stream_of("infeasible", defaults="sleep 0.2; infeasible")
        with stream:
            assert stream.solve(write_model(tmp_path)).status is Status.INFEASIBLE
        assert (len(races[0].runs), races[0].winners) == (runs, (0,))


def test_a_claim_that_is_unconfirmed_at_the_time_limit_is_only_mentioned(tmp_path):
    answer, result = race(tmp_path, "spin", "infeasible", time_limit=1)
    assert answer.status is Status.TIMEOUT
    assert "claims infeasible" in answer.note
    assert result.winners == ()


@pytest.mark.parametrize(
    "fault", ["optimal 16", "optimal 17.5", "optimal nan", "optimal 20 17", "crash", "vanish"]
)
def test_a_wrong_or_missing_result_never_wins(tmp_path, fault):
    answer, result = race(tmp_path, "sleep 0.5; optimal 17", fault)
    assert (answer.objective, answer.winner) == (17, "defaults")
    assert "rows" in answer.checked
    assert endings(result) == [Ending.FINISHED, Ending.FAILED]


def test_an_incumbent_that_does_not_check_voids_nothing(tmp_path):
    answer, _ = race(tmp_path, "hold 3; spin", "sleep 0.3; optimal 17")
    assert (answer.status, answer.objective) == (Status.OPTIMAL, 17)


def test_an_audit_by_the_defaults_times_them_and_bars_a_liar(tmp_path, caplog):
    stream, _ = stream_of("optimal 18", defaults="sleep 0.1; optimal 17", measure=1.0)
    with stream:
        stream.solve(write_model(tmp_path))
    with Store() as store:
        [row] = store.races("actor")
        assert store.barred("actor") == [{"script": "optimal 18"}]
    assert row.plain_seconds >= 0.1
    assert "the answer that was given is wrong" in caplog.text
