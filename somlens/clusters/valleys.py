"""The evidence for a valley: fewer rows in a stretch of a line than in a stretch on either side of it.

A single cloud has one peak along a line, so the middle stretch is at least as dense as one of the others.
The line and the stretches are chosen on half of the rows and counted on the other half, and so the search
cannot manufacture its own evidence.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import ndtr, xlogy

from somlens.base.arrays import Bools, Floats, Ints
from somlens.base.progress import report

LEVEL = 0.05

# The fewer the rows, the more a result depends on how they were halved.
_LEAST_HALVINGS, _MOST_HALVINGS, _ROWS_COUNTED = 2, 10, 3_000

_BINS_BETWEEN = 12  # from one centre to the other
_BINS = 2 * _BINS_BETWEEN
_OFF_AXIS = 0.3  # a centre nearer than this to a line, in lengths of the line, is taken to lie on it

# (3, 2, n): the first and last edge of the left peak, the valley and the right peak. Centres are at 6 and 18.
_STRETCHES = np.array(
    [
        [(start - space - left, start - space), (start, stop), (stop + space, stop + space + right)]
        for start, stop in product(range(7, 15), range(10, 18))
        for space, left, right in product((0, 1, 2), (3, 6), (3, 6))
        if stop - start in (2, 3, 4, 6, 8) and start >= space + left and stop + space + right <= _BINS
    ]
).transpose(1, 2, 0)


@dataclass(frozen=True, eq=False)
class Line:
    """`rows @ direction − offset` is 0 at one centre and 1 at another.

    Only rows inside the walls count. These run along the line and keep other groups out. Taking just the rows
    nearest to the two centres would not do: that region has a waist, which passes for a valley.
    """

    direction: Floats  # (L,)
    offset: float
    walls: Floats  # (L, n)
    limits: Floats  # (n,)

    def counts(self, rows: Floats) -> Ints:
        """How many rows lie before each edge of the bins."""
        bins = (rows @ self.direction - self.offset + 0.5) * _BINS_BETWEEN
        inside: Bools = (bins >= 0) & (bins < _BINS) & (rows @ self.walls <= self.limits).all(axis=1)
        return np.cumsum(np.bincount(bins[inside].astype(np.intp) + 1, minlength=_BINS + 1))


def lines_between(
    centres: Floats, first: int, second: int, scatter: Floats | None, axes: Floats
) -> Iterator[Line]:
    """The straight line, and the one that allows for the groups' shape, given as their scatter matrix.

    The centres and the scatter are measured along the (L, n) `axes`.
    """
    start, step = centres[first], centres[second] - centres[first]
    length = step @ step
    if length < 1e-18:
        return
    offsets = centres - start
    offsets -= np.outer(offsets @ step / length, step)
    squares = np.vecdot(offsets, offsets)
    beside = squares > _OFF_AXIS**2 * length
    walls, limits = offsets[beside].T, offsets[beside] @ start + squares[beside] / 2
    for direction in [step] if scatter is None else [step, np.linalg.solve(scatter, step)]:
        direction = direction / (direction @ step)
        yield Line(axes @ direction, direction @ start, axes @ walls, limits)


def held_out_score(lines: Iterable[Line], seen: Floats, unseen: Floats) -> float:
    """The normal score, on the unseen rows, of the valley that is clearest in the seen ones."""
    tried = list(lines)
    if not tried:
        return 0.0
    scores = _scores(np.array([line.counts(seen) for line in tried]), _STRETCHES)
    line, stretches = np.unravel_index(scores.argmax(), scores.shape)
    return float(_scores(tried[line].counts(unseen), _STRETCHES[..., stretches, None])[0])


def _scores(counts: Ints, stretches: Ints) -> Floats:
    """The signed root of the likelihood ratio for equal density, against the lower of the two peaks."""
    rows = counts[..., stretches[:, 1]] - counts[..., stretches[:, 0]]
    widths = stretches[:, 1] - stretches[:, 0]
    peaks, valley = rows[..., ::2, :], rows[..., 1:2, :]
    share = widths[1] / (widths[::2] + widths[1])
    both = np.maximum(peaks + valley, 1)
    ratio = xlogy(valley, valley / (both * share)) + xlogy(peaks, peaks / (both * (1 - share)))
    return np.asarray((np.sign(both * share - valley) * np.sqrt(2 * np.maximum(ratio, 0))).min(axis=-2))


def p_values(score: Callable[[Ints, Ints], Floats | float], rows: int) -> Floats:
    """Combine `score(seen, unseen)` over random halvings, each used both ways round.

    The two scores of a halving add up as if independent, which overstates them. Averaging over halvings and
    taking the lower peak understate them by more; docs/clusters.md has the measured rates.
    """
    random = np.random.default_rng(0)
    scores = []
    halvings = min(_MOST_HALVINGS, max(_LEAST_HALVINGS, _ROWS_COUNTED // rows))
    for _ in range(halvings):
        halves = np.array_split(random.permutation(rows), 2)
        for seen, unseen in (halves, halves[::-1]):
            report(len(scores) / (2 * halvings))
            scores.append(score(seen, unseen))
    return np.asarray(ndtr(-np.sqrt(2) * np.mean(scores, axis=0)))
