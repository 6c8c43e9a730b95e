import socket
from collections import Counter

import httpx
import psutil
import pytest

from paceline.cli import main
from paceline.service import server
from paceline.store import Purpose, Store
from tests.service.serving import Service, knapsack, send_through_a_kill, until
from tests.solvers.command.programs import write_solver


@pytest.fixture
def held_back(tmp_path):
    """A solver that runs until the file `go` exists, and then returns the instance's number."""
    script = (
        f'echo $$ >> "{tmp_path}/pids"; until [ -e "{tmp_path}/go" ]; do sleep 0.05; done\n'
        'echo "cost $(cat "$1")"; echo DONE'
    )
    return "--solver", write_solver(tmp_path, script)


def runs(folder):
    """Those of `held_back` that are alive."""
    pids = (folder / "pids").read_text().split() if (folder / "pids").exists() else []
    return [pid for pid in pids if psutil.pid_exists(int(pid))]


def test_a_full_queue_answers_429_and_cancelling_makes_room(store_path, tmp_path, held_back):
    with Service(store_path, *held_back, "--max-jobs", 2) as service:
        running, queued = (service.send("/jobs", b"1").json() for _ in range(2))
        until(lambda: runs(tmp_path))
        assert (service.status(running), service.status(queued)) == ("running", "queued")
        for path, headers in [("/jobs", {}), ("/solve", {}), ("/jobs", {"Idempotency-Key": "k"})]:
            refused = service.send(path, b"1", headers=headers)
            assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1")

        for job in (queued, running):
            assert service.request("DELETE", f"/jobs/{job['id']}").json()["status"] == "cancelled"
        until(lambda: not runs(tmp_path))
        (tmp_path / "go").touch()
        assert service.send("/solve", b"7").json()["objective"] == 7
        assert service.status(queued) == service.status(running) == "cancelled"


def test_hanging_up_cancels_the_race(store_path, tmp_path, held_back):
    with Service(store_path, *held_back) as service:
        service.get("/health")
        with pytest.raises(httpx.ReadTimeout):
            service.send("/solve", b"1", timeout=1)
        until(lambda: service.get("/health").json()["jobs"] == 0 and not runs(tmp_path))


def test_jobs_outlive_a_kill_and_a_stop_and_ended_ones_stay_ended(store_path, tmp_path, held_back):
    with Service(store_path, *held_back) as service:
        jobs = [service.send("/jobs", text).json() for text in (b"1", b"2", b"3")]
        service.request("DELETE", f"/jobs/{jobs[1]['id']}")
        until(lambda: runs(tmp_path))
        service.kill()
        service.start()
        until(lambda: service.status(jobs[0]) == "running")
        service.process.terminate()
        assert service.process.wait() == 0
        (tmp_path / "go").touch()
        service.start()
        outcomes = [service.outcome(job) for job in jobs]
        assert [each.get("objective", each["status"]) for each in outcomes] == [1, "cancelled", 3]
        service.kill()
        assert [service.start().outcome(jobs[0]), *map(service.outcome, jobs[1:])] == outcomes


def test_many_clients_through_a_kill_get_each_answer_once(store_path):
    with Service(store_path, "--gap", 0) as service:
        outcomes, unfinished = send_through_a_kill(service, clients=8, jobs=40)
    assert unfinished
    assert {n: round(each["objective"]) for n, each in outcomes.items()} == {
        number: knapsack(number)[1] for number in range(40)
    }
    with Store(store_path) as store:
        raced = Counter(r.instance for r in store.races("highs") if r.purpose is Purpose.ANSWER)
    assert len(raced) == 40
    assert raced.total() <= 41  # the kill may fall between a race and its job's end


def test_idle_cores_practise(store_path):
    with Service(store_path) as service, Store(store_path) as store:
        service.send("/solve", knapsack(1)[0])
        until(lambda: any(row.purpose is Purpose.PRACTICE for row in store.races("highs")))


def test_with_a_token_only_health_is_open(store_path, held_back):
    with Service(store_path, *held_back, token="sesame") as service:
        assert service.get("/health").status_code == 200
        for wrong in ("", "Bearer", "Bearer sesam", "sesame", "Basic ???", b"Bearer \xe9"):
            assert service.send("/jobs", b"1", headers={"Authorization": wrong}).status_code == 401
        assert service.get("/").status_code == 401
        assert service.get("/", auth=("anyone", "sesame")).status_code == 200
        right = {"Authorization": "Bearer sesame", "Host": "solver.invalid"}
        assert service.send("/jobs", b"1", headers=right).status_code == 202
        elsewhere = right | {"Origin": "http://other.invalid"}
        assert service.send("/jobs", b"1", headers=elsewhere).status_code == 403


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "solver.invalid"])
def test_any_address_but_loopback_needs_a_token(host, monkeypatch, capsys):
    monkeypatch.setenv("PACELINE_TOKEN", "")
    monkeypatch.setattr(server, "listen", lambda *_: pytest.fail("it went on to listen"))
    assert main(["serve", "--host", host]) == 2
    assert "needs a token" in capsys.readouterr().err


def test_a_port_in_use_is_a_clear_error(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["serve", "--port", str(taken.getsockname()[1])]) == 2
    assert "try another --port" in capsys.readouterr().err
