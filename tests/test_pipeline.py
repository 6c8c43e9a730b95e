import threading
from itertools import count

from paceline.pipeline import in_order
from tests.processes import eventually


def test_results_that_are_abandoned_leave_no_thread():
    before, done = set(threading.enumerate()), []
    results = in_order(lambda item, cancel: done.append(item), count(), 2)
    next(results)
    eventually(lambda: len(done) == 18)  # one taken, a full queue, and one that waits for room
    results.close()
    eventually(lambda: set(threading.enumerate()) <= before, 10)
