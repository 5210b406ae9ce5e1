"""Moving the weights so that the free energy falls, and deciding when to stop."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from somlens.base.arrays import Floats, Ints, read_only
from somlens.base.blocks import sum_over_blocks
from somlens.base.progress import report, stage
from somlens.information.firing import Response
from somlens.information.pairing import Pairing
from somlens.maps.cloud import Cloud
from somlens.maps.som import Som

# Rows in groups make the map this many times crisper within MOST_STEPS; one cloud takes far longer.
CRISP_GAIN = 9.0
MOST_STEPS = 30
FAIR_GAIN = 7.0  # overlapping groups get this far, and one cloud seldom does
GENTLE_STEPS = 10  # for a map that does neither
_BOUNDARY_SHARE = 0.2


@dataclass(frozen=True, eq=False)
class Retrained:
    som: Som
    free_energy: Floats  # (steps + 1,)
    gain: float  # its crispness over that of the map it started from


def working_sample(som: Som) -> Cloud:
    """The rows that enhancement works on: the same every time, and fewer where each costs more."""
    return som.cloud.sample(int(np.clip(300_000_000 // som.weights.size, 500, 3_000)))


def crispness(som: Som) -> float:
    """Boundary contrast without classes: the longest fifth of the U-matrix's edges, over the others."""
    edges = np.sort(som.edge_distances)
    boundary = max(1, round(_BOUNDARY_SHARE * len(edges)))
    if len(edges) == 1 or edges[-1] == 0:
        return 1.0
    return float(edges[-boundary:].mean() / max(edges[:-boundary].mean(), 1e-12 * edges[-1]))


def retrain(som: Som, focus: Ints, alpha: float, sigma: float, steps: int | None = None) -> Retrained:
    """Take `steps` steps with these variables in focus, or else stop as soon as the map is crisp.

    Going on from there only merges groups. A map that gains little is kept as it was after a few steps.
    """
    emphasis = read_only(np.where(np.isin(som.groups, focus), alpha**2, alpha**-2))
    states = _descent(Response(Pairing(working_sample(som), som.weights), sigma, emphasis))
    plain, last, energies = crispness(som), steps or MOST_STEPS, []
    for step in range(last + 1):
        with stage(start=step / (last + 1), end=(step + 1) / (last + 1)):
            weights, energy = next(states)
        energies.append(energy)
        moved = replace(som, weights=weights, emphasis=emphasis)
        current = Retrained(moved, read_only(np.array(energies)), crispness(moved) / plain)
        if step == (steps or GENTLE_STEPS):
            kept = current
        if steps is None and current.gain >= (FAIR_GAIN if step == last else CRISP_GAIN):
            kept = current
            break
        # The gain grows more slowly as it goes, so one that is behind this pace will not get there.
        if steps is None and step == GENTLE_STEPS and current.gain < CRISP_GAIN ** (step / MOST_STEPS):
            break
    report(1.0)
    return kept


def _descent(response: Response) -> Iterator[tuple[Floats, float]]:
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
        response = replace(response, pairing=Pairing(cloud, cloud.means(sums, fallback=response.weights)))


def _responsibility_sums(response: Response) -> tuple[float, Floats]:
    """Σ q log q over all rows and units, and each unit's sums of the features, weighted by q(j|s)."""

    def work(block: slice) -> tuple[float, Floats]:
        firing = response.fire(response.closeness(block))
        shares = response.features(block) / firing.totals[:, None]
        return float(firing.negentropies().sum()), firing.activations.T @ shares

    negentropy, sums = sum_over_blocks(work, len(response.cloud), response.pairing.block_rows)
    return negentropy, sums
