"""Choosing σ by how much of the map's information it lets through."""

import math
from dataclasses import replace

import numpy as np

from somlens.base.arrays import Floats
from somlens.base.progress import stage
from somlens.information.firing import Response, plogp
from somlens.information.pairing import Pairing
from somlens.maps.cloud import Cloud
from somlens.maps.matching import best_units

DEFAULT_SHARE = 0.1
UNRELIABLE_SHARE = 0.2  # above this, noise starts to outrank real variables
_SAMPLE_ROWS = 3_000


def hit_entropy(cloud: Cloud, weights: Floats) -> float:
    """The information as σ tends to 0."""
    hits = np.bincount(best_units(cloud.features, cloud.terms(weights)))
    return -float(plogp(hits / len(cloud)).sum())


def sigma_for(cloud: Cloud, weights: Floats, information: float) -> float:
    """The σ at which the information has this value. A sample finds it roughly, then all rows."""
    typical = float(np.median(cloud.lengths) or cloud.lengths.max()) * cloud.scale or 1.0
    if information < 1e-12:
        return typical  # every row has the same best unit, so no σ is better than another
    sigma, slope = typical / 2, -2.0
    if len(cloud) > 2 * _SAMPLE_ROWS:
        with stage(end=0.1):
            sample = Pairing(cloud.sample(_SAMPLE_ROWS), weights)
            sigma, slope = _solve(Response(sample, sigma), information, slope)
    with stage(start=0.1):
        return _solve(Response(Pairing(cloud, weights), sigma), information, slope)[0]


def _solve(response: Response, target: float, slope: float) -> tuple[float, float]:
    """Secant steps on log I against log σ, which is nearly a straight line; also returns its slope.

    SciPy's solvers cannot start from a sample's slope, and would need three times the passes.
    """
    low, high = -math.inf, math.inf
    position, last = math.log(response.sigma), None
    for attempt in range(80):
        with stage(start=1 - 0.6**attempt, end=1 - 0.6 ** (attempt + 1)):
            information = replace(response, sigma=math.exp(position)).information
        miss = math.log(max(information, 1e-300) / target)
        if last and position != last[0]:
            slope = min((miss - last[1]) / (position - last[0]), -1e-3)
        low, high = (position, high) if miss > 0 else (low, position)
        last = position, miss
        position += float(np.clip(-miss / slope, -2 - attempt, 2 + attempt))
        if abs(miss) < 1e-4 or abs(position) > 600:
            break
        if not low < position < high:
            position = (low + high) / 2
    return math.exp(position), slope
