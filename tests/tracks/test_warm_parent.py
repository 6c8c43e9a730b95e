import os
import pickle
import subprocess
import sys
from multiprocessing.connection import Pipe

import pytest

START = "from paceline.tracks.warm_parent import main; main({}, {})"


@pytest.mark.parametrize("sent", [0, 1, 2])
def test_a_caller_that_dies_during_the_greeting_leaves_no_traceback(sent):
    ours, theirs = Pipe()
    with ours:
        for message in (pickle.dumps(sys.path), pickle.dumps((None, ())))[:sent]:
            ours.send_bytes(message)
    with theirs:
        command = [sys.executable, "-c", START.format(theirs.fileno(), os.getpid())]
        ended = subprocess.run(command, pass_fds=[theirs.fileno()], capture_output=True, timeout=60)
    assert ended.stderr == b""
