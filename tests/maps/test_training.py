import json
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from minisom import MiniSom
from scipy.spatial.distance import cdist

import somlens
from somlens.examples import EXAMPLES
from somlens.maps.cloud import Cloud
from somlens.maps.engine import Engine, Search, minisom_layout
from somlens.maps.lattice import LATTICES, Lattice
from somlens.maps.recipe import principal_axes
from tests.support import DATA, clustered, example, shared

TOOLBOX = json.loads((DATA / "som_toolbox.json").read_text())["maps"]


@pytest.mark.parametrize("name", TOOLBOX)
def test_default_maps_are_as_good_as_som_toolbox(name):
    som = somlens.train(example(name) if name in EXAMPLES else somlens.read_table(shared(f"data/{name}.csv")))
    expected = TOOLBOX[name]
    slack = 1 / len(som.data) if len(som.data) < 30 else 0.03
    assert list(som.shape) == expected["shape"]
    assert som.quantization_error <= 1.03 * expected["quantization_error"]
    assert som.topographic_error <= expected["topographic_error"] + slack + 1e-9


def stock_minisom(lattice, start, **settings):
    som = MiniSom(lattice.columns, lattice.rows, start.shape[1], topology=lattice.kind, **settings)
    som._weights = start[minisom_layout(lattice)]
    return som


@pytest.mark.parametrize("kind", LATTICES)
@pytest.mark.parametrize("shape", [(5, 4), (4, 5), (6, 6), (1, 9)])
def test_blocked_batch_training_equals_minisoms(kind, shape):
    lattice, data, epochs = Lattice(*shape, kind), clustered(120, 4), 6
    start = data[: lattice.size] + 0.1
    stock = stock_minisom(lattice, start, sigma=2, learning_rate=0.8)
    stock.train_batch_offline(data, epochs)

    decay = 1 / (1 + np.arange(epochs) / (epochs / 2))
    engine, search = Engine(lattice, start, 2 * decay, 0.8 * decay), Search(Cloud.of(data), lattice)
    for epoch in range(epochs):
        engine.batch_epoch(search, epoch)
    np.testing.assert_allclose(engine.get_weights(), stock.get_weights(), atol=1e-10)


def test_online_training_equals_minisoms_over_the_same_order():
    lattice, data = Lattice(4, 3), clustered(50, 3)
    start = data[: lattice.size] + 0.1
    stock = stock_minisom(lattice, start, sigma=2, learning_rate=0.5, random_seed=3)
    stock.train(data, len(data), random_order=True)

    decay = 1 / (1 + np.arange(len(data)) / (len(data) / 2))
    engine = Engine(lattice, start, 2 * decay, 0.5 * decay, seed=3)
    list(engine.online_steps(data))
    np.testing.assert_allclose(engine.get_weights(), stock.get_weights(), atol=1e-12)


def masked_distances(data, weights):
    return np.sqrt(np.nansum((data[:, None] - weights) ** 2, axis=2))


@pytest.mark.parametrize("missing", [0, 0.3])
def test_a_batch_epoch_is_the_weighted_mean_of_present_cells(missing):
    lattice, data = Lattice(4, 3), clustered(80, 4, missing=missing)
    start = clustered(lattice.size, 4, seed=1)
    best = masked_distances(data, start).argmin(axis=1)
    pull = np.exp(-cdist(lattice.positions, lattice.positions[best], "sqeuclidean") / 2)
    engine = Engine(lattice, start, np.ones(1), np.ones(1))
    engine.batch_epoch(Search(Cloud.of(data), lattice), 0)
    np.testing.assert_allclose(engine.unit_weights, pull @ np.nan_to_num(data) / (pull @ ~np.isnan(data)))


@pytest.mark.parametrize("method", ["batch", "online"])
def test_quality_and_best_units_come_from_the_final_weights(method):
    som = somlens.train(clustered(300, 5, missing=0.2), method=method)
    distances = masked_distances(som.data, som.weights)
    best, second = np.argsort(distances, axis=1)[:, :2].T
    apart = np.linalg.norm(som.positions[best] - som.positions[second], axis=1)
    assert np.isfinite(som.weights).all()
    assert (som.best_units == best).all()
    assert som.hits.max() < 30
    assert som.quantization_error == pytest.approx(distances.min(axis=1).mean())
    assert som.topographic_error == pytest.approx(np.mean(apart > 1.01))


