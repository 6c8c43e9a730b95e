"""The command line. Each command is one module, imported only when it is called."""

import os
import sys

from cyclopts import App, CycloptsError

from paceline.errors import PacelineError, UsageError

COMMANDS = {
    "demo": "Generate auctions, race them, and compare with the plain solver.",
    "solve": "Race solver configs on each instance, and learn from every race.",
    "status": "Show what each stream has learned.",
    "report": "Write an HTML report on whether racing helps.",
    "export": "Write a stream's champion in the solver's own settings format.",
    "suggest": "Suggest a config for each instance, without solving it.",
    "experience": "List, export and import what earlier streams have taught.",
    "tune": "Tune offline by iterated racing.",
    "replay": "Race on a recorded table of runtimes.",
    "features": "Print the features of each instance.",
    "generate": "Generate instances.",
    "check": "Validate a space or a solver file.",
    "serve": "Solve instances sent over HTTP.",
}

EXIT_FAILED, EXIT_WRONG_CALL, EXIT_INTERRUPTED, EXIT_PIPE_CLOSED = 1, 2, 130, 141


def main(arguments: list[str] | None = None) -> int:
    """Run a command and return its exit status."""
    app = App(
        name="paceline",
        help="Makes solvers faster while they work.",
        help_format="plaintext",
        result_action="return_value",
        exit_on_error=False,
        suppress_keyboard_interrupt=False,
    )
    for place, (name, summary) in enumerate(COMMANDS.items()):
        app.command(f"paceline.cli.{name}:{name}", name=name, help=summary, sort_key=place)
    try:
        status = int(app(arguments) or 0)
        sys.stdout.flush()
        return status
    except BrokenPipeError:  # the reader, such as `head`, has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # for the flush at exit
        return EXIT_PIPE_CLOSED
    except CycloptsError:  # already printed
        return EXIT_WRONG_CALL
    except (PacelineError, OSError) as error:
        print(f"paceline: {error}", file=sys.stderr)
        return EXIT_WRONG_CALL if isinstance(error, UsageError) else EXIT_FAILED
    except KeyboardInterrupt:
        print("paceline: interrupted; the finished races are kept", file=sys.stderr)
        return EXIT_INTERRUPTED
