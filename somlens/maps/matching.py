"""Each row's best units."""

from dataclasses import dataclass

import numpy as np

from somlens.base.arrays import Floats, Ints, norms, read_only
from somlens.base.blocks import over_blocks, sum_over_blocks
from somlens.base.progress import checkpoint
from somlens.maps.cloud import BLOCK_CELLS, Cloud

_CELLS_A_TASK = 1 << 22
_LEAST_SHARED_WORK = 2e7  # multiplications that are worth waking a second thread for


@dataclass(frozen=True, eq=False)
class Matches:
    best: Ints  # (S,)
    second: Ints  # (S,)
    errors: Floats  # (S,): the distance to the best unit, over present cells


def best_units(features: Floats, terms: Floats) -> Ints:
    """(S,): the closest unit to each row, in the precision of the arguments. See `Cloud`."""
    rows = len(features)
    parts = over_blocks(lambda block: _closest(features[block], terms), rows, _task_rows(rows, terms))
    return np.concatenate(list(parts))


def sums_by_best_unit(cloud: Cloud, features: Floats, terms: Floats) -> Floats:
    """Each unit's sum of `cloud.features` over its rows. The search uses `features`, a copy of them."""
    width, units = terms.shape
    places = np.arange(units * width).reshape(units, width)

    def add_up(block: slice) -> tuple[Floats]:
        sums, best = np.zeros(places.size), _closest(features[block], terms)
        np.add.at(sums, places.take(best, axis=0).ravel(), cloud.features[block].ravel())
        return (sums,)

    (sums,) = sum_over_blocks(add_up, len(cloud), _task_rows(len(cloud), terms))
    return np.asarray(sums.reshape(places.shape))


def _task_rows(rows: int, terms: Floats) -> int:
    """No fewer than the units, or a task's sums would be larger than its rows."""
    width, units = terms.shape
    most = max(units, _CELLS_A_TASK // max(units, 4 * width))
    return min(most, (rows + 1) // 2) if rows * units * (width + 4) > _LEAST_SHARED_WORK else most


def _closest(features: Floats, terms: Floats) -> Ints:
    step = min(len(features), max(32, 8 * BLOCK_CELLS // terms.itemsize // terms.shape[1]))
    best, closeness = np.empty(len(features), dtype=np.intp), np.empty((step, terms.shape[1]), terms.dtype)
    for start in range(0, len(features), step):
        checkpoint()
        some = features[start : start + step]
        np.matmul(some, terms, out=closeness[: len(some)]).argmax(1, out=best[start : start + step])
    return best


def match(cloud: Cloud, weights: Floats, factors: Floats | float = 1.0) -> Matches:
    """The two nearest units. `factors` weigh the variables in the search, but not in the errors."""
    terms, inward = cloud.terms(weights, factors), cloud.inward(weights)
    best, second = np.empty((2, len(cloud)), dtype=np.intp)
    errors = np.empty(len(cloud))

    def search(block: slice) -> None:
        features = cloud.features[block]
        closeness = features @ terms
        first = best[block] = closeness.argmax(axis=1)
        closeness[np.arange(len(first)), first] = -np.inf
        second[block] = closeness.argmax(axis=1)
        gaps = features[:, : cloud.width] - inward[first]
        gaps[:, cloud.gappy] *= features[:, cloud.width : -1]
        errors[block] = norms(gaps) * cloud.scale

    list(over_blocks(search, len(cloud), max(32, 4 * BLOCK_CELLS // max(terms.shape))))
    return Matches(read_only(best), read_only(second), read_only(errors))
