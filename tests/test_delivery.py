import tracemalloc
from pathlib import Path

from paceline.delivery import Delivery


def test_a_numbered_name_is_not_given_twice():
    delivery, instances = Delivery(), ["a-2.lp", "a.lp", "b/a.mps.gz", "a-3.lp", "\udcff.lp"]
    stems = [delivery.stem(Path("out"), instance).name for instance in instances]
    assert stems == ["a-2", "a", "a-3", "a-3-2", "\udcff"]


def test_names_that_have_been_given_are_not_kept_as_objects():
    delivery = Delivery()
    tracemalloc.start()
    for number in range(1000):
        delivery.stem(Path("out"), f"{number:01000}.lp")
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 500_000
