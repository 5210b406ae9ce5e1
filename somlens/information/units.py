"""The exact fast form of deleting every unit in turn (equations 12–16).

Deleting r takes the part `taken[s, r]` from row s, whose other units then grow by `growth[s, r]`.
Summed over the rows, unit j so gains `gains[r, j]`.
"""

from functools import partial

import numpy as np

from somlens.base.arrays import Floats, column_sums
from somlens.base.blocks import over_blocks, sum_over_blocks
from somlens.base.progress import each
from somlens.information.firing import Response
from somlens.information.marginal import Marginal
from somlens.information.precision import Rounded, expected_error, precisely

_MOST_PAIRS = 1 << 21  # of a deleted unit and another, held at once
_PAIRS_A_BLOCK = 1 << 17
_LEAST_PAIRED_ROWS = 512  # in a block, or adding up its pairs would cost as much as making them


def unit_losses(response: Response, epsilon: float, information: float) -> Floats:
    """(M,): net losses. `information` need only be near the response's."""
    units = len(response.weights)
    step = _MOST_PAIRS // units
    slabs = [slice(start, min(start + step, units)) for start in range(0, units, step)]

    def compute(chosen: Response) -> Rounded:
        parts = each(lambda deleted: _losses(chosen, epsilon, deleted), slabs)
        return Rounded(np.concatenate([part.values for part in parts]), max(part.error for part in parts))

    return precisely(compute, response, min(information, 0.2), mixed=information > 1e-3)


def _losses(response: Response, epsilon: float, deleted: slice) -> Rounded:
    """The changes in the two entropies have large terms that cancel. Those are left out of both."""
    rows = len(response.cloud)
    removed = (2 * epsilon - 1) / epsilon
    remains = 1 - removed  # rounded as `left` is, which matters for an ε near 1
    conditional, rounding, taken, gains = sum_over_blocks(
        partial(_block_sums, response, removed, deleted),
        rows,
        max(response.pairing.block_rows, _LEAST_PAIRED_ROWS),
    )
    marginal, own = Marginal(taken, response), (np.arange(len(gains)), np.arange(len(taken))[deleted])
    own_sums, own_logs, own_gains = marginal.sums[deleted], marginal.logs[deleted], gains[own].astype(float)
    gains[own] = 0
    sizes = gains @ abs(marginal.logs).astype(gains.dtype)
    others = over_blocks(lambda some: marginal.changes(gains[some]), len(gains), _PAIRS_A_BLOCK // len(taken))
    linear, curved = np.hstack(list(others))
    # What is left of the deleted unit's own part of the marginal entropy.
    own_after, own_growth = remains * (own_sums + own_gains), np.log1p(own_gains / own_sums)
    itself = own_after * own_growth + (own_after - own_sums) * own_logs - remains * own_gains
    losses = (conditional + (linear + curved + itself) / removed) / rows

    sizes = (sizes + 2 * curved + remains * own_gains * (own_growth + abs(own_logs))) / removed / rows
    in_firing = expected_error(response, rounding.max() / rows, steady=1.2, random=2)
    in_product = expected_error(response, sizes.max() * np.finfo(response.products).eps, steady=20, random=60)
    return Rounded(losses, max(in_firing, in_product))


def _block_sums(response: Response, removed: float, deleted: slice, block: slice) -> tuple[Floats, ...]:
    """Sums over the rows: of the fall in Σ p log p, of its rounding, of `taken`, and the gains."""
    firing = response.fire(response.closeness(block))
    falls = firing.deviations(out=firing.logits)[:, deleted]
    taken = firing.probabilities(removed, out=firing.activations)
    left = 1 - taken[:, deleted]
    growth = taken[:, deleted] / left
    falls *= growth
    falls += _log_excess(left)
    rounding = response.rounding(block).astype(growth.dtype) @ growth
    return column_sums(falls), rounding, column_sums(taken), response.product(growth.T, taken)


def _log_excess(values: Floats) -> Floats:
    """log x − (x − 1), which the rounding of an x near 1 hardly moves. Overwrites `values`."""
    logs = np.log(values)
    values -= 1
    logs -= values
    return np.asarray(logs)
