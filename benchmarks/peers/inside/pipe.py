"""JSON lines to and from the benchmark. Whatever a peer prints itself is dropped."""

import json
import os
import sys
import warnings

_OUT = os.fdopen(os.dup(1), "w")
os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
warnings.simplefilter("ignore")


def send(message):
    print(json.dumps(message, default=lambda scalar: scalar.item()), file=_OUT, flush=True)


def receive():
    line = sys.stdin.readline()
    return json.loads(line) if line else sys.exit()
