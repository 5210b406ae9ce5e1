import json
import weakref

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import entropy

import somlens
from somlens.information import units
from somlens.information.loss import KINDS
from tests.reference_losses import literal, plain
from tests.support import DATA, clustered, example, shared

CASES = json.loads((DATA / "losses.json").read_text())


def assert_accurate(loss, expected):
    assert loss.information == pytest.approx(float(expected["information"]), rel=1e-9, abs=1e-12)
    for kind in set(KINDS) & set(expected):
        values = np.asarray(expected[kind])
        assert np.abs(loss.raw(kind) - values).max() <= 1e-5 * np.ptp(values) + 1e-12, kind


def judged(data, weights, sigma, epsilon):
    return literal(data.astype(np.longdouble), weights.astype(np.longdouble), sigma, epsilon)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_reference_cases(case):
    data = np.array(case["data"], dtype=float)
    assert_accurate(somlens.information_loss(data, case["weights"], case["sigma"], case["epsilon"]), case)


@given(
    sizes=st.tuples(st.integers(2, 20), st.integers(1, 5), st.integers(2, 9)),
    seed=st.integers(0, 1000),
    log_sigma=st.floats(-6, 6),
    epsilon=st.floats(0.501, 0.9999),
    missing=st.sampled_from([0, 0.4]),
    offset=st.sampled_from([0, 1e7]),
)
def test_any_table_and_sigma_agree_with_the_equations(sizes, seed, log_sigma, epsilon, missing, offset):
    rows, variables, units = sizes
    data = clustered(rows, variables, seed, missing) + offset
    weights = clustered(units, variables, seed + 1) + offset
    sigma = 10**log_sigma
    assert_accurate(
        somlens.information_loss(data, weights, sigma, epsilon), judged(data, weights, sigma, epsilon)
    )


@pytest.mark.parametrize("times_default", [0.03, 0.3, 1, 3, 30])
@pytest.mark.parametrize("epsilon", [0.51, 0.99])
def test_tables_of_many_blocks_keep_the_accuracy(times_default, epsilon):
    som = somlens.train(clustered(1500, 6))
    sigma = times_default * somlens.information_loss(som.data, som.weights).sigma
    loss = somlens.information_loss(som.data, som.weights, sigma, epsilon)
    assert_accurate(loss, plain(som.data, som.weights, sigma, epsilon))


def test_missing_cells_keep_the_accuracy_in_single_precision():
    data, weights = clustered(2600, 3, missing=0.3), clustered(20, 3)
    squares = np.nan_to_num((data[:, None] - weights) ** 2) / (2 * 2.0**2)

    def information(logits):
        firing = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
        return entropy(firing.mean(axis=0)) - entropy(firing, axis=1).mean()

    full = information(-squares.sum(axis=2))
    by_variable, by_unit = 0.9 - 0.8 * np.eye(3), np.log(0.9 - 0.8 * np.eye(20))
    expected = {
        "information": full,
        "variables": [full - information(-squares @ phi) for phi in by_variable],
        "joint": [[full - information(unit - squares @ phi) for unit in by_unit] for phi in by_variable],
    }
    assert_accurate(somlens.information_loss(data, weights, 2.0, 0.9), expected)


@pytest.mark.parametrize("times_default", [0.3, 1, 4])
def test_repeated_rows_keep_the_accuracy_though_their_rounding_does_not_cancel(times_default):
    som = somlens.train(np.repeat(clustered(8, 5), 400, axis=0), shape=(8, 6))
    sigma = times_default * somlens.information_loss(som.data, som.weights).sigma
    loss = somlens.information_loss(som.data, som.weights, sigma, 0.9999)
    assert_accurate(loss, plain(som.data, som.weights, sigma, 0.9999))


def test_an_outlier_does_not_cut_the_series_short():
    data = clustered(7000, 11)
    data = (data - data.mean(axis=0)) / data.std(axis=0)
    data[0] = 30
    som = somlens.train(data, shape=(20, 15), epochs=8)
    sigma = 1.25 * somlens.information_loss(som.data, som.weights).sigma
    loss = somlens.information_loss(som.data, som.weights, sigma, 0.6)
    assert_accurate(loss, plain(som.data, som.weights, sigma, 0.6))


@pytest.mark.parametrize("times_default", [0.4, 1, 2, 6])
@pytest.mark.parametrize("kind", ["skewed", "rare answers", "outlier"])
def test_lopsided_tables_keep_the_accuracy_in_every_precision(kind, times_default):
    data = clustered(2200, 14)
    data = (data - data.mean(axis=0)) / data.std(axis=0)
    outlying = np.where(np.arange(len(data))[:, None] == 0, 30.0, data)
    som = somlens.train(
        {"skewed": np.exp(data), "rare answers": data > 1.3, "outlier": outlying}[kind], epochs=8
    )
    sigma = times_default * somlens.information_loss(som.data, som.weights).sigma
    loss = somlens.information_loss(som.data, som.weights, sigma, 0.9)
    assert_accurate(loss, plain(som.data, som.weights, sigma, 0.9))


def test_losses_free_their_rows_without_the_garbage_collector():
    loss = somlens.information_loss(clustered(30, 3), clustered(8, 3, seed=1))
    assert loss.joint.shape == (3, 8)
    rows = weakref.ref(loss.network.cloud)
    del loss
    assert rows() is None


def test_a_large_map_is_taken_in_slabs_of_units(monkeypatch):
    monkeypatch.setattr(units, "_MOST_PAIRS", 30)
    data, weights = clustered(15, 3), clustered(10, 3, seed=1)
    assert_accurate(somlens.information_loss(data, weights, 2, 0.9), judged(data, weights, 2, 0.9))


