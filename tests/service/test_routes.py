import bz2
import gzip
import lzma
import socket

import pytest

from tests.service.serving import Service, knapsack

MODEL, BEST = knapsack(1)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("service")


@pytest.fixture(scope="module")
def service(folder):
    limits = "--max-upload", "100K", "--max-unpacked", "1M"
    with Service(folder / "store.sqlite", "--gap", 0, *limits) as running:
        yield running


def test_it_listens_on_loopback_by_default(service):
    assert service.url.startswith("http://127.0.0.1:")
    assert service.get("/health").json()["status"] == "ok"


def test_solve_returns_the_checked_answer_with_values(service):
    answer = service.send("/solve", MODEL, "montag früh.lp").json()
    assert (answer["status"], answer["objective"]) == ("optimal", pytest.approx(BEST))
    assert answer["instance"] == "montag früh.lp"
    assert answer["values"]["one"] == 1
    assert "rows" in answer["checked"]


def test_an_lp_comes_with_its_duals(service):
    answer = service.send("/solve", b"Minimize\n 3 x\nSubject To\n need: x >= 2\nEnd\n").json()
    assert answer["duals"] == {"need": pytest.approx(3)}


def test_a_job_is_accepted_at_once_and_answered_later(service):
    reply = service.send("/jobs", MODEL, data={"time_limit": "100", "gap": "0"})
    assert (reply.status_code, reply.json()["status"]) == (202, "queued")
    assert service.outcome(reply.json())["objective"] == pytest.approx(BEST)


def test_a_repeated_key_returns_the_first_job(service):
    sent = [service.send("/jobs", MODEL, headers={"Idempotency-Key": k}) for k in "aab"]
    first, again, other = (reply.json()["id"] for reply in sent)
    assert first == again != other


def test_cancelling_an_ended_job_leaves_its_answer(service):
    answer = service.outcome(service.send("/jobs", MODEL).json())
    assert service.request("DELETE", f"/jobs/{answer['id']}").json() == answer


@pytest.mark.parametrize("method", ["GET", "DELETE"])
def test_an_unknown_job_is_not_found(service, method):
    assert service.request(method, "/jobs/nothing").status_code == 404


@pytest.mark.parametrize(
    ("name", "pack"),
    [("a.LP.GZ", gzip.compress), ("a.lp.bz2", bz2.compress), ("a.lp.xz", lzma.compress)],
)
def test_a_compressed_file_is_solved(service, name, pack):
    assert service.send("/solve", pack(MODEL), name).json()["objective"] == pytest.approx(BEST)


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zst"])
def test_a_damaged_archive_is_refused_by_name(service, suffix):
    reply = service.send("/jobs", gzip.compress(MODEL)[:10] + b"\xff" * 50, f"a.lp.{suffix}")
    assert reply.status_code == 422
    assert reply.json()["detail"].startswith(f"a.lp.{suffix}: ")


def test_a_bad_instance_is_an_error_under_the_clients_name(service, folder):
    answer = service.send("/solve", b"", "empty.lp").json()
    assert (answer["status"], answer["error"]) == ("error", "empty.lp: the file is empty")
    assert str(folder) not in service.get("/").text


def test_a_files_name_is_never_a_path(service, folder):
    for name in ("../../../escaped.lp", f"{folder}/escaped.lp"):
        assert service.send("/solve", MODEL, name).json()["status"] == "optimal"
    assert not list(folder.rglob("escaped*"))


@pytest.mark.parametrize(
    "field",
    [{"solver": "x.toml"}, {"time_limit": "0"}, {"time_limit": "nan"}, {"gap": "-1"}, {"gap": "x"}],
)
def test_a_wrong_field_is_refused(service, field):
    assert service.send("/jobs", MODEL, data=field).status_code == 422


def test_a_path_in_place_of_contents_is_refused(service, folder):
    (folder / "mine.lp").write_bytes(MODEL)
    reply = service.request("POST", "/solve", data={"instance": str(folder / "mine.lp")})
    assert reply.status_code == 422
    assert "multipart field 'instance'" in reply.json()["detail"]


def test_a_large_upload_is_refused_before_it_is_sent(service):
    port = int(service.url.rpartition(":")[2])
    with socket.create_connection(("127.0.0.1", port), timeout=60) as connection:
        connection.sendall(
            b"POST /jobs HTTP/1.1\r\nHost: localhost\r\nContent-Length: 999999999\r\n\r\n"
        )
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_a_large_upload_that_states_no_length_is_refused(service):
    head = b'--b\r\nContent-Disposition: form-data; name="instance"; filename="a.lp"\r\n\r\n'
    body = iter([head, b"x" * 200_000, b"\r\n--b--\r\n"])
    headers = {"Content-Type": "multipart/form-data; boundary=b"}
    assert service.request("POST", "/jobs", content=body, headers=headers).status_code == 413


@pytest.mark.parametrize("name", ["a.lp.gz", "a.lp"])
def test_a_small_file_that_unpacks_past_the_limit_is_refused(service, name):
    reply = service.send("/jobs", gzip.compress(b" " * (2 << 20)), name)
    assert reply.status_code == 413
    assert "--max-unpacked" in reply.json()["detail"]


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://other.invalid"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Host": "rebound.invalid", "Origin": "http://rebound.invalid"},
        {"Host": "127.0.0.1.rebound.invalid"},
        {"Host": "["},
    ],
)
def test_a_page_of_another_origin_can_neither_send_nor_read(service, headers):
    assert service.send("/jobs", MODEL, headers=headers).status_code == 403
    assert service.get("/", headers=headers).status_code == 403


def test_its_own_origin_is_served(service):
    assert service.send("/solve", MODEL, headers={"Origin": service.url}).status_code == 200


def test_the_report_is_live(service):
    assert "just now.lp" not in service.get("/").text
    service.send("/solve", MODEL, "just now.lp")
    assert "just now.lp" in service.get("/").text


def test_openapi_describes_the_routes_and_every_field_of_an_answer(service):
    api = service.get("/openapi.json").json()
    assert set(api["paths"]) == {"/", "/health", "/solve", "/jobs", "/jobs/{id}"}
    assert "multipart/form-data" in api["paths"]["/solve"]["post"]["requestBody"]["content"]
    described = api["components"]["schemas"]["JobState"]["properties"]
    assert set(service.send("/solve", MODEL).json()) <= set(described)
