import json
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from minisom import MiniSom
from scipy.spatial.distance import cdist

import somlens
from somlens import SomlensError
from somlens.maps.interchange import from_minisom, read_cod, write_cod
from tests.support import DATA, clustered, example, shared

SHAPES = pytest.mark.parametrize("shape", [(5, 4), (4, 5), (6, 6), (7, 3), (1, 6), (6, 1), (2, 2)])
LATTICES = pytest.mark.parametrize("lattice", ["hexagonal", "rectangular"])


def neighbours(positions, weights):
    """Units are known by their weights, which no conversion changes."""
    pairs = np.argwhere(np.isclose(cdist(positions, positions), 1, atol=0.02))
    assert len(pairs)
    return {(tuple(weights[a]), tuple(weights[b])) for a, b in pairs}


def minisom_neighbours(minisom):
    positions = np.stack(minisom.get_euclidean_coordinates(), axis=2).reshape(-1, 2)
    return neighbours(positions, minisom.get_weights().reshape(len(positions), -1))


def winning_weights(minisom, data):
    return np.array([minisom.get_weights()[minisom.winner(row)] for row in data])


def trained_minisom(data, shape=(5, 4), **options):
    minisom = MiniSom(shape[1], shape[0], data.shape[1], random_seed=1, **options)
    minisom.train(data, 300)
    return minisom


@SHAPES
@LATTICES
def test_a_minisom_keeps_its_neighbours_and_winners(shape, lattice):
    data = clustered(60, 3)
    minisom = trained_minisom(data, shape, topology=lattice)
    som = from_minisom(minisom, data)
    assert (som.shape, som.lattice.kind, som.settings) == (shape, lattice, None)
    assert neighbours(som.positions, som.weights) == minisom_neighbours(minisom)
    assert np.array_equal(som.weights[som.best_units], winning_weights(minisom, data))
    assert som.quantization_error == pytest.approx(minisom.quantization_error(data))
    assert np.array_equal(som.to_minisom().get_weights(), minisom.get_weights())


@SHAPES
@LATTICES
def test_our_map_becomes_a_stock_minisom(shape, lattice):
    som = somlens.train(clustered(60, 3), shape=shape, lattice=lattice)
    pickled = pickle.dumps(som.to_minisom())
    minisom = pickle.loads(pickled)
    assert type(minisom) is MiniSom
    assert b"somlens" not in pickled
    assert minisom_neighbours(minisom) == neighbours(som.positions, som.weights)
    assert np.array_equal(winning_weights(minisom, som.data), som.weights[som.best_units])


def test_missing_cells_and_emphasis_survive_both_ways():
    plain = somlens.train(clustered(80, 4, missing=0.2), shape=(4, 5))
    som = replace(plain, emphasis=np.array([0.25, 4, 0.25, 4]))
    assert (som.best_units != plain.best_units).any()
    minisom = pickle.loads(pickle.dumps(som.to_minisom()))
    assert np.array_equal(winning_weights(minisom, som.data), som.weights[som.best_units])
    assert np.array_equal(from_minisom(minisom, som.data).best_units, som.best_units)


def test_training_the_minisom_further_changes_no_map():
    data = clustered(60, 3)
    som = somlens.train(data, scaling="none")
    minisom = som.to_minisom()
    back, before = from_minisom(minisom, data), som.weights.copy()
    minisom.train(data, 20)
    assert np.array_equal(som.weights, before)
    assert np.array_equal(back.weights, before)


def test_a_frame_keeps_its_names_and_its_constant_and_counting_columns():
    frame = pd.DataFrame({"id": np.arange(30.0), "x": clustered(30, 1)[:, 0], "same": 2.0, "kind": "a"})
    data = frame[["id", "x", "same"]].to_numpy()
    som = from_minisom(trained_minisom(data), frame)
    assert som.variable_names == ["id", "x", "same"]
    assert np.array_equal(som.data, data)


def test_another_distance_is_refused_only_if_it_picks_other_units():
    data = clustered(80, 3)
    with pytest.raises(SomlensError, match="activation distance"):
        from_minisom(trained_minisom(data, activation_distance="manhattan"), data)
    squared = trained_minisom(data, activation_distance=lambda row, units: ((row - units) ** 2).sum(axis=-1))
    som = from_minisom(squared, data)
    assert np.array_equal(som.weights[som.best_units], winning_weights(squared, data))


def test_mismatches_with_a_minisom_are_explained():
    data = clustered(40, 3)
    minisom = trained_minisom(data)
    assert not from_minisom(minisom, data).notes
    assert "not scaled as" in from_minisom(minisom, data + 100).notes[0]
    for arguments, words in [
        ((minisom, data[:, :2]), "3 variables.*2 numeric columns"),
        ((minisom, None), "holds no rows"),
        ((minisom, data * np.nan), "No row"),
        ((data, data), "A MiniSom is needed"),
        ((MiniSom(1, 1, 3), data), "from 2 to"),
    ]:
        with pytest.raises(SomlensError, match=words):
            from_minisom(*arguments)
    minisom.get_weights()[0, 0, 0] = np.nan
    with pytest.raises(SomlensError, match="weights are missing"):
        from_minisom(minisom, data)


