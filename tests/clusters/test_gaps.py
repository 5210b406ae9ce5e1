import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import chi2_contingency, kstest, norm

import somlens
from benchmarks.cluster_quality import CLOUDS, GROUPS, one_factor, planted
from somlens.clusters.gaps import find_gaps, gaps_in
from somlens.clusters.smoothing import smoothed
from somlens.clusters.valleys import _scores
from somlens.examples import EXAMPLES
from tests.support import example


def test_clouds_raise_few_false_alarms():
    alarms = [
        gaps_in(maker(np.random.default_rng(seed), rows, width)).supported
        for seed, maker in enumerate(CLOUDS.values())
        for rows, width in ((600, 2), (800, 8))
    ]
    assert np.mean(alarms) <= 0.05


@pytest.mark.parametrize("kind", GROUPS)
def test_planted_groups_are_found(kind):
    assert gaps_in(GROUPS[kind](np.random.default_rng(0), 600, 4)).supported


@pytest.mark.parametrize("name", EXAMPLES)
def test_groups_are_found_in_the_examples(name):
    assert find_gaps(somlens.train(example(name))).supported


def test_answers_piled_at_both_ends_of_one_cloud_are_not_camps():
    random = np.random.default_rng(0)
    cloud = one_factor(random, 1_000, 16, 0.85, 0.85) > 0
    camps = (random.random((1_000, 1)) < 0.5) ^ (random.random((1_000, 16)) < 0.2)
    assert not gaps_in(cloud.astype(float)).supported
    assert gaps_in(camps.astype(float)).two_camps


def test_far_outliers_neither_make_groups_nor_hide_them():
    random = np.random.default_rng(0)
    cloud, groups = random.normal(size=(600, 3)), planted(random, 600, 3)
    cloud[:2] = groups[:2] = [[1e9] * 3, [-1e6] * 3]
    assert not gaps_in(cloud).supported
    assert gaps_in(groups).supported


def test_the_verdict_depends_on_neither_the_map_nor_the_run():
    som = somlens.train(np.random.default_rng(0).normal(size=(600, 3)))
    clumped = replace(som, weights=np.sign(som.weights), emphasis=np.array([4, 0.25, 0.25]), settings=None)
    assert find_gaps(clumped).p_value == find_gaps(som).p_value > 0.05


def test_smoothing_turns_cut_values_back_into_one_cloud():
    hidden = one_factor(np.random.default_rng(0), 2_000, 3, 0.7, 0.7)
    data = np.column_stack([hidden[:, 0] > 0.5, np.round(hidden[:, 1]).clip(-1, 1), hidden[:, 2]])
    data[::5, 2] = np.nan
    rows = smoothed(data).rows
    np.testing.assert_allclose(np.corrcoef(rows.T)[np.triu_indices(3, 1)], 0.7, atol=0.06)
    assert kstest(rows.sum(axis=1) / rows.sum(axis=1).std(), norm.cdf).pvalue > 0.05
    assert rows[data[:, 0] == 1, 0].min() >= rows[data[:, 0] == 0, 0].max()


def test_a_valley_scores_as_the_g_test_against_the_lower_peak():
    stretches = np.array([[[0], [1]], [[1], [3]], [[3], [4]]])
    # Against huge counts in the ratio of the widths, the test of independence is the test of that ratio.
    g = chi2_contingency([[12, 20], [2e8, 1e8]], correction=False, lambda_="log-likelihood").statistic
    assert _scores(np.array([50, 5, 7, 20]), stretches)[0] == pytest.approx(np.sqrt(g), rel=1e-4)


def test_importing_the_results_loads_no_heavy_library():
    heavy = {"sklearn", "scipy.cluster", "scipy.optimize"}
    code = f"import sys, somlens.clusters.stability; assert not {heavy} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("seed", range(4))
def test_pulling_in_a_heavy_tail_makes_no_second_peak(seed):
    assert not gaps_in(np.random.default_rng(seed).standard_cauchy((4_000, 3))).supported


def test_a_cloud_with_nine_cells_in_ten_missing_is_one_cloud():
    for seed in range(5):
        random = np.random.default_rng(seed)
        data = np.where(random.random((100, 6)) < 0.9, np.nan, random.normal(size=(100, 6)))
        assert not gaps_in(data[~np.isnan(data).all(axis=1)]).supported
