"""The default number of variables to focus on."""

import math

import numpy as np

from somlens.base.arrays import Floats, Ints, norms
from somlens.base.progress import checkpoint, stage
from somlens.information.enhance_settings import EnhanceSettings
from somlens.information.loss import Network
from somlens.information.retraining import CRISP_GAIN, retrain
from somlens.maps.som import Som

_CLEAR_DROP = 0.8  # of a variable's enhanced information over that of the one before it
_MOST_TRIALS = 24
_NEARLY = 0.7


def suggested_count(som: Som, network: Network, enhanced: Floats, order: Ints, sigma: float) -> int:
    """The most variables, short of the noise, with which retraining makes the map crisp.

    Fewer would be crisper still, but lose the groups that only the later variables tell apart.
    If no count gives a crisp map, it is the largest that does nearly as well as the best.
    """
    most = _before_noise(network, enhanced[order], order)
    # One variable alone is crisp too easily, and seldom tells more than two groups apart.
    counts = np.unique(np.geomspace(min(2, most), most, _MOST_TRIALS).round().astype(int))[::-1].tolist()
    gains: dict[int, float] = {}
    for trial, count in enumerate(counts):
        with stage(start=trial / len(counts), end=(trial + 1) / len(counts)):
            gains[count] = retrain(som, order[:count], EnhanceSettings.alpha, sigma).gain
        if gains[count] >= CRISP_GAIN:
            return int(count)
    return max(count for count, gain in gains.items() if gain >= _NEARLY * max(gains.values()))


def _before_noise(network: Network, scores: Floats, order: Ints) -> int:
    """Noise starts after the steepest drop in the scores, at the first variable related to no other."""
    if len(scores) == 1 or scores[0] <= 0:
        return len(scores)
    floored = np.maximum(scores, 1e-9 * scores[0])
    ratios = floored[1:] / floored[:-1]
    if ratios.min() > _CLEAR_DROP:
        return len(scores)

    cloud = network.cloud
    present = cloud.features[:, cloud.presence_columns]
    values = cloud.features[:, : cloud.width]
    centred = ((values - values.sum(axis=0) / np.maximum(present.sum(axis=0), 1)) * present).T
    directions = centred / np.maximum(norms(centred), 1e-300)[:, None]
    # Shuffled columns would pass this correlation, in any one of all their pairs, about 1 time in 100.
    chance = math.sqrt(2 * math.log(20 * cloud.width**2) / len(cloud))
    for count in range(int(ratios.argmin()) + 1, len(scores)):
        checkpoint()
        own = network.components[order[count]]
        correlations = np.delete(directions @ directions[own].T, own, axis=0)
        if np.abs(correlations).max() < chance:
            return count
    return len(scores)