@pytest.mark.parametrize("kind", LATTICES)
@pytest.mark.parametrize("shape", [(11, 7), (7, 11), (6, 6), (1, 9)])
def test_an_even_lattice_has_a_flat_u_matrix(kind, shape):
    som = somlens.train(clustered(30, 2), shape=shape, lattice=kind, epochs=1)
    np.testing.assert_allclose(replace(som, weights=som.positions).u_matrix, 1)


@pytest.mark.parametrize(("rows", "collinear"), [(200, False), (200, True), (5, False)])
def test_the_start_agrees_with_an_svd(rows, collinear):
    data = clustered(rows, 6) + 100
    if collinear:
        data[:, 5] = 2 * data[:, 0] - data[:, 1]
    _, singular, directions = np.linalg.svd(data - data.mean(axis=0), full_matrices=False)
    axes = principal_axes(Cloud.of(data))
    np.testing.assert_allclose(axes.deviations, singular[:2] / np.sqrt(rows - 1))
    np.testing.assert_allclose(np.abs(axes.directions @ directions[:2].T), np.eye(2), atol=1e-8)


@pytest.mark.parametrize("method", ["batch", "online"])
def test_a_file_sorted_by_class_trains_as_well_as_a_shuffled_one(method):
    frame = example("iris").frame
    ordered = somlens.train(frame, method=method, epochs=3)
    shuffled = somlens.train(frame.sample(frac=1, random_state=0), method=method, epochs=3)
    assert ordered.quantization_error == pytest.approx(shuffled.quantization_error, rel=0.05)


@pytest.mark.parametrize("settings", [{"start": "random"}, {"method": "online", "epochs": 2}], ids=str)
def test_one_seed_gives_one_map(settings):
    data = clustered(200, 4)
    first, again, other = (somlens.train(data, seed=seed, **settings).weights for seed in (1, 1, 2))
    assert (first == again).all()
    assert not np.allclose(first, other)


def test_single_precision_does_not_blur_tight_clusters_far_apart():
    data = clustered(4000, 2) * 1e-3 + np.repeat([[0, 0], [100, 100]], 2000, axis=0)
    som = somlens.train(data, scaling="none", shape=(20, 20), final_radius=0.3)
    assert som.quantization_error < 1e-3


@pytest.mark.parametrize("size", [1e-150, 1e150])
@pytest.mark.parametrize("scaling", ["zscore", "none"])
def test_the_size_of_the_numbers_does_not_matter(size, scaling):
    data = clustered(100, 3)
    plain, sized = somlens.train(data, scaling=scaling), somlens.train(data * size, scaling=scaling)
    assert (plain.best_units == sized.best_units).all()
    np.testing.assert_allclose(sized.original_weights / size, plain.original_weights, atol=1e-9)


def test_the_default_map_stops_growing():
    assert np.prod(somlens.train(clustered(80_000, 2), epochs=1).shape) < 1_100


def test_memory_does_not_grow_with_rows_times_units():
    data = clustered(40_000, 3)
    tracemalloc.start()
    som = somlens.train(data, shape=(25, 20), epochs=2)
    loss = somlens.information_loss(som.data, som.weights)
    results = som.quantization_error, som.topographic_error, loss.variables, loss.units, loss.rows
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert all(np.isfinite(result).all() for result in results)
    assert peak < 40_000 * 500 * 8 / 2


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"shape": (1, 1)}, "from 2 to"),
        ({"shape": (500, 500)}, "10,000 units"),
        ({"shape": 5}, "2 values"),
        ({"shape": (2.5, 3)}, "whole number"),
        ({"lattice": "round"}, "hexagonal, rectangular"),
        ({"epochs": 0}, "at least 1"),
        ({"radius": 0.5}, "first radius"),
        ({"sigma": 1}, "no setting “sigma”"),
    ],
)
def test_bad_settings_are_refused(settings, words):
    with pytest.raises(somlens.SomlensError, match=words):
        somlens.train(clustered(20, 2), **settings)
