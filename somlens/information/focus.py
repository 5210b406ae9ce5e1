"""The default number of variables to focus on."""

import numpy as np

from somlens.base.arrays import Floats, Ints
from somlens.base.progress import stage
from somlens.information.dependence import related_to_others
from somlens.information.enhance_settings import EnhanceSettings
from somlens.information.loss import Network
from somlens.information.retraining import CRISP_GAIN, retrain
from somlens.maps.cloud import Cloud
from somlens.maps.matching import match
from somlens.maps.som import Som

_CLEAR_DROP = 0.8  # of a variable's enhanced information over that of the one before it
_MOST_TESTED = 100
_MOST_TRIALS = 24
_GROUPED_GAIN = 3.5  # from here on a map shows groups, which a narrower focus must not lose
_LEAST_KEPT = 0.75  # of the variance which that map explains
_NEARLY = 0.85


def suggested_count(som: Som, network: Network, enhanced: Floats, order: Ints, sigma: float) -> int:
    """The most variables, short of the noise, with which retraining makes the map crisp.

    Fewer would be crisper still, but lose the groups that only the later variables tell apart.
    If no count gives a crisp map, it is the largest that does nearly as well as the best.
    """
    most = _before_noise(network, enhanced[order], order)
    # One variable alone is crisp too easily, and seldom tells more than two groups apart.
    counts = np.unique(np.geomspace(min(2, most), most, _MOST_TRIALS).round().astype(int))[::-1].tolist()
    gains: dict[int, float] = {}
    least_explained = -np.inf
    for index, count in enumerate(counts):
        with stage(start=index / len(counts), end=(index + 0.9) / len(counts)):
            trial = retrain(som, order[:count], EnhanceSettings.alpha, sigma)
        with stage(start=(index + 0.9) / len(counts), end=(index + 1) / len(counts)):
            explained = _explained(network.cloud, trial.som)
        if explained < least_explained:
            break
        if trial.gain >= CRISP_GAIN:
            return int(count)
        gains[count] = trial.gain
        if trial.gain >= _GROUPED_GAIN:
            least_explained = max(least_explained, _LEAST_KEPT * explained)
    return max(count for count, gain in gains.items() if gain >= _NEARLY * max(gains.values()))


def _explained(cloud: Cloud, som: Som) -> float:
    """How much nearer the rows are to their best units than to their mean, in squared steps of the cloud."""
    mean = cloud.means(cloud.features.sum(axis=0, keepdims=True), fallback=som.weights[:1])
    total, left = match(cloud, mean).errors, match(cloud, som.weights, som.emphasis).errors
    return float(np.mean(np.square(total / cloud.scale) - np.square(left / cloud.scale)))


def _before_noise(network: Network, scores: Floats, order: Ints) -> int:
    """Where the ranking turns from variables that are related to others to variables that are not.

    A variable can hold groups all by itself, so those above a clear drop in the scores count too.
    """
    floored = np.maximum(scores, 1e-12)
    ratios = floored[1:] / floored[:-1]
    above_drop = int(ratios.argmin()) + 1 if ratios.min(initial=1) < _CLEAR_DROP else 0
    related = related_to_others(network.cloud, [network.components[t] for t in order[:_MOST_TESTED]])
    ends = np.flatnonzero(related)[1:][::-1]  # it takes two to be related; the later of equal ends wins
    lead = np.cumsum(np.where(related, 1, -1))
    turn = int(ends[lead[ends].argmax()]) + 1 if len(ends) else 0
    if turn == _MOST_TESTED:
        return len(order)
    return max(turn, above_drop) or len(order)
