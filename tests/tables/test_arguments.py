"""What callers pass in Python, and the messages that they get."""

import numpy as np
import pandas as pd
import pytest

from somlens.base.errors import SomlensError
from somlens.tables.prepare import prepare
from tests.tables.reading import cells, read, said

TABLE = "x,y\n1.5,2\n-999,4\n3.5,1\n8.5,9\n"


@pytest.mark.parametrize("kind", [list, np.array, pd.Series, lambda rows: pd.Series(rows).convert_dtypes()])
def test_excluding_by_mask_or_number(kind):
    table = read(TABLE)
    assert table.excluding(kind([False, False, True, True])).excluded == {2, 3}
    assert table.excluding(kind([2, 3])).excluded == {2, 3}
    assert not table.excluding(kind([])).excluded


@pytest.mark.parametrize("rows", [[True, False], [1.5], ["1"], [True, 2], [True, None, True, True], 2, "12"])
def test_other_rows_are_refused(rows):
    with pytest.raises(SomlensError, match="rows"):
        read(TABLE).excluding(rows)


def test_misspelt_column_setting():
    with pytest.raises(SomlensError, match=r"“rol”.*role"):
        read(TABLE).with_columns("x", rol="passive")


@pytest.mark.parametrize("missing", [[-999], -999, np.array([-999.0]), ["lost", -999]])
def test_missing_markers_may_be_numbers(missing):
    assert cells(read(TABLE, missing=missing), "x") == [1.5, None, 3.5, 8.5]


def test_one_column_names_the_separator():
    with pytest.raises(SomlensError, match=r"no numeric column.*semicolons.*only one column"):
        prepare(read(TABLE, separator=";"), "zscore")
    with pytest.raises(SomlensError, match=r"only one column, “a,b,c”.*quotes"):
        prepare(read('"a,b,c"\n"5.1,8.6,1.3"\n"6.1,6.8,2.4"\n'), "zscore")


def test_note_on_a_role_stays_true_after_a_change():
    assert "by default" in said(read("id,x\n7,1.5\n9,2.5\n").with_columns("id", role="variable"))
