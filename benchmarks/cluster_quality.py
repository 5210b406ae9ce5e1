"""How often the test for gaps sees groups in one cloud, and how often it finds groups that are there.

python benchmarks/cluster_quality.py [FIRST_SEED]
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import product

import numpy as np
from numpy.random import Generator

import somlens
from somlens.base.arrays import Floats
from somlens.clusters.gaps import gaps_in
from somlens.clusters.grouping import cluster
from somlens.clusters.settings import ClusterSettings
from somlens.examples import EXAMPLES, example_path

Maker = Callable[[Generator, int, int], Floats]

WIDTHS = (1, 2, 5, 16, 50)
CLOUD_SIZES = (50, 150, 500, 2_000, 20_000)
PLANTED_SIZES = (100, 300, 2_000, 20_000)
FIRST_SEED = 5_000
REPEATS = 2
ROW_ORDERS = 30
MAPS = 30


def gaussian(random: Generator, rows: int, width: int) -> Floats:
    return random.normal(size=(rows, width)) @ random.normal(size=(width, width))


def one_factor(random: Generator, rows: int, width: int, low: float = 0.0, high: float = 0.6) -> Floats:
    """Standard normal columns, all with one correlation between `low` and `high`."""
    shared = random.uniform(low, high)
    return shared**0.5 * random.normal(size=(rows, 1)) + (1 - shared) ** 0.5 * random.normal(
        size=(rows, width)
    )


def yes_no(random: Generator, rows: int, width: int, low: float, high: float) -> Floats:
    cuts = random.normal(size=width) * random.choice([0, 0.5])
    return (one_factor(random, rows, width, low, high) > cuts).astype(float)


def with_categories(random: Generator, rows: int, width: int) -> Floats:
    data = one_factor(random, rows, width)
    return np.column_stack([data, data[:, 0] > 0, np.eye(4)[random.integers(4, size=rows)]])


def with_missing(maker: Maker, share: float, random: Generator, rows: int, width: int) -> Floats:
    data = maker(random, rows, width)
    return np.where(random.random(data.shape) < share, np.nan, data)


def skewed(random: Generator, rows: int, width: int) -> Floats:
    return np.exp(
        one_factor(random, rows, width) if random.random() < 0.5 else random.normal(size=(rows, width))
    )


def planted_centres(random: Generator, count: int, width: int) -> Floats:
    centres = random.normal(size=(count, width))
    return centres * 6 / np.linalg.norm(centres[:, None] - centres, axis=2)[np.triu_indices(count, 1)].min()


def planted(
    random: Generator, rows: int, width: int, noise: int = 0, shares: tuple[float, ...] = (), count: int = 0
) -> Floats:
    """Two to four round clusters, the nearest 6 deviations apart, with `noise` columns for each real one."""
    count = count or len(shares) or int(random.integers(2, 5))
    centres = planted_centres(random, count, width)
    data = random.normal(size=(rows, width * (1 + noise)))
    data[:, :width] += centres[random.choice(count, rows, p=shares or None)]
    return data


CLOUDS: dict[str, Maker] = {
    "Gaussian": gaussian,
    "skewed (log-normal)": skewed,
    "heavy-tailed (t, 2 degrees)": lambda random, *shape: random.standard_t(2, shape),
    "heavy-tailed, elliptical": lambda random, rows, width: (
        gaussian(random, rows, width) / np.sqrt(random.chisquare(3, (rows, 1)))
    ),
    "uniform": lambda random, *shape: random.random(shape),
    "a step and a flat shoulder": lambda random, rows, width: (
        random.random((rows, width)) * random.choice([0.25, 1], (rows, width))
    ),
    "yes/no, correlation 0.1 to 0.6": partial(yes_no, low=0.1, high=0.6),
    "yes/no, correlation 0.6 to 0.9": partial(yes_no, low=0.6, high=0.9),
    "yes/no, mixed correlations": lambda *args: (gaussian(*args) > 0).astype(float),
    "five-point scales": lambda *args: np.clip(np.round(1.5 * one_factor(*args, high=0.8)), -2, 2),
    "counts": lambda random, *shape: random.poisson(skewed(random, *shape)).astype(float),
    "rounded, with a ceiling": lambda *args: np.minimum(np.round(4 * one_factor(*args)), 3),
    "with yes/no and one-hot columns": with_categories,
    "skewed, 20% missing": partial(with_missing, skewed, 0.2),
    "Cauchy": lambda random, *shape: random.standard_cauchy(shape),
}
GROUPS: dict[str, Maker] = {
    "planted, 6 deviations apart": planted,
    "5 noise columns for each real one": partial(planted, noise=5),
    "sizes 80% and 20%": partial(planted, shares=(0.8, 0.2)),
    "sizes 90% and 10%": partial(planted, shares=(0.9, 0.1)),
    "8 clusters": partial(planted, count=8),
    "10% missing": partial(with_missing, planted, 0.1),
    "rounded to 1 deviation": lambda *args: np.round(planted(*args)),
}


def verdicts(maker: Maker, sizes: tuple[int, ...], seed: int) -> list[bool]:
    cases = enumerate(product(sizes, WIDTHS, range(REPEATS)), seed)
    return [
        gaps_in(maker(np.random.default_rng(case), rows, width)).supported for case, (rows, width, _) in cases
    ]


def show_maps(seed: int) -> None:
    """On maps of planted clusters: the suggested number, and the borders when there are two too many."""
    suggested, real, false = [], [], []
    for case in range(seed, seed + MAPS):
        random = np.random.default_rng(case)
        count = int(random.integers(2, 7))
        centres = planted_centres(random, count, random.choice([2, 5, 16]))
        classes = random.integers(count, size=random.choice([300, 2_000]))
        som = somlens.train(random.normal(centres[classes]))
        found = cluster(som, ClusterSettings(clusters=count + 2))
        suggested.append(found.candidates.suggested == count)
        main_class = [np.bincount(classes[found.rows == each]).argmax() for each in range(found.count)]
        for (first, second), solid in found.borders.items():
            (false if main_class[first] == main_class[second] else real).append(solid)
    show("suggested number is the planted one", suggested)
    show("solid borders between groups", real)
    show("solid borders through one group", false)


def show(name: str, results: list[bool], target: str = "") -> None:
    print(f"  {name:36}{sum(results):4} of {len(results):<4}{np.mean(results):5.0%}   {target}", flush=True)


def main(seed: int = FIRST_SEED) -> None:
    started = time.perf_counter()
    print(f"False alarms on one cloud of {CLOUD_SIZES} rows and {WIDTHS} columns")
    everything = []
    for index, (name, maker) in enumerate(CLOUDS.items()):
        results = verdicts(maker, CLOUD_SIZES, seed + 100 * index)
        show(name, results, "target: at most 5%")
        everything += results
    show("all", everything, "target: at most 5%")
    print(f"Groups found in {PLANTED_SIZES} rows and {WIDTHS} columns")
    for index, (name, maker) in enumerate(GROUPS.items()):
        show(name, verdicts(maker, PLANTED_SIZES, seed + 100 * index), "target: at least 90%")
    print("Groups found in real tables, with the rows in random orders")
    for name in EXAMPLES:
        data = somlens.train(somlens.read_table(example_path(name))).data
        orders = (np.random.default_rng(seed + order).permutation(data) for order in range(ROW_ORDERS))
        show(name, [gaps_in(rows).supported for rows in orders], "target: at least 90%")
    print("Maps of 2 to 6 planted clusters")
    show_maps(seed)
    print(f"{time.perf_counter() - started:.0f} s")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
