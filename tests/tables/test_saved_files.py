"""Files as people save them, against their known readings."""

import json
from importlib.resources import files

import numpy as np
import pytest

from somlens.base.errors import SomlensError
from somlens.tables.describe import describe
from somlens.tables.read import read_table
from tests.support import DATA, shared

EXPECTED = json.loads((DATA / "tables/expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", [name for name in EXPECTED if "variables" in EXPECTED[name]])
def test_reads_as_expected(name):
    expected, table = EXPECTED[name], read_table(DATA / "tables" / name)
    values = table.frame[table.named("variable")].to_numpy().T
    np.testing.assert_array_equal(values, np.array(expected["variables"], dtype=float))
    if "names" in expected:
        assert table.row_names(range(4)) == expected["names"]
    for words in expected.get("message_mentions", []):
        assert words in " ".join(table.notes)
    assert not table.doubts


@pytest.mark.parametrize("name", [name for name in EXPECTED if "variables" not in EXPECTED[name]])
def test_refuses_with_the_line(name):
    with pytest.raises(SomlensError, match=r"[Ll]ine \d") as refusal:
        read_table(DATA / "tables" / name)
    assert all(words in str(refusal.value) for words in EXPECTED[name]["message_mentions"])


def test_public_files():
    for name, expected in json.loads(shared("tables/expected.json").read_text(encoding="utf-8")).items():
        if "shape" in expected:
            assert list(read_table(shared(f"tables/{name}")).frame.shape) == expected["shape"], name


@pytest.mark.parametrize(
    ("name", "rows", "variables", "classes"),
    [("iris", 150, 4, 1), ("wine", 178, 13, 1), ("penguins", 344, 4, 3), ("votes", 435, 16, 1)],
)
def test_examples(name, rows, variables, classes):
    table = read_table(files("somlens.examples") / f"{name}.csv")
    assert (len(table.frame), len(table.named("variable")), len(table.named("class"))) == (
        rows,
        variables,
        classes,
    )
    assert not table.doubts


def test_description():
    text = describe(read_table(DATA / "tables/excel_german.csv"))
    for words in (
        "4 rows, 3 columns",
        "cp1252",
        "semicolons",
        "decimal comma",
        "1.5 to 4.75, mean 3",
        "Perú",
    ):
        assert words in text
