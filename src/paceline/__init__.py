"""Race solver configurations on each instance, and learn from every race."""

from importlib import import_module
from typing import Any

# Imported on first use, so that `paceline --help` and the worker processes start quickly.
_HOMES = {
    "Answer": "paceline.answer",
    "Cancel": "paceline.cancel",
    "FunctionSolver": "paceline.solvers.function",
    "PacelineError": "paceline.errors",
    "Space": "paceline.space",
    "Status": "paceline.records",
    "Stream": "paceline.stream",
    "milp": "paceline.plugins.scipy",
    "tune": "paceline.tuning",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'paceline' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
