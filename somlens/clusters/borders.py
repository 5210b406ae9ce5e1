"""Which borders between clusters run along a real gap in the rows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from somlens.base.arrays import Floats, Ints
from somlens.base.blocks import single_threaded_blas
from somlens.base.lazy import lazy
from somlens.base.progress import checkpoint, each, stage
from somlens.clusters import camps
from somlens.clusters.gaps import Gaps, tested_rows
from somlens.clusters.search import centres_and_scatter, subspaces
from somlens.clusters.smoothing import smoothed
from somlens.clusters.valleys import LEVEL, Line, held_out_score, line_between, p_values
from somlens.maps.som import Som

Pair = tuple[int, int]


@dataclass(frozen=True, eq=False)
class BorderTest:
    """The clusters only say where to look. The unseen rows are counted whatever cluster they are in."""

    som: Som
    gaps: Gaps

    def borders(self, units: Ints) -> dict[Pair, bool]:
        """For each pair of clusters a < b that touch on the map, whether a valley lies between them."""
        touching = np.unique(np.sort(units[self.som.lattice.edges], axis=1), axis=0)
        pairs = [(first, second) for first, second in touching.tolist() if first != second]
        if not pairs or not self.gaps.supported:
            return dict.fromkeys(pairs, False)
        labels = units[self.som.best_units[self._chosen]]
        with single_threaded_blas():
            with stage(end=0.2):
                readings = self._readings
            with stage(start=0.2):
                found = np.min(each(lambda rows: _p_values(rows, labels, pairs), readings), axis=0) < LEVEL
        return dict(zip(pairs, found.tolist(), strict=True))

    @lazy
    def _chosen(self) -> Ints:
        return tested_rows(self.som.data)

    @lazy
    def _readings(self) -> list[Floats]:
        table = smoothed(self.som.data[self._chosen])
        return [table.rows, camps.leanings(table.grades)] if self.gaps.two_camps else [table.rows]


def _p_values(rows: Floats, labels: Ints, pairs: list[Pair]) -> Floats:
    def score(seen: Ints, unseen: Ints) -> Floats:
        known, unknown = rows[seen], rows[unseen]
        return np.array(
            [held_out_score(lines, known, unknown) for lines in _lines(known, labels[seen], pairs)]
        )

    return p_values(score, rows)


def _lines(rows: Floats, labels: Ints, pairs: list[Pair]) -> Iterator[list[Line]]:
    """For each pair, the lines worth trying."""
    present, codes = np.unique(labels, return_inverse=True)
    place = {label: index for index, label in enumerate(present.tolist())}
    spaces = [(axes, *centres_and_scatter(rows @ axes, codes)) for axes in subspaces(rows)]
    for first, second in pairs:
        checkpoint()
        yield [
            line_between(centres, place[first], place[second], scatter, axes)
            for axes, centres, scatter in spaces
            if first in place and second in place
        ]
