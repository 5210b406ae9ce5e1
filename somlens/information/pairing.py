"""The sizes of a problem: how large its numbers get, and how its rows are cut into blocks."""

from dataclasses import dataclass

import numpy as np

from somlens.base.arrays import Floats, norms
from somlens.base.lazy import lazy
from somlens.maps.cloud import BLOCK_CELLS, Cloud

TOLERANCE = 1e-5
# Threads queue for the interpreter after each call to NumPy, so large blocks beat ones that fit the cache.
_BLOCK_CELLS = 2 * BLOCK_CELLS
_MOST_BLOCK_ROWS = 1024  # longer sums lose too many digits in single precision
_LEAST_SHARED_WORK = 3e6


@dataclass(frozen=True, eq=False)
class Pairing:
    """Rows and weights, with what their responses at every σ share."""

    cloud: Cloud
    weights: Floats
    tolerance: float = TOLERANCE  # of the spread of the losses of one kind; larger only for previews

    @lazy
    def inward(self) -> Floats:
        return self.cloud.inward(self.weights)

    @lazy
    def extents(self) -> Floats:
        """(S,): how large a row's closeness to a unit that it fires, or a sum on the way to it, can be."""
        lengths, units = self.cloud.lengths, np.sort(self._unit_lengths)
        # A unit that lies far beyond both the row and most other units hardly fires.
        firing = np.minimum(np.maximum(lengths, units[len(units) * 9 // 10]), units[-1])
        with np.errstate(over="ignore"):
            return np.asarray(firing * (2 * lengths + firing))

    @lazy
    def largest_extent(self) -> float:
        """Over all rows and units."""
        unit = float(self._unit_lengths.max())
        return unit * (2 * float(self.cloud.lengths.max()) + unit)

    @lazy
    def _unit_lengths(self) -> Floats:
        return norms(self.inward)

    @lazy
    def mean_extent(self) -> float:
        return float(self.extents.mean())

    @property
    def work(self) -> int:
        """Of one pass, in multiplications. An exponential and its sums take as long as about 30."""
        return len(self.cloud) * len(self.weights) * (self.cloud.width + 30)

    @lazy
    def block_rows(self) -> int:
        rows = min(max(16, _BLOCK_CELLS // len(self.weights)), _MOST_BLOCK_ROWS)
        return min(rows, (len(self.cloud) + 1) // 2) if self.work > _LEAST_SHARED_WORK else rows
