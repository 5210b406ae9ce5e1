"""How cells are written, and the roles that columns get."""

import pytest

from somlens.base.errors import SomlensError
from tests.tables.reading import cells, read, said


def column(written, heading="x", **overrides):
    rows = "".join(f"row {row}\t{cell}\t{row * row}\n" for row, cell in enumerate(written))
    return read(f"name\t{heading}\tother\n{rows}", **overrides)


@pytest.mark.parametrize(
    ("written", "values", "unit"),
    [
        (["1,234.5", "12", "1,000,000"], [1234.5, 12, 1e6], ""),
        (["1.234,5", "1.234", ",5"], [1234.5, 1234, 0.5], ""),
        (["1 234,5", "1\u00a0000", "2\u202f000"], [1234.5, 1000, 2000], ""),
        (["1'234.5", "1’000", "12,34,567"], [1234.5, 1000, 1234567], ""),
        (["0,123", "1,234", "5"], [0.123, 1.234, 5], ""),
        (["−1.5", "–2", "+3"], [-1.5, -2, 3], ""),
        (["(1.5)", "2.5-", "１２"], [-1.5, -2.5, 12], ""),
        (["1,5E-3", "2e3", "1,0D+02"], [0.0015, 2000, 100], ""),
        (["12%", "7.5 %", "-1%"], [12, 7.5, -1], "%"),
        (["$1,200.50", "-$3", "$-4"], [1200.5, -3, -4], "$"),
        (["3 kg", "4.5kg", "NA"], [3, 4.5, None], "kg"),
        (["1.5", "inf", "1e999", "2"], [1.5, None, None, 2], ""),
        (["<0.5", ">100", "≤ 2", "4"], [0.25, 100, 1, 4], ""),
        (["TRUE", "false", "?"], [1, 0, None], ""),
    ],
)
def test_numbers(written, values, unit):
    table = column(written)
    assert (cells(table, "x"), table.columns["x"].unit, table.roles["x"]) == (values, unit, "variable")


@pytest.mark.parametrize(
    ("choice", "value"), [("half", 0.05), ("limit", 0.1), ("zero", 0), ("missing", None)]
)
def test_detection_limit(choice, value):
    assert cells(column(["<0.1", "2", "3"], detection_limit=choice), "x") == [value, 2, 3]


def test_ambiguous_marks_wait_for_the_setting():
    with pytest.raises(SomlensError, match=r"“1,234” on line 3.*decimal mark"):
        column(["7", "1,234"])
    with pytest.raises(SomlensError, match=r"“1\.234” on line 2"):
        read("a;b\n1.234;1\n2.500;4\n")
    assert cells(column(["7", "1,234"], decimal=","), "x") == [7, 1.234]
    assert cells(column(["7", "1,234"], decimal="."), "x") == [7, 1234]
    assert column(["7", "1.234"]).doubts
    assert not read("a,b\n1.234,1\n2.500,4\n").notes


@pytest.mark.parametrize(
    ("written", "mention"),
    [
        (["1.5", "2", "pending", "4"], "“pending” (first on line 4)"),
        (["1.5", "2", "10²", "4"], "10²"),
        (["007", "120", "045"], "leading zero"),
        (["1.5", "2,5", "3.5"], "both decimal marks"),
        (["12%", "0.3", "14%"], "only some cells"),
        (["3 kg", "400 g", "5 kg"], "units differ"),
        (["1.5", "-999", "2.5"], "-999"),
        (["1", "low", "low", "low"], "kept as text"),
    ],
)
def test_doubts(written, mention):
    assert mention in " ".join(column(written).doubts)


def test_only_the_user_makes_a_number_missing():
    assert cells(column(["1.5", "-999", "2"]), "x") == [1.5, -999, 2]
    table = column(["1.5", "-999.0", "lost", "2"], missing=["-999", "lost"])
    assert (cells(table, "x"), table.doubts) == ([1.5, None, None, 2], ())


def test_spellings_of_a_class_are_merged():
    table = column(["Male", "male ", "Male", "MALE.", "Female", "NA", "None", "Female"])
    assert cells(table, "x") == ["Male"] * 4 + ["Female", None, "None", "Female"]
    assert "merged" in said(table)
    assert cells(column(["AA", "Aa", "aa"] * 3), "x") == ["AA", "Aa", "aa"] * 3