@SHAPES
@LATTICES
def test_a_cod_file_has_our_neighbours_by_som_paks_own_rule(shape, lattice, tmp_path):
    som = somlens.train(example("iris"), shape=shape, lattice=lattice)
    write_cod(som, tmp_path / "map.cod")
    header = (tmp_path / "map.cod").read_text().splitlines()[0]
    assert header == f"4 {lattice[:4]} {shape[1]} {shape[0]} gaussian"
    hexagonal = lattice == "hexagonal"
    positions = [
        (x + 0.5 * (hexagonal and y % 2), y * (0.75**0.5 if hexagonal else 1))
        for y in range(shape[0])
        for x in range(shape[1])
    ]
    written = np.loadtxt(tmp_path / "map.cod", skiprows=1)
    assert neighbours(positions, written) == neighbours(som.positions, som.weights)
    back = read_cod(tmp_path / "map.cod", som.table)
    assert back.lattice == som.lattice
    assert np.array_equal(back.weights, som.weights)
    assert np.array_equal(back.best_units, som.best_units)


def test_som_toolboxs_map_has_the_errors_that_the_toolbox_measured():
    expected = json.loads((DATA / "som_toolbox.json").read_text())["maps"]["iris"]
    som = read_cod(shared("reference/iris.cod"), somlens.read_table(shared("data/iris.csv")))
    assert list(som.shape) == expected["shape"]
    assert som.quantization_error == pytest.approx(expected["quantization_error"], abs=1e-5)
    assert som.topographic_error == pytest.approx(expected["topographic_error"], abs=1e-5)
    assert "in order" in som.notes[0]


def test_names_find_reordered_columns_and_categories(tmp_path):
    frame = example("penguins").frame.rename(columns={"body_mass_g": "body mass (µg)"})

    def prepared(frame):
        table = somlens.train(frame).table.with_columns("island", role="variable")
        return table.with_columns("body mass (µg)", transform="log10")

    som = somlens.train(prepared(frame))
    write_cod(som, tmp_path / "map.cod")
    back = read_cod(tmp_path / "map.cod", prepared(frame.iloc[:, ::-1]))
    assert back.variable_names != som.variable_names
    assert sorted(back.variable_names) == sorted(som.variable_names)
    assert np.array_equal(back.best_units, som.best_units)


@pytest.mark.parametrize("name", ["iris", "wine", "penguins"])
@pytest.mark.parametrize("used", ["zscore", "range", "none"])
def test_a_wrong_scaling_is_caught_and_the_right_one_named(name, used, tmp_path):
    table = example(name)
    write_cod(somlens.train(table, scaling=used), tmp_path / "map.cod")
    read_cod(tmp_path / "map.cod", table, used)
    for wrong in {"zscore", "range", "none"} - {used}:
        with pytest.raises(SomlensError, match=f"trained with the scaling “{used}”"):
            read_cod(tmp_path / "map.cod", table, wrong)


def test_labels_comments_and_a_constant_column_are_read(tmp_path):
    (tmp_path / "map.cod").write_bytes(b"# by hand\r\n2 RECT 2 1\r\n-1 0 low one\r\n\r\n1e0 0 high\r\n")
    som = read_cod(tmp_path / "map.cod", pd.DataFrame({"x": [1.5, 1.6, 8.5, 8.4], "same": 7.0}))
    assert som.best_units.tolist() == [0, 0, 1, 1]
    assert not som.data[:, 1].any()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "must start with"),
        ("a,b\n1,2\n", "must start with"),
        ("2 hexa 2 2\n1 2\n", "announces 4 units, but has 1"),
        ("2 hexa 99999 99999\n", "from 2 to"),
        ("2 hexa 2 1\n1 2\n1 x\n", "Line 3"),
        ("2 hexa 2 1\n1\n1 2\n", "Line 2"),
        ("2 hexa 2 1\n1 nan\n1 2\n", "Line 2"),
        ("3 hexa 2 1\n1 2 3\n1 2 3\n", "3 variables, but"),
        ("2 hexa 2 1\n#n b other\n0 1\n1 0\n", "“other”"),
        ("2 hexa 2 1\n500 500\n501 501\n", "do not fit"),
    ],
)
def test_a_bad_cod_file_is_explained(text, words, tmp_path):
    (tmp_path / "map.cod").write_text(text)
    with pytest.raises(SomlensError, match=words):
        read_cod(tmp_path / "map.cod", pd.DataFrame(clustered(20, 2), columns=["a", "b"]))
