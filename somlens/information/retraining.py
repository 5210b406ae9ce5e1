"""Moving the weights so that the free energy falls."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from somlens.base.arrays import Floats
from somlens.base.blocks import sum_over_blocks
from somlens.information.firing import Response


def descent(response: Response) -> Iterator[tuple[Floats, float]]:
    """The weights and their free energy after 0, 1, 2, … steps, without end. p(j) starts uniform."""
    cloud, units = response.cloud, len(response.weights)
    values = cloud.features[:, : cloud.width]
    row_squares = float((np.einsum("sk,sk->k", values, values) * response.factors).sum())
    log_prior = np.full(units, -np.log(units))
    while True:
        response = replace(response, log_prior=log_prior - log_prior.max())
        negentropy, sums = _responsibility_sums(response)
        mass = sums[:, -1]
        # −log Σ p exp(−D/2σ²) is the mean of D/2σ² under q, plus the divergence of q from p.
        distortion = row_squares - np.vdot(sums.T, cloud.terms(response.weights, response.factors))
        divergence = negentropy - mass @ log_prior
        energy = distortion * cloud.scale**2 + 2 * response.sigma**2 * divergence
        yield response.weights, float(energy / len(cloud))
        log_prior = np.log(mass / mass.sum())
        response = replace(response, weights=cloud.means(sums, fallback=response.weights))


def _responsibility_sums(response: Response) -> tuple[float, Floats]:
    """Σ q log q over all rows and units, and each unit's sums of the features, weighted by q(j|s)."""

    def work(block: slice) -> tuple[float, Floats]:
        firing = response.fire(response.closeness(block))
        shares = response.features(block) / firing.totals[:, None]
        return float(firing.negentropies().sum()), firing.activations.T @ shares

    negentropy, sums = sum_over_blocks(work, len(response.cloud), response.block_rows)
    return negentropy, sums
