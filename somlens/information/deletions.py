"""The exact fast forms of deleting every variable or row in turn.

Each works in the precision of its response, and says how far rounding may have moved the result.
"""

from collections.abc import Sequence

import numpy as np

from somlens.base.arrays import Floats, Ints
from somlens.base.blocks import over_blocks, sum_over_blocks
from somlens.base.progress import checkpoint
from somlens.information.firing import Response, mutual_information
from somlens.information.marginal import Marginal
from somlens.information.precision import Rounded, expected_error, precisely
from somlens.information.series import Series

_SERIES_CELLS = 1 << 15  # variables × rows or units, in one series


def refocused_information(
    response: Response, groups: Sequence[Ints], change: float, *, cumulative: bool = False
) -> Floats:
    """(len(groups),): the information with `change` added to the factors of one group of components.

    `change` must not take a factor above the largest that `response` has, or its `highest_factor`.
    If `cumulative`, each group keeps its change while the later ones get theirs.
    """
    rows = len(response.cloud)

    def compute(chosen: Response) -> Rounded:
        negentropies, sums, errors = _refocusing(chosen, groups, change, cumulative)
        after = mutual_information(
            response.sums[0] + negentropies, np.maximum(response.sums[1] + sums, 0), rows
        )
        return Rounded(after, expected_error(response, (errors.max() / rows) ** 0.5, steady=0.03, random=4))

    # The factors in the guesses at spreads balance wasted tries against missed ones.
    spread = min(4 * response.information, 0.15) if len(groups) > 1 else 0.0
    return precisely(compute, response, spread)


def _refocusing(response: Response, groups: Sequence[Ints], change: float, cumulative: bool) -> list[Floats]:
    """What each group's change adds to `response.sums`, and its squared rounding (equations 6–10)."""
    cloud, units = response.cloud, len(response.weights)
    inward = response.pairing.inward.T
    series = Series.of(response, np.array([group[0] for group in groups]), change)
    alone = np.array([len(group) == 1 and not cumulative for group in groups])

    def update(features: Floats, group: Ints, out: Floats) -> None:
        """The change in closeness, which has a low rank. A group's components are missing together."""
        terms = np.concatenate([2 * inward[group], -np.square(inward[group]).sum(axis=0, keepdims=True)])
        columns = [*group, cloud.presence_columns[group[0]]]
        np.matmul(features[:, columns], (change * response.gain * terms).astype(out.dtype), out=out)

    def work(block: slice) -> tuple[Floats, Floats, Floats]:
        features, base = response.features(block), response.closeness(block)
        y, present, gentle = series.rows(cloud.features[block])
        quick, slow = np.flatnonzero(gentle & alone), np.flatnonzero(~(gentle & alone))
        firing = response.fire(base.copy() if len(slow) else base)
        rounding = np.square(np.minimum(response.rounding(block), 1))
        negentropies, sums = np.empty(len(groups)), np.empty((len(groups), units))
        errors = np.full(len(groups), rounding.sum())
        step = max(1, _SERIES_CELLS // max(firing.logits.shape))
        for start in range(0, len(quick), step):
            checkpoint()
            some = quick[start : start + step]
            negentropies[some], sums[some], sizes = series.changes(some, y[some], present[some], firing)
            errors[some] = np.square(sizes) @ rounding
        if len(slow):
            before = firing.sums()
            for index in slow.tolist():
                checkpoint()
                closeness = firing.logits
                update(features, groups[index], closeness)
                closeness += base
                if cumulative:
                    np.copyto(base, closeness)
                negentropies[index], sums[index] = response.fire(closeness, firing.activations).sums()
            negentropies[slow] -= before[0]
            sums[slow] -= before[1]
        return negentropies, sums, errors

    return sum_over_blocks(work, len(cloud), response.pairing.block_rows)


def row_losses(kept: Response, epsilon: float) -> Floats:
    """(S,): net losses, equations 17–22. `kept` has the factor ε.

    Deleting a row swaps its probabilities at ε for those at 1 − ε.
    """
    rows = len(kept.cloud)

    def compute(chosen: Response) -> Rounded:
        marginal = Marginal(kept.sums[1], chosen)

        def work(block: slice) -> Floats:
            closeness = chosen.closeness(block)
            after = chosen.fire(closeness * ((1 - epsilon) / epsilon))
            before = chosen.fire(closeness)
            conditional = before.negentropies() - after.negentropies()
            change = after.probabilities(out=after.logits)
            change -= before.probabilities(out=before.logits)
            return np.asarray((conditional + marginal.changes(change).sum(axis=0)) / rows)

        losses = np.concatenate(list(over_blocks(work, rows, kept.pairing.block_rows)))
        return Rounded(
            losses, expected_error(kept, chosen.rounding(slice(None)).max() / rows, steady=3, random=7)
        )

    return precisely(compute, kept, min(kept.information, 0.6))
