"""The clusters of a map: the candidates for each number of clusters, and the chosen one."""

from dataclasses import dataclass

import numpy as np

from somlens.base.arrays import Floats, Ints, read_only
from somlens.base.blocks import single_threaded_blas
from somlens.base.progress import each, stage
from somlens.clusters.borders import BorderTest
from somlens.clusters.gaps import Gaps, find_gaps
from somlens.clusters.partition import Partitioner, map_space
from somlens.clusters.settings import MAX_CLUSTERS, ClusterSettings
from somlens.maps.cloud import fixed_sample
from somlens.maps.som import Som

_MOST_SCORED_ROWS = 1_500
_CLUSTER_COST = 0.005  # of silhouette; where that is flat, its chance peak would suggest many clusters


@dataclass(frozen=True, eq=False)
class Candidates:
    """One division of the map for each of K numbers of clusters."""

    algorithm: str
    ks: Ints  # (K,): from 2 up; just 1 if all rows share a unit
    units: Ints  # (K, M): each unit's cluster
    davies_bouldin: Floats  # (K,): lower is better. Both indices are NaN where no cluster has two rows
    silhouette: Floats  # (K,): higher is better
    suggested: int
    linkage: Floats  # (n − 1, 4): Ward's tree in SciPy's format, whatever the algorithm
    leaves: Ints  # (n,): the unit at each leaf of the tree; these are the units with hits

    def units_for(self, count: int) -> Ints:
        """(M,): each unit's cluster, for the nearest number of clusters that the map allows."""
        return np.asarray(self.units[np.abs(self.ks - count).argmin()])


@dataclass(frozen=True, eq=False)
class Clusters:
    """Clusters count from 0, from the one with the most rows to the one with the fewest."""

    units: Ints  # (M,)
    rows: Ints  # (S,)
    borders: dict[tuple[int, int], bool]  # for clusters a < b that touch: do the rows have a gap there?
    candidates: Candidates
    gaps: Gaps
    settings: ClusterSettings

    @property
    def count(self) -> int:
        return int(self.units.max()) + 1

    @property
    def supported(self) -> bool:
        """Whether the rows really fall into separate groups."""
        return self.gaps.supported


def candidates(som: Som, algorithm: str = ClusterSettings.algorithm, gaps: Gaps | None = None) -> Candidates:
    """`gaps` saves testing the rows again."""
    ClusterSettings(algorithm)
    partitioner = Partitioner(som)
    most = min(MAX_CLUSTERS, len(partitioner.leaves))
    ks = np.arange(min(2, most), most + 1)
    with single_threaded_blas(), stage("Clustering"):
        with stage(end=0.1):
            gaps = gaps or find_gaps(som)
        with stage(start=0.1, end=0.3):
            linkage = partitioner.linkage
        with stage(start=0.3, end=0.6):
            units = np.array(each(lambda count: partitioner.units(algorithm, count), ks.tolist()))
        with stage(start=0.6, end=0.8):
            davies_bouldin, silhouette = _indices(som, units)
        with stage(start=0.8):
            test = BorderTest(som, gaps)
            best = int((np.nan_to_num(silhouette, nan=-1) - _CLUSTER_COST * ks).argmax())
            # The silhouette prefers a coarse division when some groups are closer than others.
            while gaps.supported and best + 1 < len(ks) and all(test.borders(units[best + 1]).values()):
                best += 1
    return Candidates(
        algorithm,
        ks,
        read_only(units),
        davies_bouldin,
        silhouette,
        int(ks[best]),
        linkage,
        partitioner.leaves,
    )


_find_candidates = candidates  # `cluster` has a parameter of that name


def cluster(
    som: Som, settings: ClusterSettings, candidates: Candidates | None = None, gaps: Gaps | None = None
) -> Clusters:
    """`candidates` and `gaps`, from an earlier call on the same map, save computing them again."""
    with stage("Clustering", 0, 0.1):
        gaps = gaps or find_gaps(som)
    with stage("Clustering", 0.1, 0.9):
        if candidates is None or candidates.algorithm != settings.algorithm:
            candidates = _find_candidates(som, settings.algorithm, gaps)
    units = candidates.units_for(settings.clusters or candidates.suggested)
    with stage("Clustering", 0.9, 1):
        borders = BorderTest(som, gaps).borders(units)
    return Clusters(units, read_only(units[som.best_units]), borders, candidates, gaps, settings)


def _indices(som: Som, divisions: Ints) -> Floats:
    """(2, K): Davies-Bouldin and silhouette. They judge the rows, since weights are smoother than those."""
    from sklearn.metrics import davies_bouldin_score, euclidean_distances, silhouette_score

    chosen = fixed_sample(len(som.data), _MOST_SCORED_ROWS)
    data, best = som.data[chosen], som.best_units[chosen]
    rows = map_space(som, np.where(np.isnan(data), som.weights[best], data))
    rows /= np.abs(rows).max() or 1.0
    distances = euclidean_distances(rows)

    def both(labels: Ints) -> tuple[float, float]:
        if not 1 < len(np.unique(labels)) < len(labels):
            return np.nan, np.nan
        return davies_bouldin_score(rows, labels), silhouette_score(distances, labels, metric="precomputed")

    return read_only(np.array(each(both, divisions[:, best])).T)
