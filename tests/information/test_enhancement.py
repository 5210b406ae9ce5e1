"""Enhancement against a literal transcription of its equations, and its default rules against classes."""

from threading import Event

import numpy as np
import pandas as pd
import pytest

import somlens
from benchmarks.enhancement_quality import classes_of, improvement
from benchmarks.planted import gaussian_cloud, planted_clusters, with_noise
from somlens.base.progress import Cancelled, watched
from somlens.information.dependence import related_to_others
from somlens.information.enhance_settings import EnhanceSettings
from somlens.information.enhancement import enhance
from somlens.information.ranking import rank
from somlens.information.retraining import GENTLE_STEPS, crispness
from somlens.maps.cloud import Cloud
from tests.support import clustered, example, shared

DEFAULTS = EnhanceSettings()


@pytest.fixture(scope="module")
def mixed():
    """Four numeric variables and a categorical one, with missing cells."""
    frame = pd.DataFrame(clustered(80, 4, missing=0.15), columns=list("abcd"))
    frame["kind"] = pd.cut(frame["b"], 3, labels=["low", "middle", "high"]).astype("str")
    table = somlens.train(frame).table.with_columns("kind", role="variable")
    som = somlens.train(table, shape=(5, 4))
    assert som.groups.tolist() == [0, 1, 2, 3, 4, 4, 4]
    return som


def focused_distances(som, weights, focus, alpha):
    factors = np.where(np.isin(som.groups, focus), alpha**2, 1 / alpha**2)
    return np.nansum(factors * (som.data[:, None] - weights) ** 2, axis=2)


def literal_information(som, focus, alpha, sigma):
    logits = -focused_distances(som, som.weights, focus, alpha) / (2 * sigma**2)
    firing = np.exp(logits - logits.max(axis=1, keepdims=True)) + 1e-300
    firing /= firing.sum(axis=1, keepdims=True)
    return np.mean(np.sum(firing * np.log(firing / firing.mean(axis=0)), axis=1))


@pytest.mark.parametrize("alpha", [1, 2, 10])
def test_ranking_follows_the_equations(mixed, alpha):
    scores = rank(mixed, alpha)
    assert scores.sigma == pytest.approx(somlens.information_loss(mixed.data, mixed.weights).sigma)
    enhanced = [literal_information(mixed, [t], alpha, scores.sigma) for t in range(5)]
    growing = np.array(
        [literal_information(mixed, scores.order[:n], alpha, scores.sigma) for n in range(1, 6)]
    )
    np.testing.assert_allclose(scores.enhanced, enhanced, rtol=1e-9)
    np.testing.assert_allclose(scores.relative, growing / growing[-1], rtol=1e-9)
    assert (np.diff(scores.enhanced[scores.order]) <= 0).all()


@pytest.mark.parametrize("alpha", [1, 2, 5])
def test_retraining_follows_the_equations(mixed, alpha):
    sharp = enhance(mixed, EnhanceSettings(alpha=alpha, focus=("kind", "a"), steps=6))
    assert sorted(sharp.focus) == [0, 4]
    sigma, present = sharp.scores.sigma, ~np.isnan(mixed.data)
    weights, prior, energies = mixed.weights, np.full(20, 1 / 20), []
    for step in range(7):
        joint = prior * np.exp(-focused_distances(mixed, weights, [0, 4], alpha) / (2 * sigma**2))
        energies.append(-2 * sigma**2 * np.log(joint.sum(axis=1)).mean())
        if step < 6:
            shares = joint / joint.sum(axis=1, keepdims=True)
            prior, weights = shares.mean(axis=0), shares.T @ np.nan_to_num(mixed.data) / (shares.T @ present)
    np.testing.assert_allclose(sharp.free_energy, energies, rtol=1e-9)
    np.testing.assert_allclose(sharp.som.weights, weights, atol=1e-8)
    distances = focused_distances(mixed, sharp.som.weights, [0, 4], alpha)
    np.testing.assert_allclose(
        distances[np.arange(80), sharp.som.best_units], distances.min(axis=1), atol=1e-9
    )


@pytest.mark.parametrize(("alpha", "count"), [(1, 1), (2, 2), (2, 99), (10, 3)])
def test_free_energy_never_rises(mixed, alpha, count):
    energy = enhance(mixed, EnhanceSettings(alpha=alpha, count=count, steps=200)).free_energy
    assert len(energy) == 201
    assert np.diff(energy).max() <= 1e-12 * energy[0]


@pytest.mark.parametrize("shape", [None, (30, 20)])
@pytest.mark.parametrize("name", ["votes", "iris", "wine", "penguins", "seeds"])
def test_defaults_sharpen_class_boundaries(name, shape):
    table = somlens.read_table(shared("data/seeds.csv")) if name == "seeds" else example(name)
    som = somlens.train(table, shape=shape)
    gain, change = improvement(som, enhance(som, DEFAULTS).som, classes_of(table, som))
    assert gain >= 3
    assert change >= -0.07


