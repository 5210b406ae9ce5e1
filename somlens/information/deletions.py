"""The exact fast forms of deleting every variable, unit or row in turn.

Each works in the precision of its response, and says how far rounding may have moved the result.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from somlens.base.arrays import Floats, Ints, log1p
from somlens.base.blocks import over_blocks, sum_over_blocks
from somlens.base.progress import checkpoint, each
from somlens.information.firing import Response, mutual_information
from somlens.information.series import Series

TOLERANCE = 1e-5  # of the spread of the losses of one kind
_LEAST_CELLS_FOR_SINGLE = 30_000
_MOST_PAIRS = 1 << 21  # of a deleted unit and another, held at once
_MOST_IN_A_SERIES = 64
_SUMMED_ROWS = 512  # longer sums lose too many digits in single precision


class Rounded(NamedTuple):
    values: Floats
    error: float

    @classmethod
    def of(
        cls, values: Floats, response: Response, rounding: float, *, steady: float, random: float
    ) -> "Rounded":
        """`rounding` is a sum over the rows. Its `random` part cancels between rows, unless they are equal.

        The callers' factors cover the largest errors that `benchmarks.accuracy` has found.
        """
        cloud = response.cloud
        return cls(values, rounding / len(cloud) * (steady + random / cloud.variety**0.5))


def precisely(compute: Callable[[Response], Rounded], response: Response, information: float) -> Floats:
    """In single precision if its error is within the tolerance, and otherwise in double.

    The losses' spread goes with the `information`, which so tells whether single precision is worth a try.
    """
    if (
        len(response.cloud) * len(response.weights) > _LEAST_CELLS_FOR_SINGLE
        and response.single_rounding < TOLERANCE * information
    ):
        rough = compute(replace(response, precision=np.float32))
        if rough.error < TOLERANCE * np.ptp(rough.values):
            return rough.values
    return compute(response).values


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
        return Rounded.of(after, response, errors.max(), steady=0.1, random=4)

    return precisely(compute, response, response.information if len(groups) > 1 else 0.0)


def _refocusing(response: Response, groups: Sequence[Ints], change: float, cumulative: bool) -> list[Floats]:
    """What each group's change adds to `response.sums`, and the rounding in that (equations 6–10)."""
    cloud, units = response.cloud, len(response.weights)
    inward = cloud.inward(response.weights).T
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
        firing, rounding = response.fire(base.copy() if len(slow) else base), response.rounding(block)
        negentropies, sums = np.empty(len(groups)), np.empty((len(groups), units))
        errors = np.full(len(groups), rounding.sum())
        for start in range(0, len(quick), _MOST_IN_A_SERIES):
            checkpoint()
            some = quick[start : start + _MOST_IN_A_SERIES]
            negentropies[some], sums[some], sizes = series.changes(some, y[some], present[some], firing)
            errors[some] = sizes @ rounding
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

    return sum_over_blocks(work, len(cloud), min(response.block_rows, _SUMMED_ROWS))


def unit_losses(response: Response, epsilon: float, information: float) -> Floats:
    """(M,): net losses, equations 12–16. `information` need only be near the response's."""
    units = len(response.weights)
    step = _MOST_PAIRS // units
    slabs = [slice(start, min(start + step, units)) for start in range(0, units, step)]

    def compute(chosen: Response) -> Rounded:
        parts = each(lambda deleted: _unit_losses(chosen, epsilon, deleted), slabs)
        return Rounded(np.concatenate([part.values for part in parts]), max(part.error for part in parts))

    return precisely(compute, response, 0.4 * information)


def _unit_losses(response: Response, epsilon: float, deleted: slice) -> Rounded:
    """Deleting r multiplies row s by 1 + growth[s, r], and p(r|s) by a further `remains`."""
    rows = len(response.cloud)
    remains = (1 - epsilon) / epsilon
    removed = (2 * epsilon - 1) / epsilon
    offset = remains * np.log(remains) / removed

    def work(block: slice) -> tuple[Floats, Floats]:
        firing = response.fire(response.closeness(block))
        shifts = (firing.mean_logits() + offset).astype(response.precision)
        probabilities = firing.probabilities()
        growth = probabilities[:, deleted] * removed
        growth /= np.subtract(1, growth, out=firing.activations[:, deleted])
        # The change in Σ p log p is growth × (Σ p log p − log p + offset) + log(1 + growth).
        changes = np.subtract(shifts[:, None], firing.logits[:, deleted], out=firing.logits[:, deleted])
        changes *= growth
        changes += log1p(growth, out=firing.activations[:, deleted])
        ones = np.ones(len(growth), dtype=response.precision)
        sums = ones @ changes, response.rounding(block).astype(ones.dtype) @ growth, ones @ probabilities
        return np.concatenate(sums, dtype=float), growth.T @ probabilities

    sums, gains = sum_over_blocks(work, rows, _SUMMED_ROWS)
    count = len(gains)
    conditional, errors, before = np.split(sums, [count, 2 * count])
    own = np.arange(count), np.arange(deleted.start, deleted.stop)
    gains[own] = (gains[own] + before[deleted]) * remains - before[deleted]
    marginal = _Marginal(before, response)
    changes = over_blocks(lambda some: marginal.negentropy_changes(gains[some]), count, response.block_rows)
    losses = (np.concatenate(list(changes)) - conditional) / rows
    return Rounded.of(losses, response, errors.max(), steady=2, random=15)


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
            return (conditional + marginal.negentropy_changes(change)) / rows

        losses = np.concatenate(list(over_blocks(work, rows, chosen.block_rows)))
        return Rounded.of(losses, kept, chosen.rounding(slice(None)).max(), steady=1.5, random=7)

    return precisely(compute, kept, 3 * kept.information)


class _Marginal:
    """The sums over the rows of p(j|s)."""

    def __init__(self, sums: Floats, response: Response) -> None:
        sums = np.maximum(sums, float(np.finfo(response.precision).tiny) ** 0.5)
        logs = np.log(sums)
        # Changes add up to 0, so a constant can go from the logs; it would only add rounding.
        self._logs = (logs - logs @ sums / sums.sum() - 1).astype(response.precision)
        self._sums = sums.astype(response.precision)

    def negentropy_changes(self, changes: Floats) -> Floats:
        """(N,): what each row of `changes`, added to the sums, adds to S × Σ p(j) log p(j). Overwrites it."""
        shares = changes / self._sums
        np.maximum(shares, np.finfo(shares.dtype).eps - 1, out=shares)
        linear = changes @ self._logs
        changes += self._sums
        return np.asarray(linear + np.vecdot(changes, log1p(shares)), dtype=float)
