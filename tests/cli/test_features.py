import json

from paceline.cli import main
from paceline.problems.families import generate


def test_a_bad_file_gets_its_error_and_the_others_their_features(tmp_path, capsys):
    generate("random-qap", 1, tmp_path, sizes={"facilities": 12}, spread=0)
    (tmp_path / "broken.tsp").write_text("DIMENSION: many\n")
    assert main(["features", str(tmp_path), "--json"]) == 1
    broken, whole = map(json.loads, capsys.readouterr().out.splitlines())
    assert "broken.tsp:1: 'many'" in broken["error"]
    assert whole["features"]["elements"] == 12


def test_the_reader_follows_the_kind_of_the_instance(tmp_path, capsys):
    (path,) = generate("knapsack", 1, tmp_path)
    assert main(["features", str(path)]) == 0
    name, *lines = capsys.readouterr().out.splitlines()
    assert name == str(path)
    assert len({line.split()[0]: float(line.split()[1]) for line in lines}) > 5
