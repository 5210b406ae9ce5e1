"""Two camps in yes/no or graded answers.

Strongly correlated answers pile up at both ends even when they come from one cloud, so `smoothing` undoes
such piles, and with them most of the evidence for real camps. This test keeps the piles, and asks whether
they are larger than one cloud with the same correlations would make.
"""

from itertools import islice

import numpy as np
import scipy  # its subpackages load on first use

from somlens.base.arrays import Floats
from somlens.base.progress import each
from somlens.clusters.copula import hidden_draws
from somlens.clusters.search import main_axes
from somlens.clusters.smoothing import COLUMNS_TOGETHER, standardized

LEAST_ANSWERS = 5

_MOST_ROWS = 1_000
_SIMULATIONS = 150
_LEADERS_POWER = 5
_DRAWS = slice(30, 110)  # the first ones still remember where they started


def leanings(grades: Floats) -> Floats:
    """(S, 1): each row's place on the main axis of its answers, which are spread evenly over their grades."""
    grades = standardized(grades[:, :COLUMNS_TOGETHER])
    steps = np.array([np.median(np.diff(np.unique(column[~np.isnan(column)]))) for column in grades.T])
    spread = grades + steps * np.random.default_rng(0).uniform(-0.5, 0.5, grades.shape)
    return np.asarray(np.nan_to_num(spread) @ main_axes(np.nan_to_num(grades))[:, :1])


def excess_p_value(grades: Floats) -> float:
    """The chance that one cloud, cut into the same grades, is as two-sided as these answers."""
    grades = standardized(grades[:_MOST_ROWS, :COLUMNS_TOGETHER])
    random = np.random.default_rng(0)
    draws = islice(hidden_draws(grades, random), _DRAWS.start, _DRAWS.stop)
    variances, axes = np.linalg.eigh(np.mean([hidden.T @ hidden / len(hidden) for hidden in draws], axis=0))
    mixing = (axes * np.sqrt(np.maximum(variances, 0))).T
    in_order = np.nan_to_num(np.sort(grades, axis=0))
    present = ~np.isnan(grades)

    def simulate(_: int) -> tuple[float, float]:
        # Dealing out the real answers by rank keeps every column's counts and missing cells.
        drawn = np.where(present, random.normal(size=grades.shape) @ mixing, np.inf)
        dealt = np.empty_like(grades)
        np.put_along_axis(dealt, drawn.argsort(axis=0), in_order, axis=0)
        return _shape(dealt)

    strengths, peakedness = np.array(each(simulate, range(_SIMULATIONS))).T
    own_strength, own_peakedness = _shape(np.nan_to_num(grades))
    # The correlations are only estimated, so compare with clouds whose main axis is as strong.
    design = np.column_stack([np.ones(_SIMULATIONS), strengths - own_strength])
    inverse = np.linalg.pinv(design)
    fit = inverse @ peakedness
    freedom = _SIMULATIONS - 2
    variance = np.square(peakedness - design @ fit).sum() / freedom * (1 + inverse[0] @ inverse[0])
    return float(scipy.special.stdtr(freedom, (own_peakedness - fit[0]) / np.sqrt(variance + 1e-12)))


def _shape(centred: Floats) -> tuple[float, float]:
    """The log variance along the main axis, and how peaked the rows are on it and on its leading answers."""
    axis = main_axes(centred)[:, 0]
    places = np.array([centred @ axis, centred @ axis**_LEADERS_POWER])
    squares = np.square(places)
    second, third, fourth = np.mean([squares, squares * places, squares * squares], axis=2)
    # Kurtosis less squared skewness has its least value, 1, for two points of any weights.
    return np.log(second[0]), np.log(fourth / second**2 - third**2 / second**3).sum()
