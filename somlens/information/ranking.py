"""Ranking the variables by the information that the map has with each in focus."""

from dataclasses import dataclass

import numpy as np

from somlens.base.arrays import Floats, Ints, read_only
from somlens.base.progress import stage
from somlens.information.deletions import refocused_information
from somlens.information.enhance_settings import EnhanceSettings
from somlens.information.firing import Response
from somlens.information.focus import suggested_count
from somlens.information.loss import Network
from somlens.information.retraining import working_sample
from somlens.maps.som import Som

_LABEL = "Ranking variables"


@dataclass(frozen=True, eq=False)
class Ranking:
    """Of V variables. The components of a categorical variable count as one."""

    alpha: float
    sigma: float
    enhanced: Floats  # (V,): the information, in nats, with that variable alone in focus
    order: Ints  # (V,): the variables, best first
    relative: Floats  # (V,): the information with the first 1, 2, … in focus, over that with all
    suggested: int  # how many to focus on


def rank(som: Som, alpha: float = EnhanceSettings.alpha, known: Ranking | None = None) -> Ranking:
    """Score the variables at the default σ, on a fixed sample of the rows.

    σ and the suggested count are those of the default α, so a `known` ranking of this map at any α has them.
    """
    alpha = EnhanceSettings(alpha=alpha).alpha
    network = Network(working_sample(som), som.weights, som.groups)
    if known:
        with stage(_LABEL):
            return Ranking(alpha, known.sigma, *_scores(network, alpha, known.sigma), known.suggested)
    with stage(_LABEL, end=0.01):
        _ = network.limit  # a pass of its own over the rows, which σ needs
    with stage(_LABEL, 0.01, 0.05):
        sigma = network.default_sigma
    with stage(_LABEL, 0.05, 0.15):
        enhanced, order, relative = _scores(network, EnhanceSettings.alpha, sigma)
    with stage(_LABEL, 0.15, 0.9):
        suggested = suggested_count(som, network, enhanced, order, sigma)
    default = Ranking(EnhanceSettings.alpha, sigma, enhanced, order, relative, suggested)
    with stage(_LABEL, start=0.9):
        return default if alpha == default.alpha else rank(som, alpha, default)


def _scores(network: Network, alpha: float, sigma: float) -> tuple[Floats, Ints, Floats]:
    """The enhanced information, the order that it gives, and the relative information."""
    blurred = Response(network.pairing, sigma, alpha**-2, highest_factor=alpha**2)
    change = alpha**2 - alpha**-2
    with stage(end=0.5):
        enhanced = np.maximum(refocused_information(blurred, network.components, change), 0)
    order = np.argsort(-enhanced, kind="stable")
    with stage(start=0.5):
        ranked = [network.components[t] for t in order]
        growing = np.maximum(refocused_information(blurred, ranked, change, cumulative=True), 0)
    relative = growing / growing[-1] if growing[-1] > 1e-12 else np.ones(len(order))
    return read_only(enhanced), read_only(order), read_only(relative)
