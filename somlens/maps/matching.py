"""Each row's best units."""

from dataclasses import dataclass

import numpy as np

from somlens.base.arrays import Floats, Ints, norms, read_only
from somlens.base.blocks import over_blocks
from somlens.maps.cloud import BLOCK_CELLS, Cloud

_CELLS_A_TASK = 1 << 21  # enough work to be worth handing to a thread


@dataclass(frozen=True, eq=False)
class Matches:
    best: Ints  # (S,)
    second: Ints  # (S,)
    errors: Floats  # (S,): the distance to the best unit, over present cells


def best_units(features: Floats, terms: Floats) -> Ints:
    """(S,): the closest unit to each row, in the precision of the arguments. See `Cloud`."""
    units = terms.shape[1]
    step = max(32, 4 * BLOCK_CELLS // terms.itemsize // units)
    best = np.empty(len(features), dtype=np.intp)

    def search(block: slice) -> None:
        closeness = np.empty((step, units), dtype=terms.dtype)
        for start in range(block.start, block.stop, step):
            rows = slice(start, min(start + step, block.stop))
            np.matmul(features[rows], terms, out=closeness[: rows.stop - start]).argmax(1, out=best[rows])

    list(over_blocks(search, len(features), max(step, _CELLS_A_TASK // units)))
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
