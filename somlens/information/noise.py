"""The noise line: the loss that a shuffled column scores on a map trained with it."""

import math
from dataclasses import dataclass, replace

import numpy as np

from somlens.base.arrays import Floats, Ints
from somlens.base.progress import each, stage
from somlens.information.deletions import refocused_information
from somlens.information.firing import Response
from somlens.information.loss import Network
from somlens.information.settings import LossSettings
from somlens.maps.cloud import fixed_sample
from somlens.maps.settings import MapSettings
from somlens.maps.som import Som
from somlens.maps.training import train_prepared

# A column of pure noise is as likely as each of these to score the highest, so it does 1 time in 25.
SHUFFLED_COLUMNS = 24
_ADDED_SHARE = 0.1  # more shuffled columns on one map would thin out what each can score
_TRAINED_ROWS = 3_000
_LINE_CELLS = 400_000  # rows × units


@dataclass(frozen=True, eq=False)
class NoiseReference:
    """The shuffled column that scored the highest, on its map and a sample of its rows."""

    network: Network
    variable: int

    def line(self, sigma: float, epsilon: float = LossSettings.epsilon) -> float:
        """Its net loss, to be compared with `InformationLoss.net("variables")`."""
        deleted = self.network.without(self.variable, sigma, epsilon)
        return Response(self.network.pairing, sigma, epsilon).information - deleted.information


def noise_reference(som: Som) -> NoiseReference:
    """Train maps like `som` on its rows, each with a few shuffled copies of its variables added."""
    random = np.random.default_rng(0)
    variables = len(som.prepared.variables)
    rows = fixed_sample(len(som.data), _TRAINED_ROWS)
    with stage("Noise line", end=0.05):
        sigma = Network(som.cloud.take(rows), som.weights, som.groups).default_sigma
    sources = np.resize(random.permutation(variables), SHUFFLED_COLUMNS)
    maps = math.ceil(SHUFFLED_COLUMNS / math.ceil(_ADDED_SHARE * variables))

    def best_of(copied: Ints) -> tuple[float, NoiseReference]:
        with stage(end=0.9):
            noisy = _with_shuffled(som, rows, copied, random)
        network = Network(noisy.cloud, noisy.weights, noisy.groups)
        with stage(start=0.9):
            losses = _net_losses(network, network.components[variables:], sigma, LossSettings.epsilon)
        chosen = noisy.spread_sample(max(100, _LINE_CELLS // som.lattice.size))
        sampled = replace(network, cloud=network.cloud.take(chosen))
        return float(losses.max()), NoiseReference(sampled, variables + int(losses.argmax()))

    with stage("Noise line", start=0.05):
        return max(each(best_of, np.array_split(sources, maps)), key=lambda scored: scored[0])[1]


def _with_shuffled(som: Som, rows: Ints, copied: Ints, random: np.random.Generator) -> Som:
    prepared, data = som.prepared, som.data[rows]
    shuffled = [random.permutation(data[:, prepared.spans[t]]) for t in copied]
    widened = replace(
        prepared,
        variables=(*prepared.variables, *(prepared.variables[t] for t in copied)),
        rows=prepared.rows[rows],
        data=np.hstack([data, *shuffled]),
    )
    return train_prepared(widened, som.settings or MapSettings(shape=som.shape, lattice=som.lattice.kind))


def _net_losses(network: Network, deleted: list[Ints], sigma: float, epsilon: float) -> Floats:
    kept = Response(network.pairing, sigma, epsilon)
    return kept.information - refocused_information(kept, deleted, 1 - 2 * epsilon)
