"""Where the units are. Every question of geometry is answered here."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from somlens.base.arrays import Bools, Floats, Ints, read_only
from somlens.base.lazy import lazy

LATTICES = ("hexagonal", "rectangular")
MAX_UNITS = 10_000


@dataclass(frozen=True)
class Lattice:
    """Units count from 0 along each row, from the top left; y grows downwards.

    On a hexagonal lattice the 2nd, 4th, … rows are shifted right by a half, as in SOM Toolbox.
    """

    rows: int
    columns: int
    kind: str = "hexagonal"

    @property
    def size(self) -> int:
        return self.rows * self.columns

    @property
    def hexagonal(self) -> bool:
        return self.kind == "hexagonal"

    @property
    def row_spacing(self) -> float:
        return 0.75**0.5 if self.hexagonal else 1.0

    @lazy
    def positions(self) -> Floats:
        """(M, 2): x and y, with neighbours 1 apart."""
        row, column = np.divmod(np.arange(self.size), self.columns)
        return read_only(np.column_stack([column + 0.5 * self.hexagonal * (row % 2), row * self.row_spacing]))

    @lazy
    def corners(self) -> Floats:
        """(6 or 4, 2): the outline of a cell around its position."""
        sides, radius = (6, 3**-0.5) if self.hexagonal else (4, 2**-0.5)
        angles = (np.arange(sides) + 0.5) * 2 * np.pi / sides
        return read_only(np.column_stack([radius * np.cos(angles), radius * np.sin(angles)]))

    @lazy
    def bounds(self) -> tuple[float, float, float, float]:
        """Left, top, right and bottom of all the cells."""
        left, top = self.positions.min(axis=0) + self.corners.min(axis=0)
        right, bottom = self.positions.max(axis=0) + self.corners.max(axis=0)
        return float(left), float(top), float(right), float(bottom)

    @lazy
    def edges(self) -> Ints:
        """(E, 2): every pair of neighbours once, the lower unit first."""
        steps = sorted({1, self.columns - 1, self.columns, self.columns + 1} - {0})
        first = np.concatenate([np.arange(self.size - step) for step in steps])
        second = np.concatenate([np.arange(step, self.size) for step in steps])
        return read_only(np.column_stack([first, second])[self.adjacent(first, second)])

    def adjacent(self, first: Ints, second: Ints) -> Bools:
        gap = self.positions[first] - self.positions[second]
        return np.asarray(np.abs(np.square(gap).sum(axis=-1) - 1) < 1e-6)

    def units_at(self, x: Floats, y: Floats) -> Ints:
        """The unit whose cell holds each point, or −1. A row of x and a column of y give a whole picture."""
        across, down, units = [], [], []
        for parity in (0, 1):  # the nearest cell is in the nearest even row or the nearest odd one
            shift = 0.5 * parity * self.hexagonal
            row, column = 2 * np.round((y / self.row_spacing - parity) / 2) + parity, np.round(x - shift)
            across.append(np.square(x - shift - column))
            down.append(np.square(y - row * self.row_spacing))
            first = np.where((row >= 0) & (row < self.rows), row * self.columns, -self.size)
            along = np.where((column >= 0) & (column < self.columns), column, -self.size)
            units.append(first.astype(np.int32) + along.astype(np.int32))
        return np.maximum(np.where(across[0] - across[1] <= down[1] - down[0], units[0], units[1]), -1)

    def unit_at(self, x: float, y: float) -> int | None:
        unit = int(self.units_at(np.array(x), np.array(y)))
        return unit if unit >= 0 else None

    def units_inside(self, outline: Floats) -> Ints:
        """The units whose positions a closed (n, 2) outline goes round."""
        x, y = self.positions.T
        inside = np.zeros(self.size, dtype=bool)
        for (x0, y0), (x1, y1) in zip(outline.tolist(), np.roll(outline, 1, axis=0).tolist(), strict=True):
            if y0 != y1:
                inside ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
        return np.flatnonzero(inside)

    def shared_sides(self, edges: Ints) -> Floats:
        """(n, 2, 2): the ends of the side that each pair of neighbours shares."""
        first, second = self.positions[edges[:, 0]], self.positions[edges[:, 1]]
        half_side = np.linalg.norm(self.corners[0] - self.corners[1]) / 2
        along = (second - first)[:, ::-1] * [half_side, -half_side]
        return np.stack([(first + second) / 2 - along, (first + second) / 2 + along], axis=1)

    def outline(self, units: Ints) -> Floats:
        """(n, 2, 2): the sides between these units and everything else."""
        cells = self.positions[units, None] + self.corners
        sides = np.stack([cells, np.roll(cells, 1, axis=1)], axis=2).reshape(-1, 2, 2)
        middles = np.round(sides.mean(axis=1) * [4, 2 / self.row_spacing]) @ np.array([1, 1j])
        _, first, counts = np.unique(middles, return_index=True, return_counts=True)
        return np.asarray(sides[first[counts == 1]])

    def neighbourhood_sums(self, values: Floats, radius: float) -> Floats:
        """For each unit, the sum of all units' (M, n) values, weighted by exp(−distance² / 2 radius²).

        The Gaussian is a product of one across and one down, so no M × M matrix is needed.
        """
        grid = values.reshape(self.rows, self.columns, -1)
        down = _gaussian(_steps(self.rows) * self.row_spacing, radius)
        if not self.hexagonal:
            across = _gaussian(_steps(self.columns), radius) @ grid
            return (down @ across.reshape(self.rows, -1)).reshape(values.shape)
        sums = np.zeros_like(grid)
        for source in range(min(2, self.rows)):
            spread = (down[:, source::2] @ grid[source::2].reshape(-1, grid[0].size)).reshape(grid.shape)
            for target in range(2):
                shifted = _gaussian(_steps(self.columns) + (target - source) / 2, radius)
                sums[target::2] += shifted @ spread[target::2]
        return sums.reshape(values.shape)


@lru_cache(maxsize=4)
def _steps(count: int) -> Floats:
    return read_only(np.subtract.outer(np.arange(count), np.arange(count)).astype(float))


def _gaussian(distances: Floats, radius: float) -> Floats:
    return np.exp(np.square(distances) / (-2 * radius**2))
