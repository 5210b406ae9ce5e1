"""What the speed benchmarks share."""

import time
from collections.abc import Callable

import numpy as np

from somlens.base.arrays import Floats

SIZES = ((2_000, 12, (18, 12)), (10_000, 30, (25, 20)), (100_000, 20, (40, 40)))


def seconds(work: Callable[[], object], budget: float = 1.5) -> float:
    """The median of as many runs as fit the budget, after one that warms up unless it uses the budget up."""
    times: list[float] = []
    while sum(times) < budget and len(times) < 50:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return float(np.median(times[1:] or times))


def side_by_side(*works: Callable[[], object], budget: float = 4.0) -> list[float]:
    """The median seconds of each. They take turns, so a change in the machine's load touches all."""
    rounds: list[list[float]] = []
    end = time.perf_counter() + budget
    while len(rounds) < 3 or time.perf_counter() < end:
        rounds.append([seconds(work, budget / 20) for work in works])
    return [float(each) for each in np.median(rounds, axis=0)]


def blobs(rows: int, variables: int, seed: int = 1) -> Floats:
    """Five overlapping Gaussian clusters, z-scored."""
    random = np.random.default_rng(seed)
    data = random.normal(size=(rows, variables))
    data += 1.5 * random.normal(size=(5, variables))[random.integers(5, size=rows)]
    data -= data.mean(axis=0)
    data /= data.std(axis=0, ddof=1)
    return data
