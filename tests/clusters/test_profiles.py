import numpy as np
import pandas as pd
import pytest
from scipy.stats import mannwhitneyu

import somlens
from somlens.clusters.grouping import cluster
from somlens.clusters.profiles import cross_table, profiles
from somlens.clusters.settings import ClusterSettings
from tests.support import example


@pytest.fixture(scope="module")
def penguins():
    table = example("penguins").with_columns(["sex", "year"], role="passive").excluding(range(10, 20))
    som = somlens.train(table.with_columns("body_mass_g", transform="log10"))
    return som, cluster(som, ClusterSettings(clusters=3)), table.frame.iloc[som.rows]


@pytest.mark.parametrize("name", ["body_mass_g", "year"])
def test_numbers_are_described_from_the_raw_rows(penguins, name):
    som, clusters, frame = penguins
    lines = profiles(som, clusters).query("variable == @name")
    assert list(lines.cluster) == [0, 1, 2]
    for _, line in lines.iterrows():
        own, others = frame[name][clusters.rows == line.cluster], frame[name][clusters.rows != line.cluster]
        assert line["count"] == own.count()
        assert [line.lower_quartile, line["median"], line.upper_quartile] == list(
            own.quantile([0.25, 0.5, 0.75])
        )
        assert line.effect == pytest.approx(
            2 * mannwhitneyu(own, others).statistic / len(own) / len(others) - 1
        )


def test_categories_are_shares_of_the_cells_that_have_a_value(penguins):
    som, clusters, frame = penguins
    line = profiles(som, clusters).query("cluster == 1 and category == 'male'").iloc[0]
    own, others = (
        (frame.sex[rows].dropna() == "male").mean() for rows in (clusters.rows == 1, clusters.rows != 1)
    )
    assert (line.share, line.effect) == pytest.approx((own, own - others))
    assert np.isnan(line["median"])


def test_the_cross_table_counts_every_row(penguins):
    som, clusters, frame = penguins
    expected = pd.crosstab(clusters.rows, frame.sex.fillna("(missing)").to_numpy())
    table = cross_table(som, clusters, "sex")
    assert list(table.columns) == ["female", "male", "(missing)"]
    np.testing.assert_array_equal(table, expected[table.columns])
    with pytest.raises(somlens.SomlensError, match="no column"):
        cross_table(som, clusters, "colour")
