"""The evidence for a valley: fewer rows in a stretch of a line than in a stretch on either side of it.

A single cloud has one peak along a line, so the middle stretch is at least as dense as one of the others.
The line and the stretches are chosen on half of the rows and counted on the other half, and so the search
cannot manufacture its own evidence.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import product

import numpy as np
import scipy  # its subpackages load on first use

from somlens.base.arrays import Bools, Floats, Ints
from somlens.base.progress import report

LEVEL = 0.05

# The fewer the rows, the more a result depends on how they were halved.
_LEAST_HALVINGS, _MOST_HALVINGS, _ROWS_COUNTED = 5, 30, 6_000
_CELLS_A_ROW = 200  # this many cells take as long as one more row
_MEAN_SCORE_DEVIATION = 3**-0.5

_BINS_BETWEEN = 12  # from one centre to the other
_BINS = 2 * _BINS_BETWEEN
_OFF_AXIS = 0.3  # a centre nearer than this to a line, in lengths of the line, is taken to lie on it
_MOST_CREDIT = 6
_TINY = 1e-30

# The centres are at the edges 6 and 18.
_PEAK_BINS = 4
_CUTS = slice(7, 16)
# A normal curve, a little under one bin wide.
_BLUR = np.exp(-np.square(np.arange(_BINS) - np.arange(_BINS)[:, None]) / 1.44) / np.sqrt(1.44 * np.pi)
# (3, 2, n): the first and last edge of the left peak, the valley and the right peak.
_STRETCHES = np.array(
    [
        [
            (start - space - _PEAK_BINS, start - space),
            (start, stop),
            (stop + space, stop + space + _PEAK_BINS),
        ]
        for start, stop, space in product(range(7, 15), range(10, 18), (1, 2))
        if stop - start in (2, 3, 4, 5, 6, 8)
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

    def histogram(self, rows: Floats) -> Ints:
        """From half a length before the first centre to half a length past the second."""
        bins = (rows @ self.direction - self.offset + 0.5) * _BINS_BETWEEN
        inside: Bools = (bins >= 0) & (bins < _BINS) & (rows @ self.walls <= self.limits).all(axis=1)
        return np.bincount(bins[inside].astype(np.intp), minlength=_BINS)


def line_between(centres: Floats, first: int, second: int, scatter: Floats, axes: Floats) -> Line:
    """The line that best tells two groups apart. Centres and scatter are measured along (L, n) `axes`."""
    start, step = centres[first], centres[second] - centres[first]
    length = step @ step + _TINY
    offsets = centres - start
    offsets -= np.outer(offsets @ step / length, step)
    squares = np.vecdot(offsets, offsets)
    beside = squares > _OFF_AXIS**2 * length
    direction = np.linalg.solve(scatter, step)
    direction /= direction @ step + _TINY
    limits = offsets[beside] @ start + squares[beside] / 2
    return Line(axes @ direction, direction @ start, axes @ offsets[beside].T, limits)


def held_out_score(lines: Iterable[Line], seen: Floats, unseen: Floats) -> float:
    """The normal score, on the unseen rows, of the valley that is most promising in the seen ones.

    Among many lines, chance makes some valley as clear as that beside a small real group. So the seen counts
    are blurred, and a line gains credit for looking like two groups, as long as it has a valley at all.
    """
    tried = list(lines)
    if not tried:
        return 0.0
    histograms = np.array([line.histogram(seen) for line in tried])
    scores = _scores(histograms @ _BLUR, _STRETCHES)
    clearest = scores.max(axis=1)
    best = (clearest + np.minimum(_two_group_scores(histograms), _MOST_CREDIT * clearest)).argmax()
    return float(_scores(tried[best].histogram(unseen), _STRETCHES[..., [scores[best].argmax()]])[0])


def _two_group_scores(histograms: Ints) -> Floats:
    """The signed root of the likelihood ratio of two normal groups, cut apart at the best place, to one."""
    places = np.arange(_BINS)
    sizes, sums = np.cumsum(histograms, axis=1), np.cumsum(histograms * places, axis=1)
    size, total = np.maximum(sizes[:, -1:], 1), sums[:, -1:]
    # A bin has a variance of its own, of 1/12.
    squares = (histograms @ places**2)[:, None] - total**2 / size + size / 12
    left, right = sizes[:, _CUTS], size - sizes[:, _CUTS]
    between = (sums[:, _CUTS] - left * total / size) ** 2 * size / np.maximum(left * right, 1)
    gains = (
        scipy.special.xlogy(left, left / size)
        + scipy.special.xlogy(right, right / size)
        - size / 2 * np.log1p(-between / squares)
    )
    gain = gains.max(axis=1)
    return np.asarray(np.sign(gain) * np.sqrt(2 * np.abs(gain)))


def _scores(histograms: Floats | Ints, stretches: Ints) -> Floats:
    """The signed root of the likelihood ratio for equal density, against the lower of the two peaks."""
    counts = np.insert(np.cumsum(histograms, axis=-1), 0, 0, axis=-1)
    rows = counts[..., stretches[:, 1]] - counts[..., stretches[:, 0]]
    widths = stretches[:, 1] - stretches[:, 0]
    peaks, valley = rows[..., ::2, :], rows[..., 1:2, :]
    share = widths[1] / (widths[::2] + widths[1])
    both = peaks + valley + _TINY
    ratio = scipy.special.xlogy(valley, valley / (both * share)) + scipy.special.xlogy(
        peaks, peaks / (both * (1 - share))
    )
    return np.asarray((np.sign(both * share - valley) * np.sqrt(2 * np.maximum(ratio, 0))).min(axis=-2))


def p_values(score: Callable[[Ints, Ints], Floats | float], rows: Floats) -> Floats:
    """Combine `score(seen, unseen)` over random halvings, each used both ways round.

    The halvings share their rows, so the spread of the mean score has no formula. Ours was measured on the
    hardest shape with one peak, a flat shoulder beside a step, and overstates it for other shapes.
    """
    random = np.random.default_rng(0)
    scores: list[Floats] = []
    halvings = min(
        _MOST_HALVINGS, max(_LEAST_HALVINGS, _ROWS_COUNTED // (len(rows) + rows.size // _CELLS_A_ROW))
    )
    for _ in range(halvings):
        halves = np.array_split(random.permutation(len(rows)), 2)
        for seen, unseen in (halves, halves[::-1]):
            report(len(scores) / (2 * halvings))
            scores.append(np.asarray(score(seen, unseen)))
    return np.asarray(scipy.special.ndtr(-np.mean(scores, axis=0) / _MEAN_SCORE_DEVIATION))
