from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from paceline.cli.display import plain_text
from paceline.cli.options import StorePath
from paceline.errors import UsageError
from paceline.store import Store


def report(
    *,
    out: Annotated[Path, Parameter(help="The HTML file to write.")] = Path("report.html"),
    csv: Annotated[Path | None, Parameter(help="Also write every race to this file.")] = None,
    stream: Annotated[str | None, Parameter(help="Only the stream of this name.")] = None,
    store: StorePath = None,
) -> None:
    """Write an HTML report on whether racing helps."""
    from paceline.report import render, write_csv

    files = [out, csv] if csv else [out]
    with Store(store, create=False) as opened:
        streams = [opened.choose_stream(stream)] if stream else opened.streams()
        if len({path.resolve() for path in (opened.path, *files)}) <= len(files):
            raise UsageError("--out, --csv and the store must be different files")
        for path in files:
            path.parent.mkdir(parents=True, exist_ok=True)
        out.write_text(render(opened, streams), encoding="utf-8")
        if csv:
            write_csv(opened, streams, csv)
    print(plain_text(f"Wrote {' and '.join(map(str, files))}"))
