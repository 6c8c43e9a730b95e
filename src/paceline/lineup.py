"""The solver or solvers of a stream, as one space, with the user's own settings applied."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from paceline.errors import UsageError
from paceline.problems.base import Reader
from paceline.records import Aim, Config, Value
from paceline.solvers.base import Installation, Solver, Versatile
from paceline.space import Space, choice_of_spaces
from paceline.tracks.base import Track

CHOICE = "solver"  # the parameter that picks among several solvers


@dataclass(frozen=True, slots=True)
class Member:
    solver: Solver
    space: Space  # what is raced
    fixed: Config  # the user's settings, which hold wherever a config is silent
    installation: Installation


class Lineup:
    """Installs `solvers` on `track`.

    `pins` are values that never vary; with several solvers each is named ``solver.parameter``.
    `own_defaults` are the user's settings, which then count as the defaults.
    """

    def __init__(
        self,
        solvers: Sequence[Solver],
        track: Track,
        pins: Mapping[str, Value] | None = None,
        own_defaults: Mapping[str, Value] | None = None,
    ) -> None:
        self.name = ",".join(solver.name for solver in solvers)
        self.reader = common_reader(solvers)
        self.aim = solvers[0].aim
        _check_compatible(solvers)
        if own_defaults and len(solvers) > 1:
            raise UsageError("a settings file is for one solver; use --set SOLVER.NAME=VALUE")
        pins_of = _split_pins(solvers, pins or {})
        self.members = {
            solver.name: _install(solver, track, pins_of[solver.name], own_defaults or {})
            for solver in solvers
        }
        spaces = {name: member.space for name, member in self.members.items()}
        self._mixed = len(spaces) > 1
        self.space = choice_of_spaces(CHOICE, spaces) if self._mixed else spaces[self.name]
        self.defaults = [self.join(name, space.default) for name, space in spaces.items()]
        """Each solver's defaults: the configs whose word is taken, and that get the last try."""
        installations = [member.installation for member in self.members.values()]
        self.version = ",".join(installation.version for installation in installations)
        self.gap = min(installation.gap for installation in installations)
        self.tolerance = max(installation.tolerance for installation in installations)
        self.needs_time_limit = self.aim is Aim.QUALITY and not all(
            installation.has_budget for installation in installations
        )
        self.parallel = all(solver.parallel for solver in solvers)

    def join(self, solver: str, config: Config) -> Config:
        """One solver's config, in the names of the lineup's space."""
        if not self._mixed:
            return config
        return {CHOICE: solver} | {f"{solver}.{name}": value for name, value in config.items()}

    def rivals(self, features: Mapping[str, float]) -> list[Config]:
        """The other solvers' defaults, and each solver's other methods for such an instance."""
        methods = (
            self.space.repair(self.join(name, changes))
            for name, member in self.members.items()
            if isinstance(member.solver, Versatile)
            for changes in member.solver.other_methods(features)
        )
        return [*self.defaults[1:], *(m for m in methods if m and m not in self.defaults)]

    def resolve(self, config: Config) -> tuple[Solver, Config]:
        """The solver that `config` chooses, and all that it is to be told in its own names."""
        member = self.members[str(config[CHOICE]) if self._mixed else self.name]
        own = _within(member.solver.name, config) if self._mixed else config
        return member.solver, member.fixed | own


def common_reader(solvers: Sequence[Solver]) -> Reader:
    """Of several solvers, the one that takes the fewest kinds of file says what all take."""
    return min((solver.reader for solver in solvers), key=lambda reader: len(reader.suffixes))


def _within(solver: str, values: Mapping[str, Value]) -> Config:
    prefix = f"{solver}."
    return {name[len(prefix) :]: value for name, value in values.items() if name.startswith(prefix)}


def _check_compatible(solvers: Sequence[Solver]) -> None:
    first, *others = solvers
    if len({solver.name for solver in solvers}) < len(solvers):
        raise UsageError("a solver is named twice")
    for other in others:
        kinds = set(first.reader.suffixes), set(other.reader.suffixes)
        nested = kinds[0] <= kinds[1] or kinds[1] <= kinds[0]
        # A reader without suffixes passes on the file itself, and any other a parsed instance.
        if other.aim != first.aim or not nested or any(kinds) != all(kinds):
            raise UsageError(
                f"'{first.name}' and '{other.name}' cannot race each other: "
                "they differ in their aim or in the instances that they take"
            )


def _split_pins(solvers: Sequence[Solver], pins: Mapping[str, Value]) -> dict[str, Config]:
    if len(solvers) == 1:
        return {solvers[0].name: dict(pins)}
    prefixes = tuple(f"{solver.name}." for solver in solvers)
    for name in pins:
        if not name.startswith(prefixes):
            raise UsageError(f"say which solver '{name}' is for, as in {prefixes[0]}{name}")
    return {solver.name: _within(solver.name, pins) for solver in solvers}


def _install(solver: Solver, track: Track, pins: Config, defaults: Mapping[str, Value]) -> Member:
    settings = {**defaults, **pins}
    inside = dict(_inside(solver.space, settings))
    fixed = {name: value for name, value in settings.items() if name not in inside}
    installation = track.install(solver, fixed | inside)
    space = solver.space
    if dropped := [name for name in (*installation.missing, *fixed) if name in space.parameters]:
        space = space.without(dropped)
    if inside := {name: value for name, value in inside.items() if name in space.parameters}:
        space = space.with_defaults(inside).pin({n: v for n, v in inside.items() if n in pins})
    # A solver may heed a parameter that its space holds inactive, and the user has asked for it.
    insisted = {n: v for n, v in inside.items() if n in pins or n not in space.default}
    return Member(solver, space, fixed | insisted, installation)


def _inside(space: Space, settings: Config) -> Iterable[tuple[str, Value]]:
    for name, value in settings.items():
        try:
            yield name, space.parameters[name].parse(value)
        except (KeyError, UsageError):
            continue  # the solver itself says whether it takes this one
