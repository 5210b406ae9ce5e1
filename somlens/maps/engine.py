"""The one place that knows MiniSom: its layout, its online updates, and a blocked form of its batch epoch."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from minisom import MiniSom

from somlens.base.arrays import Floats, Ints
from somlens.base.lazy import lazy
from somlens.base.progress import checkpoint
from somlens.maps.cloud import Cloud
from somlens.maps.lattice import Lattice
from somlens.maps.matching import sums_by_best_unit


def minisom_layout(lattice: Lattice) -> Ints:
    """(columns, rows): our unit at each of MiniSom's [x, y].

    MiniSom shifts alternate rows left, counting from the last. With an even number of rows that is the
    mirror image of our lattice, so the columns are reversed to keep the same neighbours.
    """
    units = np.arange(lattice.size).reshape(lattice.rows, lattice.columns).T
    return units[::-1] if lattice.hexagonal and lattice.rows % 2 == 0 else units


def stock_minisom(lattice: Lattice, weights: Floats, radius: float, factors: Floats | None) -> MiniSom:
    """With `factors`, it gets a distance that knows emphasis and missing cells, which its own does not."""
    minisom = MiniSom(
        lattice.columns,
        lattice.rows,
        weights.shape[1],
        sigma=min(radius, math.sqrt(lattice.rows**2 + lattice.columns**2)),  # it warns about a larger one
        topology=lattice.kind,
        activation_distance="euclidean" if factors is None else partial(weighted_distance, factors),
        random_seed=0,
    )
    minisom.get_weights()[...] = weights[minisom_layout(lattice)]
    return minisom


def weighted_distance(factors: Floats, row: Floats, weights: Floats) -> Any:
    """Users' pickles refer to this function, so it must keep its name and place."""
    stretch = np.sqrt(factors)
    return np.sqrt(_masked_distance(row * stretch, weights * stretch))


def known_emphasis(minisom: MiniSom) -> Floats | float | None:
    """Each variable's factor in a MiniSom's distance, or None if that may not be Euclidean at all."""
    distance = minisom._activation_distance
    if isinstance(distance, partial) and distance.func is weighted_distance:
        return np.array(distance.args[0]) if (distance.args[0] != 1).any() else 1.0
    return 1.0 if getattr(distance, "__func__", None) is MiniSom._euclidean_distance else None


def is_minisom(value: object) -> bool:
    return isinstance(value, MiniSom)


class Engine(MiniSom):  # type: ignore[misc]
    """A MiniSom that masks missing cells and follows a given radius and learning rate at each step."""

    def __init__(self, lattice: Lattice, start: Floats, radii: Floats, rates: Floats, seed: int = 0) -> None:
        super().__init__(
            lattice.columns,
            lattice.rows,
            start.shape[1],
            topology=lattice.kind,
            activation_distance=_masked_distance,
            decay_function=lambda _rate, step, _steps: rates[step],
            random_seed=seed,
        )
        self._sigma_decay_function = lambda _radius, step, _steps: radii[step]
        self._lattice, self._radii, self._rates = lattice, radii, rates
        self._layout = minisom_layout(lattice)
        self._weights: Floats = start[self._layout]

    @property
    def unit_weights(self) -> Floats:
        """(M, L): a copy of the weights, in our order of units."""
        weights = np.empty((self._lattice.size, self._weights.shape[2]))
        weights[self._layout] = self._weights
        return weights

    def online_steps(self, data: Floats) -> Iterator[None]:
        """One row a step, in a new random order each epoch. Yields about a hundred times in all."""
        steps = len(self._radii)
        for step in range(steps):
            if step % len(data) == 0:
                order = self._random_generator.permutation(len(data))
            row = data[order[step % len(data)]]
            missing = np.isnan(row)
            # Where a cell is missing, each unit is pulled towards its own weight, and so stays.
            target = np.where(missing, self._weights, row) if missing.any() else row
            self.update(target, self.winner(row), step, steps)
            checkpoint()
            if (step + 1) * 100 // steps > step * 100 // steps:
                yield

    def batch_epoch(self, search: "Search", epoch: int) -> None:
        """One epoch of `train_batch_offline`, with whole blocks of rows in place of its loop."""
        weights, cloud = self.unit_weights, search.cloud
        sums = self._lattice.neighbourhood_sums(search.sums(weights), self._radii[epoch])
        weights += self._rates[epoch] * (cloud.means(sums, fallback=weights) - weights)
        self._weights = weights[self._layout]


class Search:
    """Finds best units in single precision, which is twice as fast, wherever that can tell units apart."""

    def __init__(self, cloud: Cloud, lattice: Lattice) -> None:
        self.cloud = cloud
        lengths = np.sort(cloud.lengths[:: max(1, len(cloud) // 500)])
        self._least_gap = max(0.01 * float(lengths[len(lengths) // 2]), 1e-10)
        self._neighbours = lattice.edges[:: max(1, len(lattice.edges) // 100)].T

    @lazy
    def _single(self) -> Floats:
        return self.cloud.features.astype(np.float32)

    def sums(self, weights: Floats) -> Floats:
        """Of the cloud's features, over each unit's rows."""
        terms = self.cloud.terms(weights)
        if len(self.cloud) * len(weights) > 100_000:
            first, second = weights[self._neighbours]
            gaps = (first - second) / self.cloud.scale
            if np.count_nonzero(np.vecdot(gaps, gaps) > self._least_gap**2) >= 0.75 * len(gaps):
                return sums_by_best_unit(self.cloud, self._single, terms.astype(np.float32))
        return sums_by_best_unit(self.cloud, self.cloud.features, terms)


def _masked_distance(row: Floats, weights: Floats) -> Any:
    """Squared, which picks the same winner."""
    missing = np.isnan(row)
    gaps = weights - row
    if missing.any():
        gaps[..., missing] = 0
    return np.vecdot(gaps, gaps)
