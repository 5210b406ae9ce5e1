"""Prints how well enhancement sharpens class boundaries, and how well variables are told from noise.

Run it from the top of the repository: python -m benchmarks.enhancement_quality
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

import somlens
from benchmarks.planted import gaussian_cloud, planted_clusters, real_tables, scattered_clusters, with_noise
from somlens.base.arrays import Floats, Ints
from somlens.information import width
from somlens.information.enhance_settings import EnhanceSettings
from somlens.information.enhancement import enhance
from somlens.information.loss import Network
from somlens.information.noise import noise_reference
from somlens.information.retraining import CRISP_GAIN, FAIR_GAIN, crispness
from somlens.maps.som import Som
from somlens.tables.table import Table

SHAPES = {"default": None, "30 × 20": (30, 20)}
NOISE_KINDS = ("normal", "uniform", "skewed")
LEAST_GAIN, MOST_FALL = 3.0, 0.07


def class_quality(som: Som, classes: Ints) -> tuple[float, float]:
    """The boundary contrast, and the share of rows whose unit has their class.

    A unit's class is that of most of its 7 nearest rows.
    """
    distances = np.array([np.nansum(np.square(som.data - weight), axis=1) for weight in som.weights])
    nearest = classes[np.argsort(distances, axis=1, kind="stable")[:, :7]]
    labels = np.array([np.bincount(votes).argmax() for votes in nearest])
    first, second = labels[som.lattice.edges.T]
    between, within = som.edge_distances[first != second], som.edge_distances[first == second]
    contrast = between.mean() / max(within.mean(), 1e-300) if len(between) else 0.0
    return float(contrast), float(np.mean(labels[som.best_units] == classes))


def improvement(plain: Som, sharp: Som, classes: Ints) -> tuple[float, float]:
    """How many times the contrast has grown, and the change in the class share."""
    before, after = class_quality(plain, classes), class_quality(sharp, classes)
    return after[0] / before[0], after[1] - before[1]


def classes_of(table: Table, som: Som) -> Ints:
    return np.asarray(pd.factorize(table.frame[table.named("class")[0]])[0][som.rows])


def auc(losses: Floats, real: int) -> float:
    """The chance that one of the first `real` variables outranks one of the others."""
    return float(np.mean(losses[:real, None] > losses[real:]))


def _meets(gain: float, change: float) -> bool:
    return gain >= LEAST_GAIN and change >= -MOST_FALL


def _real_enhancement() -> None:
    print(f"Enhancement. Targets: contrast at least {LEAST_GAIN:g}x, class share down by at most {MOST_FALL}")
    for name, table in real_tables():
        for size, shape in SHAPES.items():
            som = somlens.train(table, shape=shape)
            sharp = enhance(som, EnhanceSettings())
            gain, change = improvement(som, sharp.som, classes_of(table, som))
            print(
                f"  {name:9}{size:8} n {len(sharp.focus):2} of {len(sharp.ranking):2}, {sharp.steps:2} steps:"
                f" {gain:5.1f}x {change:+.3f} {'' if _meets(gain, change) else 'MISS'}"
            )


def _planted(family: str, noise_ratio: int) -> Iterator[tuple[Floats, Ints, int]]:
    """Tables, with their classes and number of real columns. The rules were not tuned on these seeds."""
    for seed in range(3000, 3016):
        random = np.random.default_rng([seed, noise_ratio])
        rows, real, clusters = (int(random.integers(*ends)) for ends in ((200, 700), (2, 8), (2, 6)))
        if family == "scattered":
            data, classes = scattered_clusters(rows, real, clusters, seed)
        else:
            apart = float(family.split()[0])
            data, classes = planted_clusters(rows, real, clusters, seed, apart, uneven=seed % 2 == 1)
        yield with_noise(data, real * noise_ratio, seed, NOISE_KINDS[seed % 3]), classes, real


def _planted_enhancement() -> None:
    print("Planted clusters, on both sizes of map. The same targets")
    for family in ("6 apart", "scattered", "4 apart"):
        for noise_ratio in (0, 2, 5):
            results, clean = [], 0
            for data, classes, real in _planted(family, noise_ratio):
                for shape in SHAPES.values():
                    som = somlens.train(data, shape=shape)
                    sharp = enhance(som, EnhanceSettings())
                    results.append(improvement(som, sharp.som, classes))
                    clean += sharp.focus.max() < real
            gain, change = np.median(results, axis=0)
            print(
                f"  {family:10}{noise_ratio} noise columns each: {sum(_meets(*r) for r in results)} of"
                f" {len(results)} meet both; median {gain:.1f}x {change:+.3f}; no noise in focus in {clean}"
            )


def _cloud(kind: str, seed: int) -> Floats:
    rows, variables = (150, 300, 1000)[seed % 3], 2 + seed % 7
    data = gaussian_cloud(rows, variables, seed, correlated=seed % 2 == 0)
    if kind == "uniform":
        return np.random.default_rng(seed).random(data.shape)
    if kind == "log-normal":
        return np.asarray(np.exp(data / data.std(axis=0) / 2))
    return with_noise(data, 3 * variables * (kind == "Gaussian with noise"), seed)


def _clouds() -> None:
    print(f"One cloud, on both sizes of map. It should not become crisp, which is a gain of {CRISP_GAIN:g}")
    for kind in ("Gaussian", "Gaussian with noise", "uniform", "log-normal"):
        maps = [
            somlens.train(_cloud(kind, seed), shape=s) for seed in range(3000, 3020) for s in SHAPES.values()
        ]
        gains = np.array([crispness(enhance(som, EnhanceSettings()).som) / crispness(som) for som in maps])
        print(
            f"  {kind:20}of {len(gains)}, {np.sum(gains >= CRISP_GAIN)} crisp and"
            f" {np.sum(gains >= FAIR_GAIN)} over {FAIR_GAIN:g}; median {np.median(gains):.1f}"
        )


def _noisy_maps() -> Iterator[tuple[str, list[tuple[Som, int]]]]:
    """Maps of tables with noise columns added, each with its number of real variables."""
    for name, table in real_tables():
        data = somlens.train(table).data
        real = data.shape[1]
        noisy = [
            with_noise(data, real * (1, 2, 5)[seed % 3], seed, NOISE_KINDS[seed // 2]) for seed in range(6)
        ]
        yield name, [(somlens.train(each), real) for each in noisy]
    for family in ("6 apart", "scattered"):
        yield family, [(somlens.train(data), real) for data, _, real in _planted(family, 2)]


def _variable_losses(som: Som, share: float = width.DEFAULT_SHARE) -> tuple[Floats, float]:
    """The net losses where the information is this share of its limit, and σ there."""
    network = Network(som.cloud, som.weights, som.groups)
    sigma = width.sigma_for(som.cloud, som.weights, share * network.limit)
    return network.losses(sigma).net("variables"), sigma


def _above_line(som: Som) -> Floats:
    losses, sigma = _variable_losses(som)
    return np.asarray(losses > noise_reference(som).line(sigma), dtype=float)


def _noise() -> None:
    shares = (width.DEFAULT_SHARE, 0.2, 0.25, 0.3, 0.4, 0.6)
    print("Variables against noise. Targets: AUC at least 0.9 at the default σ, noise under the line 90%")
    print(f"  {'':10}real above, noise under; mean AUC where I is {shares} of its limit")
    for name, maps in _noisy_maps():
        above = [np.split(_above_line(som), [real]) for som, real in maps]
        real_above, noise_above = (np.concatenate(part).mean() for part in zip(*above, strict=True))
        aucs = [
            np.mean([auc(_variable_losses(som, share)[0], real) for som, real in maps]) for share in shares
        ]
        print(f"  {name:10}{real_above:10.0%}, {1 - noise_above:11.0%};", *(f"{each:.3f}" for each in aucs))
    for name, table in real_tables():
        above_line = _above_line(somlens.train(table))
        print(f"  {name} as it is: {above_line.sum():.0f} of {len(above_line)} variables above the line")
    for columns in (2, 3, 5, 10, 30):
        tables = [gaussian_cloud((150, 500)[seed % 2], columns, seed, correlated=False) for seed in range(12)]
        under = 1 - np.mean([_above_line(somlens.train(data)) for data in tables])
        print(f"  nothing but {columns} noise columns: {under:.0%} under the line")


def main() -> None:
    _real_enhancement()
    _planted_enhancement()
    _clouds()
    _noise()


if __name__ == "__main__":
    main()
