"""Ranking the variables by the information that the map has with each in focus."""

from dataclasses import dataclass

import numpy as np

from somlens.base.arrays import Floats, Ints, read_only
from somlens.base.progress import stage
from somlens.information.deletions import refocused_information
from somlens.information.enhance_settings import EnhanceSettings
from somlens.information.firing import Response
from somlens.information.loss import Network
from somlens.maps.som import Som

RANKED_ROWS = 5_000


@dataclass(frozen=True, eq=False)
class Ranking:
    """Of V variables. The components of a categorical variable count as one."""

    alpha: float
    sigma: float
    enhanced: Floats  # (V,): the information, in nats, with that variable alone in focus
    order: Ints  # (V,): the variables, best first
    relative: Floats  # (V,): the information with the first 1, 2, … in focus, over that with all
    suggested: int  # how many to focus on


def rank(som: Som, alpha: float = EnhanceSettings.alpha, sigma: float | None = None) -> Ranking:
    """Score the variables on a fixed sample of the rows. Unless σ is given, it is that sample's default."""
    alpha = EnhanceSettings(alpha=alpha).alpha
    network = Network(som.cloud.sample(RANKED_ROWS), som.weights, som.groups)
    label = "Ranking variables"
    with stage(label, end=0.2):
        sigma = sigma or network.default_sigma
    blurred = Response(network.cloud, som.weights, sigma, alpha**-2, highest_factor=alpha**2)
    change = alpha**2 - alpha**-2
    with stage(label, 0.2, 0.6):
        enhanced = np.maximum(refocused_information(blurred, network.components, change), 0)
    order = np.argsort(-enhanced, kind="stable")
    with stage(label, start=0.6):
        growing = refocused_information(
            blurred, [network.components[t] for t in order], change, cumulative=True
        )
    relative = growing / growing[-1] if growing[-1] > 1e-12 else np.ones(len(order))
    suggested = max(1, int((enhanced >= enhanced.mean()).sum()))
    return Ranking(alpha, sigma, read_only(enhanced), read_only(order), read_only(relative), suggested)
