"""Starting a program and following its output. The track limits it and cleans up after it."""

import errno
import re
import signal
import subprocess
import threading
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import BinaryIO

from paceline.solvers.command.formats import Format, ProgramError
from paceline.solvers.command.lines import GrowingFile, ending

# Kept apart, because a warning would otherwise land in the middle of a buffered result.
STDOUT, STDERR = "log", "log.stderr"
POLL_SECONDS = 0.02  # for incumbents; the end of a program is noticed at once

Matches = dict[str, re.Match[str]]


def run_program(
    words: Sequence[str],
    directory: Path,
    folder: Path,
    output: Format,
    exit_codes: Collection[int],
    on_objective: Callable[[str], None],
) -> Matches:
    """Run a program in `directory`, logging to `folder`, and return each pattern's last match."""
    with (folder / STDOUT).open("ab") as stdout, (folder / STDERR).open("ab") as stderr:
        process = _spawn(words, directory, subprocess.DEVNULL, stdout, stderr)
    waiter = threading.Thread(target=process.wait)
    waiter.start()
    names = (STDERR, STDOUT) if output.reads_stderr else (STDOUT,)
    files = [GrowingFile(folder / name) for name in names]
    matches: Matches = {}

    def scan(text: str) -> None:
        for key, pattern in output.patterns.items():
            if found := pattern.last_match(text):
                matches[key] = found

    running = True
    while running:
        waiter.join(POLL_SECONDS)
        running = waiter.is_alive()
        known = matches.get("objective")
        for file in files:
            for text in file.new_lines():
                scan(text)
        if running and matches.get("objective") is not known:
            on_objective(matches["objective"][1])
    _require_clean_exit(process.returncode, exit_codes)
    for file in files:
        scan(file.last_line())
    return matches


def _spawn(
    words: Sequence[str], directory: Path, stdin: int | BinaryIO, stdout: BinaryIO, stderr: BinaryIO
) -> subprocess.Popen[bytes]:
    try:
        return subprocess.Popen(words, cwd=directory, stdin=stdin, stdout=stdout, stderr=stderr)
    except OSError as cause:
        hint = "; a script's first line must be #! and an interpreter, with a Unix line end"
        is_script = cause.errno in (errno.ENOENT, errno.ENOEXEC) and (directory / words[0]).exists()
        raise ProgramError(f"cannot be started: {cause}{hint if is_script else ''}") from cause


def _require_clean_exit(code: int, exit_codes: Collection[int]) -> None:
    if code < 0:
        raise ProgramError(f"was ended by signal {-code} ({signal.strsignal(-code)})")
    if code not in exit_codes:
        raise ProgramError(f"exited with status {code}, which is not among its exit_codes")


def run_checker(words: Sequence[str], directory: Path, folder: Path) -> None:
    """Show the program's standard output to the user's checker, which exits with 0 to accept."""
    verdict = folder / "log.checker"
    with (folder / STDOUT).open("rb") as stdin, verdict.open("wb") as stdout:
        code = _spawn(words, directory, stdin, stdout, stdout).wait()
    if code:
        raise ProgramError(f"gave a result that the checker refused: {ending(verdict) or code}")
