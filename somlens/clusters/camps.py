"""Two camps in yes/no or graded answers.

Strongly correlated answers pile up at both ends even when they come from one cloud, so `smoothing` undoes
such piles, and with them most of the evidence for real camps. This test keeps the piles, and asks whether
they are larger than one cloud with the same correlations would make.
"""

import numpy as np
from scipy.special import stdtr

from somlens.base.arrays import Floats
from somlens.base.progress import each
from somlens.clusters.search import main_axes
from somlens.clusters.smoothing import Smoothed

LEAST_ANSWERS = 5

_MOST_ANSWERS = 64
_MOST_ROWS = 1_000
_SIMULATIONS = 60


def leanings(table: Smoothed) -> Floats:
    """(S, 1): each row's place on the main axis of its answers, which are spread evenly over their grades."""
    grades = table.grades[:, :_MOST_ANSWERS]
    spread = _centred(grades + np.random.default_rng(0).uniform(-0.5, 0.5, grades.shape))
    return spread @ main_axes(_centred(grades))[:, :1]


def excess_p_value(table: Smoothed) -> float:
    """The chance that one cloud, cut into the same grades, is as two-sided as these answers."""
    grades, hidden = table.grades[:_MOST_ROWS, :_MOST_ANSWERS], table.hidden[:_MOST_ROWS, :_MOST_ANSWERS]
    variances, axes = np.linalg.eigh(np.corrcoef(hidden.T))
    mixing = (axes * np.sqrt(np.maximum(variances, 0))).T
    in_order = np.sort(grades, axis=0)
    present = ~np.isnan(grades)
    random = np.random.default_rng(0)

    def simulate(_: int) -> tuple[float, float]:
        # Dealing out the real answers by rank keeps every column's counts and missing cells.
        drawn = np.where(present, random.normal(size=grades.shape) @ mixing, np.inf)
        dealt = np.empty_like(grades)
        np.put_along_axis(dealt, drawn.argsort(axis=0), in_order, axis=0)
        return _shape(dealt)

    strengths, peakedness = np.array(each(simulate, range(_SIMULATIONS))).T
    own_strength, own_peakedness = _shape(grades)
    # The correlations are only estimated, so compare with clouds whose main axis is as strong.
    design = np.column_stack([np.ones(_SIMULATIONS), strengths - own_strength])
    inverse = np.linalg.pinv(design)
    fit = inverse @ peakedness
    freedom = _SIMULATIONS - 2
    variance = np.square(peakedness - design @ fit).sum() / freedom * (1 + inverse[0] @ inverse[0])
    return float(stdtr(freedom, (own_peakedness - fit[0]) / np.sqrt(variance + 1e-12)))


def _centred(grades: Floats) -> Floats:
    return np.nan_to_num((grades - np.nanmean(grades, axis=0)) / np.nanstd(grades, axis=0))


def _shape(grades: Floats) -> tuple[float, float]:
    """The log variance along the main axis, and kurtosis less squared skewness, which is 1 for two points."""
    centred = _centred(grades)
    places = centred @ main_axes(centred)[:, 0]
    second, third, fourth = (np.mean(places**power) for power in (2, 3, 4))
    return np.log(second), np.log(fourth / second**2 - third**2 / second**3)
