"""Whether new rows fit a map as well as the rows that it was trained on."""

import numpy as np

from somlens.base.arrays import Bools, Floats
from somlens.base.blocks import over_blocks
from somlens.maps.cloud import BLOCK_CELLS, fixed_sample
from somlens.maps.som import Som

USUAL_SHARE = 0.99  # of the training rows, which fit better than a poor fit
_SAMPLED_CELLS = 1_000_000


def poor_fits(trained: Som, placed: Som) -> tuple[Bools, float]:
    """For each placed row, whether its error is unusual; and the limit for a row with no missing cells."""
    shares = _error_shares(trained)
    limit = float(np.quantile(_completed_errors(trained, shares), USUAL_SHARE, method="higher"))
    return _completed_errors(placed, shares) > limit * (1 + 1e-9), limit


def _error_shares(som: Som) -> Floats:
    """(L,): each component's usual share of a row's squared error."""
    rows = fixed_sample(len(som.rows), max(200, _SAMPLED_CELLS // som.cloud.width))
    squares = np.square((som.data[rows] - som.weights[som.best_units[rows]]) / som.cloud.scale)
    usual = np.nansum(squares, axis=0) / np.maximum((~np.isnan(squares)).sum(axis=0), 1)
    usual += 1e-3 * usual.mean() or 1.0  # a component that fits exactly must not divide by zero
    return np.asarray(usual / usual.sum())


def _completed_errors(som: Som, shares: Floats) -> Floats:
    """(S,): the errors if each row's missing cells fitted as well, for their kind, as its present ones."""
    blocks = over_blocks(
        lambda block: ~np.isnan(som.data[block]) @ shares, len(som.rows), 8 * BLOCK_CELLS // len(shares)
    )
    return np.asarray(som.matches.errors / np.sqrt(np.concatenate(list(blocks))))
