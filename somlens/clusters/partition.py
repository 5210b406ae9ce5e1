"""Dividing a map's units into a given number of clusters, each unit weighing as much as its hits."""

from dataclasses import dataclass

import numpy as np

from somlens.base.arrays import Floats, Ints, read_only
from somlens.base.blocks import single_threaded_blas
from somlens.base.lazy import lazy
from somlens.base.progress import each
from somlens.clusters.ward import cut, weighted_ward
from somlens.maps.cloud import Cloud
from somlens.maps.matching import match
from somlens.maps.som import Som

_RANDOM_STARTS = 4


def map_space(som: Som, values: Floats) -> Floats:
    """Scaled values, moved to where plain distances are those by which the map finds best units."""
    return np.asarray(som.cloud.inward(values) * np.sqrt(som.emphasis))


@dataclass(frozen=True, eq=False)
class Partitioner:
    """Clusters the units that have hits. An empty unit joins the one whose weights are nearest."""

    som: Som

    @lazy
    def leaves(self) -> Ints:
        return read_only(np.flatnonzero(self.som.hits))

    @lazy
    def linkage(self) -> Floats:
        """Over `leaves`, with heights in the map's scaled units."""
        linkage = weighted_ward(self._points, self.som.hits[self.leaves])
        linkage[:, 2] *= self.som.cloud.scale
        return read_only(linkage)

    def units(self, algorithm: str, count: int) -> Ints:
        """(M,): clusters numbered from the most rows to the fewest, at most one for each leaf."""
        labels: Ints = np.unique(cut(self.linkage, count), return_inverse=True)[1]
        if algorithm == "kmeans" and 1 < count < len(self.leaves):
            labels = self._k_means(labels, count)
        _, first, labels = np.unique(labels, return_index=True, return_inverse=True)
        order = np.lexsort((first, -np.bincount(labels, self.som.hits[self.leaves])))
        return read_only(np.argsort(order)[labels][self._nearest_leaves])

    @lazy
    def _points(self) -> Floats:
        return map_space(self.som, self.som.weights[self.leaves])

    @lazy
    def _nearest_leaves(self) -> Ints:
        nearest = match(Cloud.of(map_space(self.som, self.som.weights)), self._points).best.copy()
        nearest[self.leaves] = np.arange(len(self.leaves))
        return nearest

    def _k_means(self, ward_labels: Ints, count: int) -> Ints:
        """The best of several runs. One starts from Ward's clusters, so the result is never worse."""
        from sklearn.cluster import KMeans
        from threadpoolctl import threadpool_limits

        hits = self.som.hits[self.leaves]
        members = (ward_labels == np.arange(count)[:, None]) * hits
        starts = [members @ self._points / members.sum(axis=1, keepdims=True)]
        starts += ["k-means++"] * _RANDOM_STARTS

        def run(seed: int) -> KMeans:
            model = KMeans(count, init=starts[seed], n_init=1, max_iter=100, random_state=seed)
            return model.fit(self._points, sample_weight=hits)

        # Sums over several threads come out in a different order from run to run.
        with single_threaded_blas(), threadpool_limits(1, "openmp"):
            return np.asarray(min(each(run, range(len(starts))), key=lambda model: model.inertia_).labels_)