@pytest.mark.parametrize("shape", [None, (30, 20)])
def test_defaults_find_planted_clusters_among_noise(shape):
    data, classes = planted_clusters(400, 4, 3, seed=7)
    som = somlens.train(with_noise(data, 20, seed=7), shape=shape)
    sharp = enhance(som, DEFAULTS)
    gain, change = improvement(som, sharp.som, classes)
    assert sharp.focus.max() < 4
    assert gain >= 3
    assert change >= -0.07


@pytest.mark.parametrize("variables", [2, 5, 10])
def test_one_cloud_stays_smooth(variables):
    som = somlens.train(gaussian_cloud(400, variables, seed=variables))
    sharp = enhance(som, DEFAULTS)
    assert sharp.steps == GENTLE_STEPS
    assert crispness(sharp.som) < 5 * crispness(som)


def test_votes_give_two_opposed_groups_with_the_indifferent_apart():
    table = example("votes")
    som = somlens.train(table)
    sharp = enhance(som, DEFAULTS)
    parties, votes = classes_of(table, som), som.data[:, sharp.focus]
    placed = sharp.som.weights[sharp.som.best_units][:, sharp.focus]
    first, second = (np.median(placed[parties == party], axis=0) for party in (0, 1))
    assert np.corrcoef(first, second)[0, 1] < -0.9

    # Each member's side, from −1 to 1: by the votes as cast, and by the unit on the enhanced map.
    cast = np.nan_to_num(np.sign(votes) * np.sign(first)).mean(axis=1)
    mapped = (placed - (first + second) / 2) @ (first - second) * 2 / np.square(first - second).sum()
    assert np.mean(mapped[cast > 0.6] > 0.6) > 0.95
    assert np.mean(mapped[cast < -0.6] < -0.6) > 0.95
    indifferent = np.abs(cast) < 0.2
    assert indifferent.sum() > 20
    assert np.mean(np.abs(mapped[indifferent]) < 0.6) > 0.8
    partisan_units = sharp.som.best_units[np.abs(cast) > 0.6]
    assert np.isin(sharp.som.best_units[indifferent], partisan_units).mean() < 0.2


def test_a_known_ranking_changes_nothing(mixed):
    settings = EnhanceSettings(alpha=3)
    fresh, quick = enhance(mixed, settings), enhance(mixed, settings, rank(mixed, 5))
    np.testing.assert_array_equal(fresh.som.weights, quick.som.weights)
    np.testing.assert_array_equal(fresh.focus, fresh.ranking[: fresh.scores.suggested])


def test_automatic_steps_can_be_asked_for_by_number(mixed):
    automatic = enhance(mixed, DEFAULTS)
    again = enhance(mixed, EnhanceSettings(steps=automatic.steps), automatic.scores)
    np.testing.assert_array_equal(automatic.som.weights, again.som.weights)


def test_an_unknown_variable_is_refused(mixed):
    with pytest.raises(somlens.SomlensError, match="no variable “e”"):
        enhance(mixed, EnhanceSettings(focus=("a", "e")))


@pytest.mark.parametrize(
    ("data", "settings"),
    [
        ([[0.0], [1.0]], {}),
        ([[0.0, 1.0], [1.0, np.nan], [3.0, 2.0]], {"shape": (1, 2)}),
        (clustered(50, 1), {}),
        (clustered(8, 150), {}),
        (np.tile([[0.0, 1.0], [1.0, 0.0]], (20, 1)), {}),
        (clustered(50, 3) * 1e-120, {"scaling": "none"}),
        (clustered(50, 3) * 1e120, {"scaling": "none"}),
    ],
)
def test_odd_tables_give_finite_results(data, settings):
    sharp = enhance(somlens.train(np.array(data), **settings), DEFAULTS)
    assert len(sharp.focus) >= 1
    for values in (sharp.som.weights, sharp.free_energy, sharp.scores.enhanced, sharp.scores.relative):
        assert np.isfinite(values).all()


def test_uncorrelated_groups_count_as_related():
    random = np.random.default_rng(0)
    angles = random.integers(3, size=300) * 2 * np.pi / 3
    triangle = 4 * np.column_stack([np.cos(angles), np.sin(angles)]) + random.normal(size=(300, 2))
    related = related_to_others(Cloud.of(with_noise(triangle, 8, seed=0)), list(np.arange(10)[:, None]))
    assert np.flatnonzero(related).tolist() == [0, 1]


def test_progress_only_rises_and_the_work_can_be_cancelled(mixed):
    fractions, cancelled = [], Event()
    with watched(lambda _, fraction: fractions.append(fraction)):
        enhance(mixed, EnhanceSettings(alpha=3))
    assert np.diff(fractions).min() > -1e-9
    assert fractions[-1] == pytest.approx(1)
    with watched(lambda _, done: done > 0.5 and cancelled.set(), cancelled), pytest.raises(Cancelled):
        enhance(mixed, DEFAULTS)
