"""Real variables against noise columns, and the line between them."""

from dataclasses import replace
from threading import Event

import numpy as np
import pytest

import somlens
from benchmarks.enhancement_quality import auc
from benchmarks.planted import gaussian_cloud, with_noise
from somlens.base.progress import Cancelled, watched
from somlens.information.noise import noise_reference
from tests.support import clustered, example


def losses_and_line(som):
    loss = somlens.information_loss(som.data, som.weights, groups=som.groups)
    return loss.net("variables"), noise_reference(som).line(loss.sigma, loss.epsilon)


@pytest.mark.parametrize("name", ["votes", "iris", "wine", "penguins"])
def test_real_variables_outrank_noise_and_the_line_parts_them(name):
    data = somlens.train(example(name)).data
    real = data.shape[1]
    losses, line = losses_and_line(somlens.train(with_noise(data, 20, seed=3)))
    assert auc(losses, real) >= 0.9
    assert np.mean(losses[:real] > line) >= 0.75
    assert np.mean(losses[real:] < line) >= 0.85


def test_a_table_of_noise_is_under_the_line():
    maps = [somlens.train(gaussian_cloud(150, 12, seed, correlated=False)) for seed in range(6)]
    assert np.mean([np.less(*losses_and_line(som)) for som in maps]) >= 0.9


@pytest.mark.parametrize(("sigma", "epsilon"), [(0.5, 0.99), (3.0, 0.7)])
def test_the_line_is_a_net_loss(sigma, epsilon):
    reference = noise_reference(somlens.train(clustered(60, 3, missing=0.1)))
    expected = reference.network.losses(sigma, epsilon).net("variables")[reference.variable]
    assert reference.line(sigma, epsilon) == pytest.approx(expected)


def test_categories_are_shuffled_together_and_an_imported_map_will_do():
    som = somlens.train(example("penguins").with_columns(["island", "sex"], role="variable"), shape=(6, 4))
    imported = replace(som, settings=None)
    losses, line = losses_and_line(imported)
    assert len(losses) == 6
    assert 0 < line < np.median(losses)
    assert line == losses_and_line(imported)[1]


@pytest.mark.parametrize("data", [[[0.0], [1.0]], [[0.0, 1.0], [1.0, np.nan], [np.nan, 2.0]]])
def test_tiny_tables_have_a_line(data):
    assert np.isfinite(losses_and_line(somlens.train(np.array(data)))[1])


def test_it_can_be_cancelled():
    som, cancelled = somlens.train(clustered(60, 3)), Event()
    with watched(lambda _, done: done > 0.3 and cancelled.set(), cancelled), pytest.raises(Cancelled):
        noise_reference(som)
