"""How often rows and units stay with their cluster when the map is trained again on resampled rows."""

from dataclasses import dataclass, replace

import numpy as np

from somlens.base.arrays import Floats, Ints, read_only
from somlens.base.progress import stage
from somlens.clusters.grouping import Clusters
from somlens.clusters.partition import Partitioner
from somlens.maps.cloud import Cloud
from somlens.maps.matching import best_units
from somlens.maps.settings import MAX_SIDE, MapSettings
from somlens.maps.som import Som
from somlens.maps.training import train_prepared

_MOST_RESAMPLED_ROWS = 10_000


@dataclass(frozen=True, eq=False)
class Stability:
    """Shares of the resampled maps, from 0 to 1."""

    rows: Floats  # (S,)
    units: Floats  # (M,): the mean of the unit's rows; an empty unit's weights stand in for a row


def stability(som: Som, clusters: Clusters) -> Stability:
    """Uses `clusters.settings.resamples` maps."""
    resamples = clusters.settings.resamples
    rows, units = np.zeros(len(som.data)), np.zeros(som.lattice.size)
    as_rows = Cloud.of(som.weights)
    for index in range(resamples):
        with stage("Resampling", index / resamples, (index + 1) / resamples):
            with stage(end=0.6):
                weights, labels = _resampled(som, clusters, np.random.default_rng(index))
            with stage(start=0.6, end=0.95):
                placed = labels[best_units(som.cloud.features, som.cloud.terms(weights, som.emphasis))]
            names = _matched(placed, clusters)
            rows += names[placed] == clusters.rows
            with stage(start=0.95):
                placed = labels[best_units(as_rows.features, as_rows.terms(weights, som.emphasis))]
            units += names[placed] == clusters.units
    of_rows = np.bincount(som.best_units, rows, len(units)) / np.maximum(som.hits, 1)
    return Stability(read_only(rows / resamples), read_only(np.where(som.hits, of_rows, units) / resamples))


def _resampled(som: Som, clusters: Clusters, random: np.random.Generator) -> tuple[Floats, Ints]:
    """The weights and the units' clusters of a map of rows drawn with replacement."""
    drawn = random.integers(len(som.data), size=min(len(som.data), _MOST_RESAMPLED_ROWS))
    stretch = np.sqrt(som.emphasis)
    prepared = replace(som.prepared, rows=som.rows[drawn], data=som.data[drawn] * stretch)
    shape = min(som.lattice.rows, MAX_SIDE), min(som.lattice.columns, MAX_SIDE)
    with stage(end=0.7):
        again = train_prepared(prepared, som.settings or MapSettings(shape, som.lattice.kind))
    with stage(start=0.7):
        return again.weights / stretch, Partitioner(again).units(clusters.settings.algorithm, clusters.count)


def _matched(labels: Ints, clusters: Clusters) -> Ints:
    """For each new cluster, the old one, paired so that the most rows stay."""
    from scipy.optimize import linear_sum_assignment

    count = clusters.count
    shared = np.bincount(labels * count + clusters.rows, minlength=count**2).reshape(count, count)
    return np.asarray(linear_sum_assignment(shared, maximize=True)[1])