@pytest.mark.parametrize("sigma", [1e-300, 1e300])
def test_absurd_widths_still_give_numbers(sigma):
    loss = somlens.information_loss(clustered(30, 3), clustered(8, 3, seed=1), sigma)
    assert all(np.isfinite(loss.share(kind)).all() for kind in KINDS)


def test_a_group_of_columns_is_deleted_as_one():
    data, weights = clustered(20, 2, missing=0.2), clustered(6, 2, seed=1)
    # Halving a column's squares over two copies leaves every distance as it was.
    halves = np.array([[1, 0, 0], [0, 0.5**0.5, 0.5**0.5]])
    split = data[:, [0, 1, 1]] * halves.sum(axis=0)
    loss = somlens.information_loss(split, weights @ halves, 2, 0.9, groups=[0, 1, 1])
    assert_accurate(loss, judged(data, weights, 2, 0.9))


def test_the_limit_at_large_sigma():
    som = somlens.train(example("wine"))
    rows, units = np.cov(som.data.T, ddof=0), np.cov(som.weights.T, ddof=0)
    loss = somlens.information_loss(som.data, som.weights, sigma=100)
    centred = som.weights - som.weights.mean(axis=0)
    assert loss.information == pytest.approx(np.trace(rows @ units) / (2 * 100**4), rel=1e-3)
    assert np.corrcoef(loss.units, np.vecdot(centred @ rows, centred))[0, 1] > 0.99999


@pytest.mark.parametrize("sigma", [0.1, 1, 5])
def test_mirrored_rows_and_weights_give_mirrored_losses(sigma):
    data, weights = (np.vstack([half, half[::-1, ::-1]]) for half in (clustered(4, 8), clustered(4, 8, 1)))
    loss = somlens.information_loss(data, weights, sigma, 0.6)
    for kind in KINDS:
        np.testing.assert_allclose(loss.raw(kind), np.flip(loss.raw(kind)), atol=1e-12)


def test_the_three_readings():
    som = somlens.train(example("iris"))
    loss = somlens.information_loss(som.data, som.weights, 0.3, 0.6)
    common = loss.information - plain(som.data, som.weights, 0.3 / 0.6**0.5, 0.6)["information"]
    np.testing.assert_allclose(loss.net("variables"), loss.variables - common, atol=1e-12)
    np.testing.assert_allclose(loss.net("rows"), loss.rows - common, atol=1e-12)
    np.testing.assert_allclose(loss.net("joint"), loss.joint - loss.variables[:, None], atol=1e-12)
    np.testing.assert_array_equal(loss.net("units"), loss.units)
    np.testing.assert_allclose(loss.share("rows"), loss.rows / loss.rows.sum())
    lifted = loss.units - loss.units.min()
    assert loss.units.min() < 0
    np.testing.assert_allclose(loss.share("units"), lifted / lifted.sum())
    np.testing.assert_allclose(loss.joint_plane(2, "share"), loss.share("joint")[2])


def test_equal_losses_get_equal_shares():
    loss = somlens.information_loss(np.zeros((4, 2)), np.zeros((3, 2)))
    np.testing.assert_allclose(loss.share("rows"), 0.25)


@pytest.mark.parametrize("rows", [3, 200, 8000])
def test_the_default_sigma_lets_a_tenth_of_the_information_through(rows):
    som = somlens.train(clustered(rows, 4), shape=(8, 6))
    loss = somlens.information_loss(som.data, som.weights)
    information = plain(som.data, som.weights, loss.sigma, 0.99)["information"]
    assert information == pytest.approx(0.1 * entropy(np.bincount(som.best_units)), rel=1e-4)


@pytest.mark.parametrize("shape", [(6, 4), (6, 6), (12, 4)])
@pytest.mark.parametrize("epsilon", [0.6, 0.99])
def test_the_papers_findings_on_the_oecd_table(shape, epsilon):
    table = somlens.read_table(shared("data/oecd_2000.csv"))
    som = somlens.train(table, shape=shape, scaling="none")
    along = som.positions[:, 1] / som.positions[:, 1].max()
    for sigma in (1, 2, 3, 5, 10, 20):
        loss = somlens.information_loss(som.data, som.weights, sigma, epsilon)
        leading = {som.variable_names[index] for index in np.argsort(loss.variables)[-2:]}
        assert leading == {"female_labour_participation_pct", "services_employment_pct"}
        if sigma >= 10:
            assert {"Italy", "Greece"} <= set(table.row_names(np.argsort(loss.rows)[-3:]))
            assert 0.2 <= along[loss.units.argmin()] <= 0.8
            assert along[loss.units.argmax()] in (0, 1)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"sigma": 0}, "above 0"),
        ({"sigma": float("nan")}, "above 0"),
        ({"epsilon": 1}, "above 0.5 and below 1"),
        ({"epsilon": 0.5}, "above 0.5 and below 1"),
        ({"weights": np.ones((3, 5))}, "2 variables, but the weights have 5"),
        ({"weights": [[1, np.nan]]}, "missing"),
        ({"data": [["a", "b"]]}, "numbers"),
        ({"data": [[1, np.inf]]}, "infinite"),
    ],
)
def test_bad_input_is_refused(changes, words):
    with pytest.raises(somlens.SomlensError, match=words):
        somlens.information_loss(**{"data": clustered(5, 2), "weights": clustered(3, 2), **changes})
