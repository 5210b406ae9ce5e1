"""Hidden values from one Gaussian cloud, of which only the order in each column is known."""

from collections.abc import Iterator

import numpy as np
import scipy  # its subpackages load on first use

from somlens.base.arrays import Floats
from somlens.base.progress import checkpoint

_NARROW = 0.02  # a cell that shares its value with less of the column than this is drawn only once
_TINY = 1e-12


def hidden_draws(values: Floats, random: np.random.Generator) -> Iterator[Floats]:
    """Endless (S, L) standard normal values that agree with the order of `values`, whose NaN may be anything.

    This is Gibbs sampling, with the correlations estimated afresh for each draw. Each overwrites the last.
    """
    low, high = np.array([_ranges(column) for column in values.T]).transpose(1, 0, 2)
    width, rows = low.shape
    loose = [np.flatnonzero(wide) for wide in high - low > max(_NARROW, 1.5 / rows)]
    low, high = np.asarray(scipy.special.ndtri([low, high]))
    hidden = _truncated_normal(low, high, random)
    # These uncorrelated rows keep many columns from predicting each other exactly in few rows.
    prior = np.eye(width) * (1 + width**2 / rows)
    while True:
        checkpoint()
        if any(map(len, loose)):
            products = hidden @ hidden.T + prior
            scales = np.sqrt(np.diag(products))
            precision = np.linalg.inv(products / np.outer(scales, scales))
        for index, cells in enumerate(loose):
            if len(cells):
                own = precision[index, index]
                mean, spread = hidden[index, cells] - (precision[index] @ hidden)[cells] / own, own**-0.5
                limits = (low[index, cells] - mean) / spread, (high[index, cells] - mean) / spread
                hidden[index, cells] = mean + spread * _truncated_normal(*limits, random)
        yield hidden.T


def _ranges(column: Floats) -> tuple[Floats, Floats]:
    """The shares of the column that are below each cell, and not above it."""
    missing = np.isnan(column)
    known = np.sort(column[~missing])
    below = np.where(missing, 0, known.searchsorted(column))
    return below / len(known), known.searchsorted(column, "right") / len(known)


def _truncated_normal(low: Floats, high: Floats, random: np.random.Generator) -> Floats:
    below = scipy.special.ndtr(low)
    share = below + random.random(low.shape) * (scipy.special.ndtr(high) - below)
    return np.asarray(np.clip(scipy.special.ndtri(np.clip(share, _TINY, 1 - _TINY)), low, high))
