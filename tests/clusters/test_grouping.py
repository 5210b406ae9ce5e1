from dataclasses import replace
from threading import Event

import numpy as np
import pytest
from scipy.cluster import hierarchy
from sklearn.metrics import adjusted_rand_score, davies_bouldin_score, silhouette_score

import somlens
from somlens.base.progress import Cancelled, watched
from somlens.clusters.grouping import candidates, cluster
from somlens.clusters.partition import Partitioner
from somlens.clusters.profiles import profiles
from somlens.clusters.settings import ALGORITHMS, ClusterSettings
from somlens.clusters.stability import stability
from somlens.clusters.ward import cut, weighted_ward

CLASSES = np.repeat([0, 1, 2], [300, 200, 100])


@pytest.fixture(scope="module")
def som():
    centres = np.array([[0, 0, 0], [8, 0, 8], [0, 8, 8]])
    return somlens.train(np.random.default_rng(0).normal(centres[CLASSES]))


@pytest.fixture(scope="module")
def found(som):
    return cluster(som, ClusterSettings(resamples=5))


@pytest.mark.parametrize("seed", range(3))
def test_weighted_ward_equals_scipy_on_repeated_points(seed):
    random = np.random.default_rng(seed)
    points, weights = random.normal(size=(60, 3)), random.integers(1, 6, 60)
    ours, theirs = weighted_ward(points, weights), hierarchy.ward(np.repeat(points, weights, axis=0))
    assert hierarchy.is_valid_linkage(ours)
    np.testing.assert_allclose(ours[:, 2], theirs[-59:, 2])
    for count in (1, 2, 7, 60):
        expected = hierarchy.fcluster(theirs, count, "maxclust")
        assert adjusted_rand_score(np.repeat(cut(ours, count), weights), expected) == 1


def test_ward_survives_ties():
    points = np.array([[x, y] for x in range(5) for y in range(5)] * 2) / 3
    tree = weighted_ward(points, np.ones(50, dtype=int))
    assert hierarchy.is_valid_linkage(tree)
    assert hierarchy.is_monotonic(tree)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_planted_clusters_are_recovered_and_numbered_by_size(som, found, algorithm):
    clusters = cluster(som, ClusterSettings(algorithm), found.candidates, found.gaps)
    assert clusters.candidates.algorithm == algorithm
    assert clusters.count == 3
    assert np.mean(clusters.rows == CLASSES) > 0.99
    assert clusters.supported
    assert all(clusters.borders.values())


def test_k_means_is_repeatable_and_no_worse_than_ward(som):
    def scatter(units):
        weights, rows = som.weights[som.best_units], units[som.best_units]
        return sum(weights[rows == each].var(axis=0).sum() * (rows == each).sum() for each in range(7))

    units = Partitioner(som).units("kmeans", 7)
    np.testing.assert_array_equal(units, Partitioner(som).units("kmeans", 7))
    assert scatter(units) <= scatter(Partitioner(som).units("ward", 7))


def test_the_indices_are_those_of_the_rows(som, found):
    options = found.candidates
    for index in (0, 1, 8):
        labels = options.units[index][som.best_units]
        assert options.silhouette[index] == pytest.approx(silhouette_score(som.data, labels))
        assert options.davies_bouldin[index] == pytest.approx(davies_bouldin_score(som.data, labels))


def test_only_borders_between_real_groups_are_supported(som, found):
    clusters = cluster(som, ClusterSettings(clusters=5), found.candidates, found.gaps)
    main = [np.bincount(CLASSES[clusters.rows == each]).argmax() for each in range(5)]
    assert clusters.borders == {(a, b): main[a] != main[b] for a, b in clusters.borders}
    assert set(clusters.borders.values()) == {True, False}


def test_one_cloud_has_no_supported_border():
    clusters = cluster(somlens.train(np.random.default_rng(0).random((600, 3))), ClusterSettings(clusters=4))
    assert not clusters.supported
    assert set(clusters.borders.values()) == {False}


def test_emphasis_decides_what_is_near(som, found):
    focused = replace(som, emphasis=np.array([1e-3, 4, 1e-3]), settings=None)
    clusters = cluster(focused, ClusterSettings(clusters=2, resamples=2), gaps=found.gaps)
    assert np.mean(clusters.rows == (CLASSES == 2)) > 0.98
    assert stability(focused, clusters).rows.mean() > 0.98


def test_real_clusters_are_stable_and_arbitrary_ones_less_so(som, found):
    real = stability(som, found)
    arbitrary = stability(
        som, cluster(som, replace(found.settings, clusters=9), found.candidates, found.gaps)
    )
    assert real.rows.mean() > 0.99 > 0.9 > arbitrary.rows.mean()
    assert real.units.shape == (som.lattice.size,)
    assert real.units @ som.hits == pytest.approx(real.rows.sum())
    np.testing.assert_array_equal(real.rows, stability(som, found).rows)


AWKWARD = {
    "two rows": [[0.0, 1], [1, 0]],
    "one variable": np.arange(15.0)[:, None] ** 2,
    "two distinct rows": [[0.0] * 6, [1.0] * 6] * 8,
    "one odd row": [[0.0, 0]] * 14 + [[1, 5]],
    "mostly missing": np.where(np.eye(5)[np.arange(15) % 5], np.arange(15.0)[:, None], np.nan),
    "wide": np.random.default_rng(0).normal(size=(14, 150)),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_tables_give_sound_results(name):
    som = somlens.train(np.array(AWKWARD[name]), shape=(3, 2))
    clusters = cluster(som, ClusterSettings("kmeans", clusters=20, resamples=3))
    assert set(clusters.units) == set(clusters.rows) == set(range(clusters.count))
    assert 0 <= clusters.gaps.p_value <= 1
    assert set(profiles(som, clusters).cluster) == set(range(clusters.count))
    shares = stability(som, clusters).units
    assert ((shares >= 0) & (shares <= 1)).all()


def test_a_map_whose_rows_share_one_unit_is_one_cluster(som, found):
    flat = replace(som, weights=np.zeros_like(som.weights))
    clusters = cluster(flat, ClusterSettings(), gaps=found.gaps)
    assert (clusters.count, clusters.borders) == (1, {})


def test_progress_rises_and_cancelling_stops_the_work(som):
    fractions, cancelled = [], Event()
    with watched(lambda _, fraction: fractions.append(fraction)):
        cluster(som, ClusterSettings())
    assert np.diff(fractions).min() > -1e-9
    with watched(lambda *_: cancelled.set(), cancelled), pytest.raises(Cancelled):
        candidates(som)
