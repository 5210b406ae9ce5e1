"""The exact fast forms of deleting every variable, unit or row in turn.

Each gives net losses: the information of `response` minus the information after the deletion.
"""

from collections.abc import Sequence

import numpy as np

from somlens.base.arrays import Floats, Ints
from somlens.base.blocks import over_blocks, sum_over_blocks
from somlens.base.progress import checkpoint, each
from somlens.information.firing import Response, mutual_information, plogp

_MOST_PAIRS = 1 << 21  # of a deleted unit and another, held at once


def refocused_information(
    response: Response, groups: Sequence[Ints], change: float, *, cumulative: bool = False
) -> Floats:
    """(len(groups),): the information with `change` added to the factors of one group of components.

    That is a low-rank update of the closeness, so only the exponentials are redone (equations 6–10).
    `change` must not take a factor above the largest that `response` has, or its `highest_factor`.
    If `cumulative`, each group keeps its change while the later ones get theirs.
    """
    cloud, units = response.cloud, len(response.weights)
    inward = cloud.inward(response.weights).T
    gain = change * response.gain
    # A group's components are missing together, so the first speaks for them all.
    columns = [np.append(group, cloud.presence_columns[group[0]]) for group in groups]
    updates = [
        (gain * np.vstack([2 * inward[group], -np.square(inward[group]).sum(axis=0)])).astype(
            response.precision
        )
        for group in groups
    ]

    def work(block: slice) -> tuple[Floats, Floats]:
        features, base = response.features(block), response.closeness(block)
        closeness, activations = np.empty_like(base), np.empty_like(base)
        negentropies, sums = np.empty(len(groups)), np.empty((len(groups), units))
        for index, (chosen, update) in enumerate(zip(columns, updates, strict=True)):
            checkpoint()
            np.matmul(features[:, chosen], update, out=closeness)
            closeness += base
            if cumulative:
                np.copyto(base, closeness)
            negentropies[index], sums[index] = response.fire(closeness, activations).sums()
        return negentropies, sums

    negentropies, sums = sum_over_blocks(work, len(cloud), response.block_rows // 2)
    return np.asarray(mutual_information(negentropies, sums, len(cloud)))


def unit_losses(response: Response, epsilon: float) -> Floats:
    """(M,): equations 12–16."""
    units = len(response.weights)
    step = _MOST_PAIRS // units
    slabs = [slice(start, min(start + step, units)) for start in range(0, units, step)]
    return np.concatenate(each(lambda deleted: _unit_losses(response, epsilon, deleted), slabs))


def _unit_losses(response: Response, epsilon: float, deleted: slice) -> Floats:
    """Deleting r multiplies row s by 1 + growth[s, r], and p(r|s) by a further `remains`."""
    rows = len(response.cloud)
    remains = (1 - epsilon) / epsilon
    removed = (2 * epsilon - 1) / epsilon
    offset = remains * np.log(remains) / removed

    def work(block: slice) -> tuple[Floats, Floats, Floats]:
        firing = response.fire(response.closeness(block))
        shifts = (firing.negentropies() + np.log(firing.totals) + offset).astype(response.precision)
        probabilities = firing.probabilities()
        growth = probabilities[:, deleted] * removed
        growth /= np.subtract(1, growth, out=firing.activations[:, deleted])
        # The change in Σ p log p is growth × (Σ p log p − log p + offset) + log(1 + growth).
        changes = np.subtract(shifts[:, None], firing.logits[:, deleted], out=firing.logits[:, deleted])
        changes *= growth
        changes += np.log1p(growth, out=firing.activations[:, deleted])
        ones = np.ones(len(growth), dtype=response.precision)
        parts = ones @ changes, ones @ probabilities, growth.T @ probabilities
        return parts[0].astype(float), parts[1].astype(float), parts[2].astype(float, copy=False)

    sums = sum_over_blocks(work, rows, max(512, response.block_rows))
    conditional, before, after = (total / rows for total in sums)
    after += before
    after[np.arange(len(after)), np.arange(deleted.start, deleted.stop)] *= remains
    return np.asarray((plogp(after) - plogp(before)).sum(axis=1) - conditional)


def row_losses(kept: Response, marginal: Floats, epsilon: float) -> Floats:
    """(S,): equations 17–22. `kept` has the factor ε, and `marginal` is its p(j).

    Deleting a row swaps its probabilities at ε for those at 1 − ε.
    """
    rows = len(kept.cloud)
    marginal = np.maximum(marginal, float(np.finfo(kept.precision).tiny) ** 0.5)
    log_marginal = np.log(marginal)
    # The swapped probabilities sum to 0, so a constant can go; it would only add rounding.
    log_marginal = (log_marginal - log_marginal @ marginal).astype(kept.precision)
    sums = (marginal * rows).astype(kept.precision)
    floor = float(np.finfo(kept.precision).eps) - 1

    def work(block: slice) -> Floats:
        closeness = kept.closeness(block)
        after = kept.fire(closeness * ((1 - epsilon) / epsilon))
        before = kept.fire(closeness)
        conditional = before.negentropies() - after.negentropies()
        change = after.probabilities()
        change -= before.probabilities()
        logs = np.divide(change, sums, out=after.logits)
        np.log1p(np.maximum(logs, floor, out=logs), out=logs)
        linear = change @ log_marginal
        change += sums
        return np.asarray((conditional + linear + np.vecdot(change, logs)) / rows)

    return np.concatenate(list(over_blocks(work, rows, kept.block_rows // 2)))