@pytest.mark.parametrize(
    ("heading", "written", "role"),
    [
        ("x", [1, 2, 3], "variable"),
        ("dose", range(5, 100, 5), "variable"),
        ("age", range(20, 40), "variable"),
        ("lipid", [4, 9, 2], "variable"),
        ("cost per year", [1900, 2010, 2050], "variable"),
        ("target", [1.5, 2.5, 1.5], "variable"),
        ("x", range(1, 30), "passive"),
        ("Year", [2007, 2008, 2007], "passive"),
        ("date", [20240131, 20240201], "passive"),
        ("PatientID", [1043, 877, 2210], "ignored"),
        ("when", ["2024-01-31", "2024-02-01", "2024-02-01"], "ignored"),
        ("class", [1, 2, 1, 3], "class"),
        ("answer", ["yes", "no", "maybe", "yes"], "class"),
        ("x", ["", "", ""], "ignored"),
    ],
)
def test_roles(heading, written, role):
    table = column(written, heading)
    assert table.roles[heading] == role
    assert role in ("variable", "class") or heading in said(table)


def test_long_identifiers_keep_their_digits():
    table = read("id,x\n12345678901234567891,1.5\n12345678901234567892,2.5\n")
    assert table.row_names([1]) == ["12345678901234567892"]


SCATTERED = [7, 3, 19, 11, 2, 17, 5, 13, 29, 23, 31, 1]


@pytest.mark.parametrize(
    ("heading", "written", "role"),
    [
        ("customerid", SCATTERED, "ignored"),
        ("EmployeeNumber", SCATTERED, "ignored"),
        ("FIPS", SCATTERED, "ignored"),
        ("phone", [5557364079 + 977 * step for step in SCATTERED], "ignored"),
        ("x", range(83732, 83750), "passive"),
        ("day", [20200100 + day for day in SCATTERED], "passive"),
        ("month", [202011, 202012, 202101], "passive"),
        ("time", [1600000000.25 + 977 * step for step in SCATTERED], "passive"),
        ("created_at", [1600000000000 + 977 * step for step in SCATTERED], "passive"),
        ("x", range(1600000000, 1600050000, 3600), "passive"),
        *((name, SCATTERED, "variable") for name in ("humid", "acid", "number of rooms", "time", "phone")),
        ("population", [1200000000 + 9770001 * step for step in sorted(SCATTERED)], "variable"),
        ("revenue", [20200100 + 977 * step for step in SCATTERED], "variable"),
        ("wavelength", range(400, 420), "variable"),
    ],
)
def test_numbers_that_are_not_measurements(heading, written, role):
    table = column(written, heading)
    assert (table.roles[heading], table.doubts) == (role, ())
    assert (role == "variable") != (heading in said(table))


@pytest.mark.parametrize(
    "written",
    [
        ["1234567890123456789", "-1234567890123456796", "1234567890123456803"],
        ["+", "-", "-", "+", "++"],
        ["1D2", "2E7", "3D8", "4E8"],
    ],
)
def test_cells_that_stay_as_written(written):
    table = column(written)
    assert (cells(table, "x"), table.doubts) == (written, ())


def test_large_round_numbers_are_numbers():
    assert cells(column(["15000000000000000", "2", "1e17"]), "x") == [1.5e16, 2, 1e17]


@pytest.mark.parametrize(
    ("heading", "written", "mention"),
    [
        ("income", [87624, -999, 1200, 38120], "-999"),
        ("grade", ["1", "2-", "2", "3-"], "“2-”"),
        ("cap", ["$3.80B", "$1.52M", "$3.22M"], "more than a number"),
        ("estimate", ["4.10 (0.25)", "5.50 (0.77)", "2.6 ± 0.6"], "more than a number"),
        ("tweetid", [48000 + step for step in SCATTERED], "identifiers"),
    ],
)
def test_columns_that_may_be_something_else(heading, written, mention):
    assert mention in " ".join(column(written, heading).doubts)
