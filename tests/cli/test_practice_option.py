import pytest

from paceline import stream
from paceline.cli import main
from paceline.errors import UsageError
from tests.solvers.command.programs import write_solver


@pytest.mark.parametrize("command", ["serve --port 0", "solve -"])
@pytest.mark.parametrize(
    ("options", "practises"), [("highs", True), ("highs --no-practice", False), ("{own}", False)]
)
def test_only_a_ready_solver_practises_unless_told_not_to(
    tmp_path, monkeypatch, command, options, practises
):
    asked = []

    def note_and_stop(*_, practice, **__):
        asked.append(practice)
        raise UsageError("far enough")

    monkeypatch.setattr(stream, "Stream", note_and_stop)
    own = write_solver(tmp_path, "echo DONE")
    main([word.format(own=own) for word in f"{command} --solver {options}".split()])
    assert asked == [practises]
