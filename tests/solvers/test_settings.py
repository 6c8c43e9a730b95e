"""The spaces and settings files of the ready exact solvers, against the solvers themselves."""

import sys

import numpy as np
import pytest

from paceline.errors import UsageError
from paceline.solvers.embedded import as_type_of
from paceline.solvers.registry import load_solver
from tests.solvers import native
from tests.solvers.direct import (
    SOLVERS,
    every_solver,
    mip_solvers,
    warm,
)

GAP_SETTING = {
    "highs": "mip_rel_gap",
    "scip": "limits/gap",
    "cplex": "mip.tolerances.mipgap",
    "gurobi": "MIPGap",
    "cpsat": "relative_gap_limit",
}


def as_loaded(call, name, config, folder):
    """Pairs of what we wrote and what the solver itself then holds."""
    path = folder / "settings.prm"
    path.write_text(load_solver(name).write_settings(config))
    loaded = call(getattr(native, name), path, list(config))
    assert len(loaded) >= len(config) - 4  # SCIP's bundles are no parameters of its own
    return {n: as_type_of(value, config[n]) for n, value in loaded.items()}, loaded


@every_solver
def test_the_installed_release_has_every_parameter_of_the_space(call, name):
    installation = call(warm, name, {})
    assert installation.missing == ()
    assert installation.version[0].isdigit()


@every_solver
def test_the_defaults_of_the_space_are_the_solvers_own(call, name, tmp_path):
    parameters = load_solver(name).space.parameters
    ours, theirs = as_loaded(call, name, {n: p.default for n, p in parameters.items()}, tmp_path)
    assert ours == theirs


@every_solver
def test_the_solver_itself_loads_the_settings_that_we_write(call, name, tmp_path):
    for config in load_solver(name).space.sample(np.random.default_rng(0), 10):
        changes = load_solver(name).changes(config)
        ours, theirs = as_loaded(call, name, changes, tmp_path)
        assert ours == theirs


@every_solver
def test_written_settings_read_back_as_a_windows_editor_saves_them(call, name, tmp_path):
    solver, path = load_solver(name), tmp_path / "my réglages.TXT"
    (config,) = solver.space.sample(np.random.default_rng(1), 1)
    text = solver.write_settings(config)
    path.write_text(f"{text}\n# a comment\n\n", encoding="utf-8-sig", newline="\r\n")
    settings = solver.read_settings(path)
    assert solver.write_settings(settings) == text
    call(warm, name, settings)


@every_solver
def test_a_malformed_settings_file_is_refused_with_its_line(name, tmp_path):
    path = tmp_path / "settings"
    path.write_text("# fine\n\nnonsense\n")
    with pytest.raises(UsageError, match="settings:3: expected"):
        load_solver(name).read_settings(path)


@every_solver
def test_an_unknown_setting_or_a_bad_value_is_refused_by_name(call, name):
    with pytest.raises(UsageError, match=r"has no .* 'nonsense'"):
        call(warm, name, {"nonsense": "1"})
    known = list(load_solver(name).space.parameters)[-1]
    for value in "nonsense", "-99999999999.5":
        with pytest.raises(UsageError, match=f"'{value}' for its .* '{known}'"):
            call(warm, name, {known: value})


@pytest.mark.parametrize("name", SOLVERS[1:])
def test_a_missing_library_names_its_extra(name, monkeypatch):
    solver = load_solver(name)
    monkeypatch.setitem(sys.modules, solver.module, None)
    with pytest.raises(UsageError, match=rf'pip install "\.\[{name}\]"'):
        solver.warm({})


@mip_solvers
def test_the_users_gap_is_reported(call, name):
    assert call(warm, name, {GAP_SETTING[name]: "0.02"}).gap == 0.02


@pytest.mark.parametrize(
    ("name", "text", "settings"),
    [
        (
            "scip",
            "emphasis: heuristics: off\nlp/pricing = s",
            {"heuristics": "off", "lp/pricing": "s"},
        ),
        ("cplex", "CPX_PARAM_EPGAP 0.01", {"mip.tolerances.mipgap": "0.01"}),
        ("gurobi", "mipfocus\t1", {"mipfocus": "1"}),
        ("cpsat", 'subsolvers:"core", subsolvers: "max_lp"', {"subsolvers": '["core", "max_lp"]'}),
        ("cadical", "--no-elim --block --walk=false", {"elim": "0", "block": "1", "walk": "0"}),
    ],
)
def test_the_solvers_other_spellings_are_read(call, name, text, settings, tmp_path):
    (tmp_path / "settings").write_text(text)
    assert load_solver(name).read_settings(tmp_path / "settings") == settings
    call(warm, name, settings)


@pytest.mark.parametrize("name", ["scip"])
def test_scip_expands_its_bundles_from_our_file_as_we_do_in_a_run(call, name, tmp_path):
    solver, path = load_solver(name), tmp_path / "scip.set"
    for config in solver.space.sample(np.random.default_rng(2), 10):
        path.write_text(solver.write_settings(config))
        assert call(native.scip_as_configured, config).items() <= call(native.scip, path).items()
