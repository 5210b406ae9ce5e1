"""Rows in the form in which their distances to all units are one matrix product."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from somlens.base.arrays import Floats, Ints, norms, read_only
from somlens.base.blocks import over_blocks
from somlens.base.lazy import lazy
from somlens.base.progress import stage

Precision = type[np.floating[Any]]

# Rows × units in a block: a few such arrays fit a core's own cache.
BLOCK_CELLS = 1 << 17


def fixed_sample(rows: int, most: int) -> Ints:
    """The same `most` rows every time, in order."""
    if rows <= most:
        return np.arange(rows)
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


def _extremes(data: Floats) -> list[Floats]:
    """The lowest and highest of each column, and NaN for those with a missing cell."""
    data = np.asfortranarray(data)
    return [np.fmin.reduce(data), np.fmax.reduce(data), data.min(axis=0)]


@dataclass(frozen=True, eq=False)
class Cloud:
    """`features @ terms(weights)` is the closeness 2x·w − |w|² over each row's present cells.

    That is minus the squared distance, plus a constant for the row. The expansion loses digits far from
    the origin, so x and w are measured from `centre`, in steps of `scale`, which keeps squares in range.
    """

    features: Floats  # (S, L + G + 1): values with 0 for missing; 1 or 0 for present in each gappy column; 1
    gappy: Ints  # (G,): the columns that have missing cells
    centre: Floats
    scale: float

    @classmethod
    def of(cls, data: Floats) -> "Cloud":
        rows, width = data.shape
        # Unlike the mean, the median stays with the bulk of the rows when there is an outlier.
        some = np.sort(data[:: max(1, rows // 200)], axis=0)
        middle = np.maximum((~np.isnan(some)).sum(axis=0) - 1, 0) // 2
        step = 8 * BLOCK_CELLS // width
        with stage(end=0.3):
            extremes = np.array(list(over_blocks(lambda block: _extremes(data[block]), rows, step)))
        lowest, highest = np.fmin.reduce(extremes[:, 0]), np.fmax.reduce(extremes[:, 1])
        centre = some[middle, np.arange(width)]
        centre = np.nan_to_num(np.where(np.isnan(centre), lowest, centre))
        reach = np.nan_to_num(np.maximum(highest - centre, centre - lowest)).max()
        scale = float(2.0 ** np.ceil(np.log2(reach))) if reach else 1.0  # a power of two rounds nothing
        gappy = np.flatnonzero(np.isnan(extremes[:, 2]).any(axis=0))
        features = np.empty((rows, width + len(gappy) + 1))

        def fill(block: slice) -> None:
            values = (data[block] - centre) / scale
            if len(gappy):
                missing = np.isnan(values)
                features[block, width:-1] = ~missing[:, gappy]
                np.copyto(values, 0.0, where=missing)
            features[block, :width] = values
            features[block, -1] = 1

        with stage(start=0.3):
            list(over_blocks(fill, rows, step))
        return cls(read_only(features), gappy, centre, scale)

    def __len__(self) -> int:
        return len(self.features)

    @property
    def width(self) -> int:
        return len(self.centre)

    @lazy
    def presence_columns(self) -> Ints:
        """(L,): the column of `features` that says whether each variable is present."""
        columns = np.full(self.width, self.features.shape[1] - 1)
        columns[self.gappy] = self.width + np.arange(len(self.gappy))
        return columns

    @lazy
    def _minus_complete(self) -> Floats:
        return np.where(self.presence_columns == self.features.shape[1] - 1, -1.0, 0.0)

    @lazy
    def lengths(self) -> Floats:
        """(S,): each row's distance from the centre, in steps of `scale`."""
        values = self.features[:, : self.width]
        return norms(values)

    @lazy
    def variety(self) -> float:
        """The effective number of different rows, from the equal pairs among a few thousand."""
        some = self.features[:: max(1, len(self) // 2_000)]
        marks = some @ np.cos(np.arange(some.shape[1]))
        _, counts = np.unique(np.round(marks / (1e-4 * marks.std() or 1.0)), return_counts=True)
        equal = (counts @ counts - len(some)) / max(1, len(some) * (len(some) - 1))
        return float(1 / (equal + 1 / len(self)))

    def take(self, rows: Ints) -> "Cloud":
        return Cloud(read_only(self.features[rows]), self.gappy, self.centre, self.scale)

    def sample(self, most: int) -> "Cloud":
        return self if len(self) <= most else self.take(fixed_sample(len(self), most))

    def inward(self, weights: Floats) -> Floats:
        return (weights - self.centre) / self.scale

    def terms(self, weights: Floats, factors: Floats | float = 1.0) -> Floats:
        """(L + G + 1, M). `factors` multiply each variable's part of the squared distance."""
        inward = self.inward(weights)
        weighted = inward * factors
        squares = inward * weighted
        terms = np.empty((self.features.shape[1], len(weights)))
        np.multiply(weighted.T, 2, out=terms[: self.width])
        terms[self.width : -1] = -squares.T[self.gappy]
        terms[-1] = squares @ self._minus_complete
        return terms

    def means(self, sums: Floats, fallback: Floats) -> Floats:
        """Means of present cells, from (M, L + G + 1) weighted sums of `features`; `fallback` where none."""
        mass = sums[:, self.presence_columns]
        reached = mass > 1e-290
        means = sums[:, : self.width] / np.where(reached, mass, 1.0) * self.scale + self.centre
        return np.where(reached, means, fallback)
