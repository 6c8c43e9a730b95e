"""The errors that users see. Each message names the place, the cause and the way out."""


class PacelineError(Exception):
    """Base of every error that paceline raises on purpose."""


class UsageError(PacelineError, ValueError):
    """The call is wrong: an option, a space, a solver file or a settings file."""


class InstanceError(PacelineError, ValueError):
    """One instance cannot be read or taken. The stream goes on."""


class SolutionError(PacelineError):
    """A solution does not fit its instance."""


class SeatRefusedError(PacelineError):
    """A licence has no seat for one more run, which is no fault of that run's config."""


class CancelledError(PacelineError):
    """The caller has withdrawn the instance."""


class StoreError(PacelineError):
    """The store cannot be read or written."""


def not_installed(what: str, extra: str) -> UsageError:
    """The error for a missing optional dependency, such as ``solver 'scip'``."""
    return UsageError(
        f'{what} is not installed: run  pip install ".[{extra}]"  in the paceline checkout'
    )
