import numpy as np
import pandas as pd
import pytest
from scipy.stats import zscore

import somlens
from somlens.tables.prepare import prepare
from somlens.tables.read import as_table
from tests.support import example


def table(**columns):
    return as_table(pd.DataFrame(columns)).with_columns(columns, role="variable")


def test_scalings():
    values = np.array([1.5, 4.0, np.nan, 2.5, 9.0])
    numbers = table(x=values, y=[1.5, 2, 3, 4, 6])
    np.testing.assert_allclose(
        prepare(numbers, "zscore").data[:, 0], zscore(values, ddof=1, nan_policy="omit")
    )
    np.testing.assert_allclose(prepare(numbers, "range").data[:, 0], (values - 1.5) / 7.5)
    np.testing.assert_array_equal(prepare(numbers, "none").data[:, 0], values)


@pytest.mark.parametrize("scaling", ["zscore", "range", "none"])
@pytest.mark.parametrize(
    ("transform", "function"), [("log10", np.log10), ("log1p", np.log1p), ("sqrt", np.sqrt)]
)
def test_transform_scaling_and_weight_are_reversible(scaling, transform, function):
    values = np.array([0.5, 4.0, 250.0, 9.0])
    chosen = table(x=values).with_columns("x", transform=transform, scaling=scaling, weight=3)
    prepared = prepare(chosen, "zscore")
    np.testing.assert_allclose(prepared.data, 3 * prepare(table(x=function(values)), scaling).data)
    np.testing.assert_allclose(prepared.original(prepared.data)[:, 0], values)


def test_a_value_that_a_transform_cannot_take_is_reported_until_its_row_is_excluded():
    logged = table(x=[3.5, 0.0, 2.0]).with_columns("x", transform="log10")
    with pytest.raises(somlens.SomlensError, match="“x” has 0 in row 2"):
        prepare(logged, "zscore")
    assert prepare(logged.excluding([1]), "zscore").rows.tolist() == [0, 2]


def test_categories_together_weigh_as_one_variable():
    som = somlens.train(example("penguins").with_columns(["island", "sex"], role="variable"))
    variances = np.bincount(som.groups, np.nanvar(som.data, axis=0, ddof=1))
    np.testing.assert_allclose(variances, np.ones(6))
    assert som.variable_names[:3] == ["island = Biscoe", "island = Dream", "island = Torgersen"]
    np.testing.assert_allclose(som.original_weights[:, :3].sum(axis=1), 1)


def test_constant_and_empty_columns_and_empty_rows_are_named_and_left_out():
    gap = np.nan
    prepared = prepare(table(x=[1.5, gap, 3, 7], flat=[0.1, 0.1, gap, 0.1], blank=[gap] * 4), "zscore")
    assert prepared.component_names == ["x"]
    assert prepared.rows.tolist() == [0, 2, 3]
    assert [note.split(": ")[1] for note in prepared.notes] == ["“blank”.", "“flat”.", "Row 2."]


def test_the_votes_are_yes_no_variables_with_one_empty_row():
    som = somlens.train(example("votes"))
    assert som.data.shape == (434, 16)
    assert np.isnan(som.data).sum() == 392 - 16


@pytest.mark.parametrize(
    ("frame", "words"),
    [
        ({"x": [1.5], "y": [2.5]}, "only one row"),
        ({"name": ["a", "b", "c"]}, "no numeric column"),
        ({"x": [1.5, 1.5], "y": [2.5, 2.5]}, "constant or empty"),
    ],
)
def test_tables_that_cannot_be_mapped_get_a_message(frame, words):
    with pytest.raises(somlens.SomlensError, match=words):
        somlens.train(pd.DataFrame(frame))


@pytest.mark.parametrize("data", [[[1.5], [2.5], [9.0]], [[1, 2, 3, 4], [4, 3, 1, 0]]], ids=str)
def test_one_column_or_two_rows_give_a_map(data):
    som = somlens.train(data)
    assert len(set(som.best_units)) == len(data)
    assert np.isfinite(somlens.information_loss(som.data, som.weights).joint).all()
