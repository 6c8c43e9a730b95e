"""solve, status, export, suggest, experience and demo, as a shell calls them."""

import json
import os
import pty
import signal
import subprocess
import sys

import highspy
import pytest

from paceline.cli import main
from paceline.problems.families import generate
from paceline.store import Store
from tests.actors import write_model

PACELINE = [sys.executable, "-m", "paceline"]
KEYS = {"instance", "status", "objective", "seconds", "config", "seed", "bound", "gap", "checked"}


@pytest.fixture
def call(capsys):
    def call(*words, status=0):
        assert main(list(map(str, words))) == status
        printed = capsys.readouterr()
        if "--json" in words:
            return [json.loads(line) for line in printed.out.splitlines()]
        return printed.out + printed.err

    return call


def test_a_folder_is_solved_in_order_and_a_bad_file_sets_the_exit_status(tmp_path, call):
    (folder := tmp_path / "Modèles du jour").mkdir()
    write_model(folder, 2, "b.LP"), write_model(folder, 1, "a.lp")
    (folder / "c.lp").touch(), (folder / "README.md").write_text("no instance")
    lines = call("solve", folder, "--json", status=1)
    assert [line["objective"] for line in lines] == [1, 2, None]
    assert all(line.keys() >= KEYS for line in lines)
    assert "c.lp" in lines[2]["error"]


def test_paths_are_answered_as_they_arrive_and_an_interrupt_keeps_the_races(tmp_path):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*PACELINE, "solve", "-", "--json"], **pipes) as process:
        for optimum, form in ((1, "\ufeff{}\r\n"), (2, "\n{}\r\r")):
            process.stdin.write(form.format(write_model(tmp_path, optimum)).encode())
            process.stdin.flush()
            assert json.loads(process.stdout.readline())["objective"] == optimum
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
        assert b"Traceback" not in process.stderr.read()
    with Store() as store:
        assert [row.objective for row in store.races("highs") if row.purpose == "answer"] == [1, 2]


@pytest.mark.parametrize("options", [["--json"], ["--cores", "16"]])
def test_a_reader_that_hangs_up_ends_the_command_in_silence(tmp_path, options):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*PACELINE, "solve", "-", *options], **pipes) as process:
        process.stdout.close()
        process.stdin.write(f"{write_model(tmp_path)}\n".encode())
        process.stdin.flush()
        assert (process.wait(), process.stderr.read()) == (141, b"")


def test_a_terminal_gets_colours_and_a_file_name_cannot_steer_it(tmp_path):
    models = [write_model(tmp_path, name=name) for name in ("[red]a.lp", "b\x1b[2J.lp")]
    screen, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    environment.pop("NO_COLOR", None)
    subprocess.run([*PACELINE, "solve", *models], stdout=terminal, env=environment, check=True)
    shown = b""
    while b"won by" not in shown:
        shown += os.read(screen, 1 << 16)
    os.close(screen), os.close(terminal)
    assert all(part in shown for part in (b"[red]a.lp", b"\x1b[32moptimal", b"2 instances"))
    assert b"\x1b[2J" not in shown


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["solve"], "at least one instance"),
        (["solve", "a.lp", "--set", "presolve"], "NAME=VALUE"),
        (["solve", "a.lp", "--memory-limit", "lots"], "not a size"),
        (["solve", "a.lp", "--cores", "two"], "two"),
        (["solve", "a.lp", "--policy", "best"], "no policy"),
        (["solve", "a.lp", "--stream", "caf\udce9"], "not UTF-8"),
        (["export"], "no store"),
    ],
)
def test_a_wrong_call_exits_with_2(call, words, message):
    assert message in call(*words, status=2)


def test_status_and_export_show_the_champion_in_a_file_that_highs_reads(tmp_path, call):
    assert "No streams" in call("status")
    call("solve", write_model(tmp_path), "--set", "mip_allow_restart=false", "--stream", "daily")
    [facts] = call("status", "--json")
    assert (facts["stream"], facts["races"]) == ("daily", 1)
    call("export", "--out", tmp_path / "best.opt")
    highs = highspy.Highs()
    assert highs.readOptions(str(tmp_path / "best.opt")) == highspy.HighsStatus.kOk
    assert highs.getOptionValue("mip_allow_restart")[1] is False


def test_an_export_never_overwrites_the_store(tmp_path, call, store_path):
    call("solve", write_model(tmp_path), "--cores", 1)
    for command in (["export", "--out"], ["experience", "export"]):
        assert "the store itself" in call(*command, store_path, status=2)
    assert call("status", "--json")[0]["races"] == 1


def test_a_suggestion_is_a_settings_file_that_solve_takes(tmp_path, call):
    [auction] = generate("regions", 1, tmp_path, sizes={"goods": 25, "bids": 70})
    [line] = call("suggest", auction, "--out", tmp_path, "--json")
    assert line["neighbours"][0]["source"] in ("regions", "arbitrary")
    [answer] = call("solve", auction, "--config", line["settings_file"], "--freeze", "--json")
    assert answer["config"] == line["config"]


def test_without_experience_the_suggestion_is_the_defaults(tmp_path, call):
    [line] = call("suggest", write_model(tmp_path), "--no-experience", "--json")
    assert (line["neighbours"], line["settings"]) == ([], "")


def test_experience_travels_between_stores_without_paths(tmp_path, call):
    call("solve", write_model(tmp_path, name="secret.lp"), "--cores", 2, "--stream", "daily")
    call("experience", "export", shared := tmp_path / "shared.json")
    assert not any(word in shared.read_text() for word in ("secret", str(tmp_path)))
    for _ in range(2):
        call("experience", "import", shared, "--store", tmp_path / "other.sqlite")
    listed = call("experience", "list", "--store", tmp_path / "other.sqlite", "--json")
    assert [line["source"] for line in listed if line["origin"] == "imported"] == ["daily"]


def test_the_demo_compares_with_plain_highs_and_leaves_the_store_alone(call, store_path):
    shown = call("demo", "--count", 2, "--cores", 2)
    assert all(part in shown for part in ("plain HiGHS", "2 of 2 optima agree", "of this family"))
    assert not store_path.exists()


def test_help_loads_no_heavy_library():
    script = "import sys, paceline.cli as c; c.main(['--help']); sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0
