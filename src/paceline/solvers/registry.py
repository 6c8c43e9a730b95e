"""Finding a solver by its name, its file, or the kind of an instance."""

from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name

from paceline.errors import UsageError
from paceline.solvers.base import Solver
from paceline.textfiles import format_suffix

READY_SOLVERS = {
    "highs": "paceline.solvers.highs:Highs",
    "scip": "paceline.solvers.scip:Scip",
    "cpsat": "paceline.solvers.cpsat:CpSat",
    "cplex": "paceline.solvers.cplex:Cplex",
    "gurobi": "paceline.solvers.gurobi:Gurobi",
    "cadical": "paceline.solvers.cadical:Cadical",
    "anneal": "paceline.solvers.anneal:Anneal",
}
_DEFAULT_FOR_A_KIND = ("highs", "cadical", "cpsat", "anneal")
_SHARED_SUFFIX = ".txt"  # of auctions and of flow shops

SolverChoice = str | Path | Solver | Sequence[str | Path | Solver]


def load_solver(name: str | Path) -> Solver:
    """A ready solver by its name, or any program by its TOML file."""
    if _is_solver_file(name):
        from paceline.solvers.command import load_command_solver

        return load_command_solver(Path(name))
    if (home := READY_SOLVERS.get(str(name).strip().lower())) is None:
        known = ", ".join(READY_SOLVERS)
        raise UsageError(f"no solver is named '{name}': give one of {known}, or a .toml file")
    solver: Solver = resolve_name(home)()
    return solver


def load_solvers(choice: SolverChoice) -> list[Solver]:
    """One solver or several, as objects or names in a list, or as names joined by commas."""
    if isinstance(choice, str):
        choice = [choice] if Path(choice).is_file() else choice.split(",")
    if not (chosen := choice if isinstance(choice, Sequence) else [choice]):
        raise UsageError("the list of solvers is empty; name at least one")
    return [load_solver(each) if isinstance(each, str | Path) else each for each in chosen]


def default_solver(instances: Sequence[Path]) -> str:
    """The solver for the first kind of instance that is among `instances`."""
    suffixes = {format_suffix(path) for path in instances} - {_SHARED_SUFFIX}
    for name in _DEFAULT_FOR_A_KIND:
        if suffixes.intersection(load_solver(name).reader.suffixes):
            return name
    from paceline.problems.landscape.flowshop import starts_as_flow_shop

    texts = [path for path in instances if format_suffix(path) == _SHARED_SUFFIX]
    return "anneal" if texts and starts_as_flow_shop(texts[0]) else _DEFAULT_FOR_A_KIND[0]


def _is_solver_file(name: str | Path) -> bool:
    return Path(name).suffix.lower() == ".toml"


def solver_address(solver: Solver) -> str:
    """What `load_solver` takes to find this solver again; empty if only Python code has it."""
    kind = f"{type(solver).__module__}:{type(solver).__name__}"
    if READY_SOLVERS.get(solver.name) == kind:
        return solver.name
    return str(getattr(solver, "source_file", None) or "")
