import numpy as np
import pandas as pd
import pytest

from somlens.base.errors import SomlensError
from somlens.tables.read import as_table
from tests.tables.reading import cells


def test_every_kind_of_column():
    frame = pd.DataFrame(
        {
            "x": [1.5, np.inf, 3.0],
            7: pd.array([4, None, 9], dtype="Int64"),
            "flag": pd.array([True, None, False], dtype="boolean"),
            "kind": pd.Categorical([1, 2, 1]),
            "day": pd.to_datetime(["2024-01-31", None, "2024-01-31"]),
            "mixed": [1.234, "2", None],
        },
        index=["a", "b", "c"],
    )
    before, table = frame.copy(), as_table(frame)
    assert table.named("variable") == ["x", "7", "flag", "mixed"]
    assert (table.named("class"), table.row_names([1]), table.columns["flag"].yes_no) == (
        ["kind"],
        ["b"],
        True,
    )
    values = [cells(table, name) for name in table.named("variable")]
    assert values == [[1.5, None, 3], [4, None, 9], [1, None, 0], [1.234, 2, None]]
    assert frame.equals(before)
    assert as_table(table) is table


def test_index_left_by_filtering_is_dropped_and_names_are_unique():
    table = as_table(pd.DataFrame([[1.5, 2.5], [3.5, 1.0]], columns=["x", "x"], index=[7, 3]))
    assert (list(table.frame), list(table.frame.index)) == (["x", "x (2)"], [0, 1])


@pytest.mark.parametrize("wrap", [np.asarray, lambda values: pd.DataFrame(values, copy=False)])
def test_the_callers_data_is_not_shared(wrap):
    values = np.asfortranarray([[1.5, 2.5], [3.5, 4.5]])
    table = as_table(wrap(values))
    values[:] = 0
    assert table.frame.to_numpy().tolist() == [[1.5, 2.5], [3.5, 4.5]]


def test_every_column_of_an_array_is_a_variable():
    assert as_table(np.arange(50)).roles == {"Variable 1": "variable"}
    assert cells(as_table([[1, None], [2, np.inf], [3, 4]]), "Variable 2") == [None, None, 4]
    assert cells(as_table(np.ma.masked_equal([1, 2], 2)), "Variable 1") == [1, None]


@pytest.mark.parametrize(
    "data", [3, None, [], [[1], [2, 3]], [["a"]], np.zeros((2, 2, 2)), [1j], "a.csv", pd.DataFrame()]
)
def test_bad_data(data):
    with pytest.raises(SomlensError):
        as_table(data)


def test_long_integers_keep_their_digits():
    table = as_table(pd.DataFrame({"x": [1.5, 2.5], "tweet": [2**60 + 1, 2**60 + 3]}))
    assert cells(table, "tweet") == [str(2**60 + 1), str(2**60 + 3)]
