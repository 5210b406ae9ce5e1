"""Rows without the gaps that come only from how they were recorded.

Yes/no answers, categories, counts and rounded numbers all leave empty space between their values. Each such
cell is read as a hidden continuous value that fell in some range, and one is drawn from that range, given
the rest of the row, as if the table were a single cloud (a Gaussian copula). So is each missing cell.
"""

from dataclasses import dataclass
from itertools import islice

import numpy as np
import scipy  # its subpackages load on first use

from somlens.base.arrays import Floats, Ints
from somlens.base.lazy import lazy
from somlens.base.progress import checkpoint
from somlens.clusters.copula import hidden_draws

_MOST_GRADES = 7  # up to this many evenly spread values are grades, whose order is all that counts
_BREAK = 1.8  # a step this many times the steps beside it is a real gap; log 1, 2, 3 reach 1.71
COLUMNS_TOGETHER = 64  # a wider table is modelled in parts
_SWEEPS = 30
_LEAST_KNOWN = 1 / 3
_TINY = 1e-12


@dataclass(frozen=True, eq=False)
class Smoothed:
    """L is at most the table's: columns without spread are left out, and exclusive categories are one."""

    rows: Floats  # (S, L): complete and standardized
    grades: Floats  # (S, G): the yes/no and graded columns as they were, with NaN for missing cells


def smoothed(data: Floats) -> Smoothed:
    random = np.random.default_rng(0)
    values = _merged_categories(standardized(data))
    columns = [_Column.of(column) for column in values.T]
    rows = np.empty_like(values)
    # Many columns take long, and a few sweeps over them are enough.
    sweeps = max(5, _SWEEPS * COLUMNS_TOGETHER // max(len(columns), COLUMNS_TOGETHER))
    for start in range(0, len(columns), COLUMNS_TOGETHER):
        part = slice(start, start + COLUMNS_TOGETHER)
        rows[:, part] = next(islice(hidden_draws(values[:, part], random), sweeps, None))
    for index, column in enumerate(columns):
        checkpoint()
        # Drawn from few known cells, the missing ones would turn chance gaps between those into valleys.
        if not column.graded and column.counts.sum() >= _LEAST_KNOWN * len(rows):
            rows[:, index] = _reined_in(column.restored(rows[:, index]))
    return Smoothed(standardized(rows), values[:, [column.graded for column in columns]])


def standardized(data: Floats) -> Floats:
    low, high = np.fmin.reduce(data), np.fmax.reduce(data)
    varied = high > low
    unit = (data[:, varied] - low[varied]) / (high - low)[varied]
    return np.asarray((unit - np.nanmean(unit, axis=0)) / np.nanstd(unit, axis=0))


def _reined_in(values: Floats) -> Floats:
    """Far outliers on a logarithmic scale, so that they do not squash the rest of the column."""
    outer = min(2 + len(values) // 50, len(values) // 4)
    low, high = np.sort(values)[[outer, -1 - outer]]
    span = high - low + _TINY
    fenced = np.clip(values, low - span, high + span)
    # A sharper bend would heap a heavy tail up into a second peak.
    return np.asarray(fenced + np.arcsinh((values - fenced) / span) * span)


def _merged_categories(data: Floats) -> Floats:
    """Each run of yes/no columns that exclude each other as one column, graded along the main axis."""
    yes, no = data == np.fmax.reduce(data), data == np.fmin.reduce(data)
    two_valued = (yes | no | np.isnan(data)).all(axis=0)
    runs: list[list[int]] = []
    for index in range(data.shape[1]):
        if runs and two_valued[[index - 1, index]].all() and not yes[:, runs[-1]][yes[:, index]].any():
            runs[-1].append(index)
        else:
            runs.append([index])
    merged = data[:, [run[0] for run in runs]]
    if len(runs) == data.shape[1]:
        return merged
    filled = np.nan_to_num(data)
    # Power iteration, from a start that no pattern of columns is likely to cancel.
    axis = filled @ np.cos(np.arange(data.shape[1]))
    for _ in range(20):
        axis = filled @ (axis @ filled)
        axis /= np.abs(axis).max() + _TINY
    for place, run in enumerate(runs):
        checkpoint()
        if len(run) > 1:
            codes = np.unique(yes[:, run] @ np.arange(1, len(run) + 1), return_inverse=True)[1]
            grades = np.argsort(np.argsort(np.bincount(codes, axis) / np.bincount(codes)))
            known = yes[:, run].any(axis=1) | no[:, run].all(axis=1)
            merged[:, place] = np.where(known, np.minimum(grades[codes], len(run)), np.nan)
    return merged


@dataclass(frozen=True, eq=False)
class _Column:
    levels: Floats  # (n,): the distinct values, rising
    counts: Ints  # (n,)

    @classmethod
    def of(cls, values: Floats) -> "_Column":
        return cls(*np.unique(values[~np.isnan(values)], return_counts=True))

    @lazy
    def shares(self) -> Floats:
        """(n + 1,): the share of cells under each level, and then 1."""
        return np.asarray(np.append(0, np.cumsum(self.counts)) / self.counts.sum())

    @lazy
    def reaches(self) -> Floats:
        """(n − 1,): how far neighbouring levels spread towards each other: half-way, but for a real gap."""
        steps = np.diff(self.levels)
        beside = np.maximum(np.append(0, steps[:-1]), np.append(steps[1:], 0))
        return np.where((steps > _BREAK * beside) & (beside > 0), beside, steps) / 2

    @lazy
    def graded(self) -> bool:
        return len(self.levels) <= _MOST_GRADES and bool((2 * self.reaches == np.diff(self.levels)).all())

    def restored(self, hidden: Floats) -> Floats:
        """Hidden values on the column's own scale, on which the real gaps between its values remain."""
        reach = self.reaches
        tied = self.counts > 1
        starts = self.levels - tied * np.append(reach[0], reach)
        ends = self.levels + tied * np.append(reach, reach[-1])
        share = scipy.special.ndtr(hidden)
        place = np.searchsorted(self.shares[1:-1], share)
        within = (share - self.shares[place]) / np.diff(self.shares)[place]
        values = starts[place] + within * (ends - starts)[place]
        # Rows piled on a floor or a ceiling become a tail, which starts as dense as the rows beside it.
        for sign, end, edges, shares in (
            (1, 0, ends, self.shares[1:-1]),
            (-1, len(self.levels) - 1, starts[::-1], 1 - self.shares[-2:0:-1]),
        ):
            if tied[end]:
                inner = min(int(np.searchsorted(shares, 0.8 * shares[0] + 0.2)), len(shares) - 1)
                first, last = scipy.special.ndtri(shares[[0, inner]])
                slope = (edges[inner] - edges[0]) / (last - first)
                values = np.where(place == end, edges[0] + slope * (sign * hidden - first), values)
        return np.asarray(values)
