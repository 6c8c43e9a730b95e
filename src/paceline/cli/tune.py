import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from paceline import tuning
from paceline.cli import EXIT_FAILED
from paceline.cli.display import plain_text
from paceline.cli.options import Flag, JsonFlag, SolverOptions, print_json
from paceline.cli.paths import expand, find_instances
from paceline.errors import UsageError

_VERDICTS = {
    "better": "The tuned config is better",
    "worse": "The tuned config is worse, so the defaults stay",
    "unclear": "The test shows no clear difference",
}


def tune(
    *instances: Annotated[
        Path, Parameter(help="Files, folders, or - for paths on standard input.")
    ],
    budget: Annotated[int | None, Parameter(help="The most runs to make.")] = None,
    test: Annotated[
        tuple[Path, ...],
        Parameter(
            help="Other files or folders, on which the result is compared with the defaults.",
            negative=(),
            consume_multiple=True,
        ),
    ] = (),
    scenario: Annotated[
        Path | None, Parameter(help="An irace scenario file, in place of a solver.")
    ] = None,
    deterministic: Annotated[
        Flag, Parameter(help="The seed changes nothing, so run each config once an instance.")
    ] = False,
    options: SolverOptions | None = None,
    json: JsonFlag = False,
) -> int:
    """Tune offline by iterated racing. After an interruption, the same command resumes."""
    options = options or SolverOptions()
    if scenario and options.solver:
        raise UsageError("a scenario brings its own target runner; leave out --solver")
    training: Iterable[Path]
    testing: Iterable[Path]
    if scenario:
        solver, training, testing = "", expand(instances, ()), expand(test, ())
    else:
        solver, training = find_instances(instances, options.solver)
        testing = find_instances(test, solver)[1] if test else ()
    with _progress(budget) as progress:
        result = tuning.tune(
            solver,
            training,
            budget=budget,
            test=testing,
            scenario=scenario,
            deterministic=deterministic,
            progress=progress,
            **options.arguments(),
        )
    if json:
        print_json(asdict(result))
    else:
        print(plain_text(_describe(result)))
    return EXIT_FAILED if result.errors else 0


@contextmanager
def _progress(budget: int | None) -> Iterator[Callable[[tuning.Standing], None]]:
    """A line for each iteration and, on a terminal, a bar."""
    from rich import progress as bars
    from rich.console import Console

    columns = bars.BarColumn(), bars.MofNCompleteColumn(), "runs", bars.TimeElapsedColumn()
    console, shown = Console(stderr=True), 0
    with bars.Progress(
        *columns,
        console=console,
        transient=True,
        refresh_per_second=4,
        disable=not sys.stderr.isatty(),
    ) as bar:
        task = bar.add_task("", total=budget)

        def show(standing: tuning.Standing) -> None:
            nonlocal shown
            bar.update(task, completed=standing.runs)
            if standing.iteration > shown:
                shown = standing.iteration
                line = f"iteration {shown}: {standing.runs} runs, {standing.configs} configs tried"
                console.print(line, highlight=False)

        yield show


def _describe(result: tuning.Tuning) -> str:
    lines = [f"{result.name}: {result.configs} configs tried in {result.runs} runs"]
    if not result.changes:
        lines.append("Nothing better than the defaults was found.")
    else:
        lines.append("The best config differs from the defaults in:")
        lines += [f"  {name} = {value}" for name, value in result.changes.items()]
    if test := result.test:
        lines.append(
            f"{_VERDICTS[test.verdict]}: it wins {test.wins} and loses {test.losses} "
            f"of {test.instances} test instances (p = {test.p_value:.2g})."
        )
        if test.tuned is not None:
            lines.append(f"Mean cost: {test.tuned:.6g}, against the defaults' {test.defaults:.6g}.")
    elif result.changes:
        lines.append("It is untested on new instances; give some with --test.")
    return "\n".join(lines)
