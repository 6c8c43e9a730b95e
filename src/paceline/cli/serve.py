import sys
from contextlib import ExitStack, closing
from importlib.util import find_spec
from typing import Annotated

from cyclopts import Parameter

from paceline.cli.options import Flag, StreamOptions, parse_size
from paceline.errors import UsageError, not_installed
from paceline.service.uploads import Limits
from paceline.store import Store


def serve(
    *,
    port: int = 8000,
    host: str = "127.0.0.1",
    token: Annotated[str | None, Parameter(env_var="PACELINE_TOKEN")] = None,
    max_jobs: int = Limits().jobs,
    max_upload: str = f"{Limits().upload_bytes >> 20}M",
    max_unpacked: str = f"{Limits().unpacked_bytes >> 20}M",
    no_practice: Flag = False,
    options: StreamOptions | None = None,
) -> None:
    """Solve instances sent over HTTP.

    Parameters
    ----------
    port
        0 takes any free port.
    host
        The address to listen on. Any but loopback needs a token.
    token
        What clients must send. Prefer the variable: other users can read a command line.
    max_jobs
        How many jobs may wait or run. Further ones get 429.
    max_upload
        The largest file, as it is sent.
    max_unpacked
        The largest file, once it is decompressed.
    no_practice
        Leave the cores idle between jobs.
    """
    if not all(map(find_spec, ("fastapi", "python_multipart", "uvicorn"))):
        raise not_installed("the service", "serve")
    from paceline.report import LiveReport
    from paceline.service import server
    from paceline.service.app import create_app
    from paceline.service.desk import Desk, jobs_folder

    options = options or StreamOptions()
    server.require_token(host, token)
    limits = Limits(max_jobs, parse_size(max_upload), parse_size(max_unpacked))
    if min(limits.jobs, limits.upload_bytes, limits.unpacked_bytes) < 1:
        raise UsageError("--max-jobs, --max-upload and --max-unpacked must be above 0")
    with ExitStack() as held:
        listener = held.enter_context(server.listen(host, port))
        # A connection of its own, so that reading for the report never holds up a race.
        store = held.enter_context(Store(options.store))
        stream = held.enter_context(options.open(practice=not no_practice))
        desk = Desk(stream, jobs_folder(store.path, stream.name), limits)
        held.enter_context(closing(desk))
        app = create_app(desk, LiveReport(store, stream.name).page, token or None)
        print(f"Serving '{stream.name}' at {server.address(listener)}", file=sys.stderr, flush=True)
        server.run(app, listener)
