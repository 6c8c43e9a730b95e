"""Random instances of the classes in Franzin and Stützle's study. The details are ours."""

import numpy as np

from paceline.problems.landscape.base import Array

_SIDE = 1_000_000


def random_qap(rng: np.random.Generator, facilities: int) -> str:
    """Symmetric flows and distances, uniform from 0 to 99."""
    return _qaplib(*rng.integers(0, 100, (2, facilities, facilities)))


def structured_qap(rng: np.random.Generator, facilities: int) -> str:
    """Distances between clustered sites, and flows of which a few are large and half are zero."""
    sites = _clustered(rng, facilities, per_cluster=10, spread=0.04) * 1000
    distances = np.linalg.norm(sites[:, None] - sites, axis=-1).round()
    return _qaplib(distances, 10 ** rng.uniform(-4, 4, distances.shape))


def random_flow_shop(rng: np.random.Generator, jobs: int, machines: int) -> str:
    """Times uniform from 1 to 99."""
    return _job_per_line(rng.integers(1, 100, (jobs, machines)))


def structured_flow_shop(rng: np.random.Generator, jobs: int, machines: int) -> str:
    """A job that is long on one machine is long on the others."""
    return _job_per_line(rng.integers(16, 85, (jobs, 1)) + rng.integers(-15, 16, (jobs, machines)))


def uniform_tsp(rng: np.random.Generator, cities: int) -> str:
    """Cities uniform in a square."""
    return _tsplib(rng.random((cities, 2)))


def clustered_tsp(rng: np.random.Generator, cities: int) -> str:
    """Cities normal around one centre for every twenty of them."""
    return _tsplib(_clustered(rng, cities, per_cluster=20, spread=0.5 / cities**0.5))


def _clustered(rng: np.random.Generator, count: int, per_cluster: int, spread: float) -> Array:
    centres = rng.random((max(count // per_cluster, 1), 2))
    return np.asarray(rng.normal(centres[rng.integers(len(centres), size=count)], spread))


def _lines(table: Array) -> str:
    return "".join(" ".join(map(str, row)) + "\n" for row in table.astype(np.int64).tolist())


def _qaplib(a: Array, b: Array) -> str:
    """Each matrix is its upper triangle, mirrored."""
    a, b = np.triu(a, 1), np.triu(b, 1)
    return f"{len(a)}\n\n{_lines(a + a.T)}\n{_lines(b + b.T)}"


def _job_per_line(times: Array) -> str:
    jobs, machines = times.shape
    pairs = np.stack(np.broadcast_arrays(np.arange(machines), times), axis=-1)
    return f"{jobs} {machines}\n{_lines(pairs.reshape(jobs, -1))}"


def _tsplib(points: Array) -> str:
    cities = _lines(np.column_stack([np.arange(1, len(points) + 1), points * _SIDE]))
    head = f"TYPE : TSP\nDIMENSION : {len(points)}\nEDGE_WEIGHT_TYPE : EUC_2D\n"
    return f"{head}NODE_COORD_SECTION\n{cities}EOF\n"
