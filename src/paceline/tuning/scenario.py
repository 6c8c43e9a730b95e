"""An irace scenario as a plan, with its target runner as the solver."""

import glob
import os
import shlex
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from paceline.errors import UsageError
from paceline.records import Aim, Config
from paceline.solvers.command import Irace, escape
from paceline.solvers.command.target_runner import Listing, TargetRunner
from paceline.space import Parameter, Space
from paceline.space.expressions import parameter_named
from paceline.space.irace import read_irace
from paceline.space.lines import errors_at, read_lines
from paceline.tuning.plan import Plan
from paceline.tuning.race import Method
from paceline.tuning.scenario_file import Settings, read_settings
from paceline.tuning.scoring import ByObjective, ByReportedTime, Scoring

_OUR_PLACEHOLDERS = {
    "{configurationID}": "{config_id}",
    "{instanceID}": "{instance_id}",
    "{bound}": "{time_limit}",
    "{targetRunnerArgs}": "{params}",
}


def read_scenario(path: Path, given: Plan, time_limit: float | None) -> Plan:
    """What the caller has `given` overrides the file. Its paths are relative to its folder."""
    settings, home = read_settings(path), path.absolute().parent
    capping = settings.capping
    if capping is None:
        capping = bool(settings.max_time and settings.bound_max)
    if capping and not settings.bound_max:
        raise UsageError(f"{path}: capping needs 'boundMax'")
    if not (budget := given.budget or settings.max_experiments):
        raise UsageError(
            f"{path}: the budget is counted in runs, not in time; "
            "set 'maxExperiments' or give --budget"
        )
    space, starts = _space(settings, home)
    training = _listings(
        given.instances, home, settings.train_instances_dir, settings.train_instances_file
    )
    if not training:
        raise UsageError(
            f"{path}: names no instance; set 'trainInstancesDir' or 'trainInstancesFile'"
        )
    by_mean = settings.test_type.startswith("t") if settings.test_type else capping
    directory = _within(home, settings.exec_dir) if settings.exec_dir else Path.cwd()
    with errors_at(f"{path}: "):
        runner = _runner(settings, home, space, directory)
    return Plan(
        runner,
        training,
        _listings(given.test, home, settings.test_instances_dir, settings.test_instances_file),
        budget,
        settings.seed,
        # Like irace, one run at a time unless asked: a runner may share files between its runs.
        given.cores if given.cores is not None else max(1, settings.parallel),
        given.deterministic or settings.deterministic,
        starts,
        Method(by_mean, capping, settings.first_test, settings.confidence),
        _scoring(settings, time_limit or settings.target_runner_timeout or None),
        directory,
    )


def _within(home: Path, name: str) -> Path:
    return home / os.path.expanduser(name)  # noqa: PTH111 - Path's raises for an unknown user


def _scoring(settings: Settings, timeout: float | None) -> Scoring:
    if not settings.bound_max:
        return ByObjective(timeout)
    return ByReportedTime(settings.bound_max, settings.bound_digits, settings.bound_par, timeout)


def _runner(settings: Settings, home: Path, space: Space, directory: Path) -> TargetRunner:
    runner = escape(str(_within(home, settings.target_runner)))
    line = settings.target_cmdline
    if not settings.bound_max:
        line = line.replace("{bound}", "")
    for theirs, ours in _OUR_PLACEHOLDERS.items():
        line = line.replace(theirs, ours)
    words = [word.replace("{targetRunner}", runner) for word in _split(line)]
    launcher = settings.target_runner_launcher
    if not (launcher and "{targetRunner}" in line):
        words.insert(0, runner)
    if launcher:
        words.insert(0, escape(str(_within(home, launcher)) if "/" in launcher else launcher))
    if not os.path.isdir(directory):  # noqa: PTH112 - Path.is_dir raises on an overlong name
        raise UsageError(f"the folder {directory} of 'execDir' does not exist; create it")
    name = Path(os.path.normpath(home)).name
    # Aimed at quality, because the cost is what the runner prints, even where that is a time.
    return TargetRunner(
        words, space, Irace(), name=name, aim=Aim.QUALITY, exit_codes=[0], directory=directory
    )


def _space(settings: Settings, home: Path) -> tuple[Space, list[Config]]:
    """The first of the starting configs counts as the defaults."""
    forbidden = _within(home, settings.forbidden_file) if settings.forbidden_file else None
    space = read_irace(_within(home, settings.parameter_file), forbidden, settings.digits)
    if not settings.configurations_file:
        return space, []
    starts = _starts(read_lines(_within(home, settings.configurations_file)), space)
    return space.with_defaults(starts[0]) if starts else space, starts


def _starts(lines: Sequence[tuple[str, str]], space: Space) -> list[Config]:
    """From a table with a header. A value for an inactive parameter is dropped."""
    starts: list[Config] = []
    parameters: list[Parameter] = []
    for place, text in lines:
        with errors_at(place):
            cells = _split(text)
            if not parameters:
                parameters = [parameter_named(name, space.parameters) for name in cells]
                continue
            if len(cells) - len(parameters) not in (0, 1):  # R may write a row's name first
                raise UsageError(f"{len(cells)} values stand under {len(parameters)} names")
            row = zip(parameters, cells[-len(parameters) :], strict=True)
            values = {
                each.name: each.parse(cell) for each, cell in row if cell not in ("NA", "<NA>")
            }
            if (config := space.repair(values)) is None:
                raise UsageError("this config is forbidden")
            starts.append(config)
    return starts


def _listings(given: Iterable[Any], home: Path, folder: str, file: str) -> list[Listing]:
    found: list[Sequence[object]] = [[Path(path).absolute()] for path in given]
    root = _within(home, folder)
    if not found and file:
        for place, text in read_lines(_within(home, file)):
            with errors_at(place):
                first, *others = _split(text)
            found.append([root / first if folder else first, *others])
        if not found:
            raise UsageError(f"{_within(home, file)}: lists no instance")
    elif not found and folder:
        # Like irace and unlike Path.rglob, this follows links and keeps out of hidden folders.
        names = glob.glob("**", root_dir=root, recursive=True)  # noqa: PTH207
        if not (found := [[path] for path in sorted(map(root.joinpath, names)) if path.is_file()]):
            raise UsageError(f"{root}: is no folder, or holds no instance")
    return [Listing(number, tuple(map(str, words))) for number, words in enumerate(found, 1)]


def _split(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise UsageError(f"cannot read '{text}': {error}") from None
