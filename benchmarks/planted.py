"""Synthetic tables whose structure is known, and the real tables that have classes."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

import somlens
from somlens.base.arrays import Floats, Ints
from somlens.examples import example_path
from somlens.tables.table import Table

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


def planted_clusters(
    rows: int, real: int, clusters: int, seed: int, apart: float = 6.0, uneven: bool = False
) -> tuple[Floats, Ints]:
    """Round Gaussian clusters, the closest two `apart` deviations apart, and each row's class."""
    random = np.random.default_rng(seed)
    if clusters <= real:
        corners = np.linalg.qr(random.normal(size=(real, clusters)))[0].T
    else:
        draws = random.normal(size=(20, clusters, real))
        corners = max(draws, key=lambda centres: _closest(centres) / centres.std(axis=0).max())
    shares = np.geomspace(1, 4 if uneven else 1, clusters)
    classes = random.choice(clusters, rows, p=shares / shares.sum())
    return (corners * apart / _closest(corners))[classes] + random.normal(size=(rows, real)), classes


def scattered_clusters(rows: int, real: int, clusters: int, seed: int) -> tuple[Floats, Ints]:
    """Stretched clusters of unequal size and spread, at random centres that are at least 7 apart."""
    random = np.random.default_rng(seed)
    centres = 4 * random.normal(size=(clusters, real))
    centres *= max(1.0, 7 / _closest(centres))
    classes = random.choice(clusters, rows, p=random.dirichlet(np.full(clusters, 8.0)))
    spreads = random.uniform(0.6, 1.5, size=(clusters, real))
    return centres[classes] + spreads[classes] * random.normal(size=(rows, real)), classes


def with_noise(data: Floats, columns: int, seed: int, kind: str = "normal") -> Floats:
    """`data`, followed by independent columns: normal, uniform, skewed or yes/no."""
    random = np.random.default_rng([seed, 1])
    size = len(data), columns
    draw = {
        "normal": lambda: random.normal(size=size),
        "uniform": lambda: random.random(size),
        "skewed": lambda: random.exponential(size=size),
        "yes/no": lambda: random.integers(2, size=size).astype(float),
    }
    return np.hstack([data, draw[kind]()])


def gaussian_cloud(rows: int, variables: int, seed: int, correlated: bool = True) -> Floats:
    random = np.random.default_rng(seed)
    data = random.normal(size=(rows, variables))
    return data @ random.normal(size=(variables, variables)) if correlated else data


def real_tables() -> Iterator[tuple[str, Table]]:
    """The examples, and the seeds if they are at hand. Judge by the first class column."""
    for name in ("votes", "iris", "wine", "penguins"):
        yield name, somlens.read_table(example_path(name))
    if (SHARED_DATA / "seeds.csv").exists():
        yield "seeds", somlens.read_table(SHARED_DATA / "seeds.csv")


def _closest(centres: Floats) -> float:
    distances = np.linalg.norm(centres[:, None] - centres, axis=2)
    return float(distances[np.triu_indices(len(centres), 1)].min())
