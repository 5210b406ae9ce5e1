"""Which variables depend on any other, more than shuffled columns would."""

from collections.abc import Sequence

import numpy as np

from somlens.base.arrays import Bools, Floats, Ints
from somlens.base.progress import checkpoint
from somlens.information.firing import plogp
from somlens.maps.cloud import Cloud

_BINS = 4
_FALSE_ALARMS = 0.01  # over all pairs together


def related_to_others(cloud: Cloud, variables: Sequence[Ints]) -> Bools:
    """For each variable, given by its columns: does a G-test tie it to one of the others?

    Tables of quartiles also see groups that leave two variables uncorrelated, such as three in a triangle.
    """
    from scipy.special import chdtrc

    count = len(variables)
    bins = np.hstack([_binned(cloud, columns) for columns in variables])
    tables = (bins.T @ bins).reshape(count, _BINS, count, _BINS).transpose(0, 2, 1, 3)
    down, across = tables.sum(axis=3), tables.sum(axis=2)
    margins = plogp(down).sum(axis=2) + plogp(across).sum(axis=2) - plogp(down.sum(axis=2))
    statistic = np.maximum(2 * (plogp(tables).sum(axis=(2, 3)) - margins), 0)
    freedom = (np.count_nonzero(down, axis=2) - 1) * (np.count_nonzero(across, axis=2) - 1)
    chances = chdtrc(np.maximum(freedom, 1), statistic)
    np.fill_diagonal(chances, 1)
    return np.asarray(chances.min(axis=1) < 2 * _FALSE_ALARMS / count**2)


def _binned(cloud: Cloud, columns: Ints) -> Floats:
    """(S, bins): 1 in each row's quartile, where equal values stay together; all 0 for a missing cell."""
    checkpoint()
    present = cloud.features[:, cloud.presence_columns[columns[0]]] > 0
    cells = cloud.features[:, columns][present]
    values = cells.argmax(axis=1) if len(columns) > 1 else cells[:, 0]
    ordered = np.sort(values)
    middles = (np.searchsorted(ordered, values) + np.searchsorted(ordered, values, side="right")) / 2
    bins = np.zeros((len(cloud), _BINS))
    bins[present, (middles * _BINS / max(len(values), 1)).astype(int)] = 1
    return bins
