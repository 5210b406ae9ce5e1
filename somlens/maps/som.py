"""A trained map, and what can be read off it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from somlens.base.arrays import Floats, Ints, norms, read_only
from somlens.base.lazy import lazy
from somlens.maps.cloud import Cloud
from somlens.maps.engine import stock_minisom
from somlens.maps.lattice import Lattice
from somlens.maps.matching import Matches, match
from somlens.maps.settings import MapSettings
from somlens.tables.prepare import Prepared
from somlens.tables.table import Table


@dataclass(frozen=True, eq=False, repr=False)
class Som:
    """M units with weights in L scaled components, and the S rows that they were fitted to."""

    prepared: Prepared
    cloud: Cloud
    lattice: Lattice
    weights: Floats  # (M, L)
    settings: MapSettings | None = None  # None for a map that was trained elsewhere
    emphasis: Floats | float = 1.0  # (L,) on an enhanced map: each component's factor in finding best units

    def __post_init__(self) -> None:
        read_only(self.weights)

    def __repr__(self) -> str:
        rows, columns = self.shape
        return f"<Som {rows} × {columns} {self.lattice.kind}, {len(self.data):,} rows of {self.table.source}>"

    @property
    def table(self) -> Table:
        return self.prepared.table

    @property
    def notes(self) -> tuple[str, ...]:
        """Which columns and rows were left out, and why."""
        return self.prepared.notes

    @property
    def shape(self) -> tuple[int, int]:
        return self.lattice.rows, self.lattice.columns

    @property
    def variable_names(self) -> list[str]:
        """(L,): a name for each column of `data`. A categorical variable has one for each category."""
        return self.prepared.component_names

    @property
    def groups(self) -> Ints:
        """(L,): the variable that each column of `data` belongs to. Categories share one."""
        sizes = [span.stop - span.start for span in self.prepared.spans]
        return np.repeat(np.arange(len(sizes)), sizes)

    @property
    def data(self) -> Floats:
        """(S, L), scaled, with NaN for missing cells."""
        return self.prepared.data

    @property
    def rows(self) -> Ints:
        """(S,): where each row of `data` is in the table."""
        return self.prepared.rows

    @property
    def positions(self) -> Floats:
        return self.lattice.positions

    @lazy
    def original_weights(self) -> Floats:
        """(M, L), in the table's own units."""
        return read_only(self.prepared.original(self.weights))

    @lazy
    def matches(self) -> Matches:
        return match(self.cloud, self.weights, self.emphasis)

    @property
    def best_units(self) -> Ints:
        return self.matches.best

    @lazy
    def row_units(self) -> Ints:
        """The best unit of every row of the table, or −1 where the row was left out."""
        units = np.full(len(self.table.frame), -1)
        units[self.rows] = self.best_units
        return read_only(units)

    @lazy
    def hits(self) -> Ints:
        """(M,): how many rows each unit is the best for."""
        return read_only(np.bincount(self.best_units, minlength=self.lattice.size))

    def spread_sample(self, count: int) -> Ints:
        """A fixed choice of at most `count` rows of `data`, spread over the units as all rows are."""
        by_unit = np.argsort(self.best_units.astype(np.uint16), kind="stable")
        count = min(count, len(by_unit))
        places: Ints = ((np.arange(count) + 0.5) * len(by_unit) / count).astype(int)
        return np.sort(by_unit[places])

    @lazy
    def edge_distances(self) -> Floats:
        """The distance between the weights at the two ends of each of `lattice.edges`."""
        first, second = self.lattice.edges.T
        gaps = (self.weights[first] - self.weights[second]) / self.cloud.scale
        return read_only(norms(gaps) * self.cloud.scale)

    @lazy
    def u_matrix(self) -> Floats:
        """(M,): the mean distance from each unit's weights to its neighbours'."""
        ends = self.lattice.edges.ravel()
        return read_only(np.bincount(ends, np.repeat(self.edge_distances, 2)) / np.bincount(ends))

    @lazy
    def quantization_error(self) -> float:
        """The mean distance from a row to its best unit."""
        return float(self.matches.errors.mean())

    @lazy
    def explained_variance(self) -> float:
        """1 − the squared distances to the best units over those to the mean."""
        cloud = self.cloud
        totals = np.ones(len(cloud)) @ cloud.features
        means_part = np.square(totals[: cloud.width]) / np.maximum(totals[cloud.presence_columns], 1)
        scatter = np.square(cloud.lengths).sum() - means_part.sum()
        return float(1 - np.square(self.matches.errors / cloud.scale).sum() / scatter) if scatter else 0.0

    @lazy
    def topographic_error(self) -> float:
        """The share of rows whose two best units are not neighbours."""
        return float(np.mean(~self.lattice.adjacent(self.matches.best, self.matches.second)))

    def to_minisom(self) -> Any:
        """A MiniSom with a copy of the weights, whose `winner` for a row of `data` is that row's best unit.

        Its [x, y] is our column and row. On a hexagonal map with an even number of rows, x counts from the
        right, which keeps the neighbours.
        """
        factors = np.ones(self.cloud.width) * self.emphasis
        plain = (factors == 1).all() and not len(self.cloud.gappy)
        radius = self.settings.final_radius if self.settings else 1.0
        return stock_minisom(self.lattice, self.weights, radius, None if plain else factors)
