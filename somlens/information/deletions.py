"""The exact fast forms of deleting every variable, unit or row in turn.

Each works in the precision of its response, and says how far rounding may have moved the result.
"""

from collections.abc import Sequence

import numpy as np

from somlens.base.arrays import Floats, Ints, column_sums
from somlens.base.blocks import over_blocks, sum_over_blocks
from somlens.base.progress import checkpoint, each
from somlens.information.firing import Response, mutual_information
from somlens.information.precision import Rounded, expected_error, precisely
from somlens.information.series import Series

_MOST_PAIRS = 1 << 21  # of a deleted unit and another, held at once
_PAIRS_A_BLOCK = 1 << 17
_LEAST_PAIRED_ROWS = 512  # in a block, or adding up its pairs would cost as much as making them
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


def unit_losses(response: Response, epsilon: float, information: float) -> Floats:
    """(M,): net losses, equations 12–16. `information` need only be near the response's."""
    units = len(response.weights)
    step = _MOST_PAIRS // units
    slabs = [slice(start, min(start + step, units)) for start in range(0, units, step)]

    def compute(chosen: Response) -> Rounded:
        parts = each(lambda deleted: _unit_losses(chosen, epsilon, deleted), slabs)
        return Rounded(np.concatenate([part.values for part in parts]), max(part.error for part in parts))

    return precisely(compute, response, min(information, 0.2), mixed=information > 1e-3)


def _unit_losses(response: Response, epsilon: float, deleted: slice) -> Rounded:
    """Deleting r takes the part `taken[s, r]` from row s, whose other units then grow by `growth[s, r]`.

    The changes in the two entropies have large terms that cancel. Those are left out of both.
    """
    rows = len(response.cloud)
    remains, removed = (1 - epsilon) / epsilon, (2 * epsilon - 1) / epsilon

    def work(block: slice) -> tuple[Floats, Floats]:
        firing = response.fire(response.closeness(block))
        changes = firing.deviations(out=firing.logits)[:, deleted]
        taken = firing.probabilities(removed, out=firing.activations)
        left = 1 - taken[:, deleted]
        growth = taken[:, deleted] / left
        # Σ p log p falls by growth × deviation + log(left) + taken.
        changes *= growth
        changes += _log_excess(left)
        errors = response.rounding(block).astype(growth.dtype) @ growth
        sums = column_sums(changes), errors, column_sums(taken)
        return np.concatenate(sums, dtype=float), response.product(growth.T, taken)

    sums, gains = sum_over_blocks(work, rows, max(response.pairing.block_rows, _LEAST_PAIRED_ROWS))
    count = len(gains)
    conditional, errors, before = sums[:count], sums[count : 2 * count], sums[2 * count :]
    marginal, own = _Marginal(before, response), (np.arange(count), np.arange(deleted.start, deleted.stop))
    own_sums, own_gains = marginal.sums[deleted], gains[own].astype(float)
    gains[own] = 0
    sizes = gains @ abs(marginal.logs).astype(gains.dtype)
    parts = over_blocks(lambda some: marginal.changes(gains[some]), count, _PAIRS_A_BLOCK // len(before))
    linear, curved = np.hstack(list(parts))
    # What is left of the deleted unit's own part of the marginal entropy.
    own_after, own_logs = remains * (own_sums + own_gains), marginal.logs[deleted]
    own_growth = np.log1p(own_gains / own_sums)
    itself = own_after * own_growth + (own_after - own_sums) * own_logs - remains * own_gains
    losses = (conditional + (linear + curved + itself) / removed) / rows

    sizes = (sizes + 2 * curved + remains * own_gains * (own_growth + abs(own_logs))) / removed / rows
    in_products = sizes.max() * np.finfo(response.products).eps
    error = max(
        expected_error(response, errors.max() / rows, steady=1.2, random=2),
        expected_error(response, in_products, steady=20, random=60),
    )
    return Rounded(losses, error)


def row_losses(kept: Response, epsilon: float) -> Floats:
    """(S,): net losses, equations 17–22. `kept` has the factor ε.

    Deleting a row swaps its probabilities at ε for those at 1 − ε.
    """
    rows = len(kept.cloud)

    def compute(chosen: Response) -> Rounded:
        marginal = _Marginal(kept.sums[1], chosen)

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


class _Marginal:
    """The sums over the rows of p(j|s)."""

    def __init__(self, sums: Floats, response: Response) -> None:
        self.sums = np.maximum(sums, float(np.finfo(response.precision).tiny) ** 0.5)
        self.logs = np.log(self.sums)
        # Changes add up to 0, so a constant can go from the logs; it would only add rounding.
        self.logs -= self.logs @ self.sums / self.sums.sum()
        self._sums, self._logs = self.sums.astype(response.precision), self.logs.astype(response.precision)

    def changes(self, added: Floats) -> Floats:
        """(2, N): what each row of `added` adds to S × Σ p(j) log p(j), in first and higher orders."""
        added = added.astype(self._sums.dtype, copy=False)
        linear = added @ self._logs
        ratios = np.divide(added, self._sums, out=added)
        ratios += 1
        np.clip(ratios, np.finfo(ratios.dtype).tiny, np.inf, out=ratios)
        curved = np.log(ratios)
        curved *= ratios
        ratios -= 1
        curved -= ratios
        return np.array([linear, curved @ self._sums], dtype=float)


def _log_excess(values: Floats) -> Floats:
    """log x − (x − 1), which the rounding of an x near 1 hardly moves. Overwrites `values`."""
    logs = np.log(values)
    values -= 1
    logs -= values
    return np.asarray(logs)
