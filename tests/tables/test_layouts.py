"""What stands around and between the rows of a table."""

import pytest

from somlens.base.errors import SomlensError
from somlens.tables import limits
from somlens.tables.read import preview_lines, read_table
from somlens.tables.read_settings import ReadSettings
from tests.tables.reading import cells, read, said

ROWS = "Oslo,1.5,10\nRome,2.5,25\nLima,4.5,30\nBern,3.5,70\n"
TABLE = "name,x,y\n" + ROWS
SAME = {
    "carriage returns": TABLE.replace("\n", "\r"),
    "end of file mark": TABLE + "\x1a",
    "declared separator": "sep=:\n" + TABLE.replace(",", ":"),
    "bars": TABLE.replace(",", " | "),
    "spaces and decimal commas": TABLE.replace(",", " ").replace(".", ","),
    "single quotes": "".join("'" + line.replace(",", "','") + "'\n" for line in TABLE.split()),
    "title": "Results, by city\n\n" + TABLE,
    "title just above": "Results of 2024\n" + TABLE,
    "title as wide as the table": "Results, by city, 2024\n\n" + TABLE,
    "settings above": "Station,17\nYear,2024\nOperator,Kim\n" + TABLE,
    "padded settings above": "Station,17,\nYear,2024,\n,,\n" + TABLE,
    "comments": "# a, b, c\n" + TABLE.replace("Lima", "# checked\nLima"),
    "header in a comment": "# made today\n# " + TABLE,
    "header in a comment, with spaces": "# " + TABLE.replace(",", " "),
    "units": "name,x,y\n,cm,kg\n" + ROWS,
    "rule": "name x y\n---- --- ---\n" + ROWS.replace(",", " "),
    "header again": TABLE.replace("Lima", "name,x,y\nLima"),
    "empty columns": "".join(f",{line.replace(',', ',,', 1)},,\n" for line in TABLE.split()),
    "separator after the header": "name,x,y,\n" + ROWS,
    "footnotes": TABLE + "\nSource: a survey, 2024, unpublished, page 3\n* estimated\n",
    "padded footnote": TABLE + "Note: values are rounded,,\n",
    "row count": TABLE + "(4 rows)\n",
    "summaries": TABLE + "Total,12,135\nMean,3,33.75\nSD,1.29,25.6\n\nSource: ours\n",
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_same_table(text):
    table = read(text)
    assert table.frame.equals(read(TABLE).frame)
    assert not table.doubts


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        (
            ",Length,,Mass\nname,min,max,net\nA,1,2,3\nB,4,6,5\n",
            ["name", "Length min", "Length max", "Mass net"],
            2,
        ),
        (
            "name,2019,,2020,\n,lo,hi,lo,hi\nA,1,2,3,7\nB,4,6,5,1\n",
            ["name", "2019 lo", "2019 hi", "2020 lo", "2020 hi"],
            2,
        ),
        ("x,x,x (2)\n1,5,3\n4,2,6\n", ["x", "x (3)", "x (2)"], 2),
        ("id,400,402,404\nA,.1,.5,.2\nB,.3,.2,.9\n", ["id", "400", "402", "404"], 2),
        ("0,1,2\n.1,.5,.2\n.3,.2,.9\n", ["0", "1", "2"], 2),
        ("1,2,3\n4,5,6\n7,8,9\n", ["Column 1", "Column 2", "Column 3"], 3),
        ("a,y,n\nb,n,n\nc,y,y\n", ["Column 1", "Column 2", "Column 3"], 3),
        ("A,NA,NA\nB,1,2\nC,5,3\n", ["Column 1", "Column 2", "Column 3"], 3),
        ("name,x,y\nA,lost,lost\nB,1,2\nC,5,3\nD,2,2\n", ["name", "x", "y"], 4),
        ("name,x,y\nA,1,2\nB,5,3\nC,,\n", ["name", "x", "y"], 3),
        ("x,y\n1,2\n?,?\n3,4\n?,?\n", ["x", "y"], 4),
        ("name,x\n#1,2\n#2,3\n", ["name", "x"], 2),
        ("body mass\n1,5\n2,25\n", ["body mass"], 2),
        ("Land,2020\nPeru,1.5\nMali,3\n", ["Land", "2020"], 2),
        ("name,h,w\nAnn,160,50\nBob,180,80\nMax,180,79\n", ["name", "h", "w"], 3),
        ("@relation a\n@data\n1,2\n3,4\n5,7\n", ["Column 1", "Column 2"], 3),
        ("| a | b |\n|---|---|\n| 1 | 2 |\n| 3 | 5 |\n", ["a", "b"], 2),
        ("Survey\n\nx y\n" + "531,945.19 339,724.47\n" * 9, ["x", "y"], 9),
        ("x,y\n1,2\n", ["x", "y"], 1),
        ("city,land\nSan Jose,Costa Rica\nLa Paz,Bolivia\n", ["city", "land"], 2),
        (
            "land         x  y\nNew Zealand  1  2\nPeru         3  5\nCosta Rica   4  4\n",
            ["land", "x", "y"],
            3,
        ),
        ('"body\nmass",y\n1,2\n3,5\n', ["body mass", "y"], 2),
        ('part,x\n5" pipe,1\n"a, ""b""\nc",2\n', ["part", "x"], 2),
        ("sex,x\nMale,1\nTotal,3\nMale,2\nTotal,7\n", ["sex", "x"], 4),
    ],
)
def test_names_and_rows(text, names, rows):
    table = read(text)
    assert (list(table.frame), len(table.frame)) == (names, rows)


def test_units_row():
    assert [column.unit for column in read("name,x,y\n,[cm],µg/L\n" + ROWS).columns.values()] == [
        "",
        "cm",
        "µg/L",
    ]


@pytest.mark.parametrize(
    ("last", "mention"),
    [
        ("Total,2,50\n", "do not follow"),
        (",12,135\n", "sum of the rows"),
        ("Riga,2\n", "Too few cells on line 6"),
    ],
)
def test_doubtful_rows_are_kept(last, mention):
    table = read(TABLE + last)
    assert len(table.frame) == 5
    assert mention in " ".join(table.doubts)


def test_overrides():
    assert cells(read("a,b\nc,d\n1,2\n3,5\n", header=2), "c") == [1, 3]
    assert list(read("1,2\n3,4\n5,6\n", header=1).frame) == ["1", "2"]
    assert len(read(TABLE, header=0).frame) == 5
    assert list(read("a~b\n1~2\n", separator="~").frame) == ["a", "b"]
    assert list(read("Łódź,b\n1,2\n".encode("cp1250"), encoding="cp1250").frame) == ["Łódź", "b"]


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_detected_settings_give_the_same_reading(text):
    table = read(text)
    assert read(text, **vars(table.detected)).frame.equals(table.frame)


@pytest.mark.parametrize(
    ("content", "overrides", "message"),
    [
        ("", {}, "empty"),
        ("\n ,\n", {}, "no table"),
        ("x,y\n", {}, "no rows"),
        ('{"x": [1, 2]}', {}, "not a table"),
        (bytes(range(256)), {}, "neither text nor a workbook"),
        (TABLE, {"header": 40}, "Line 40"),
        (TABLE, {"separator": "ab"}, "one character"),
        (TABLE, {"encoding": "klingon"}, "no encoding"),
        (b"x,y\n1,2\n\xe9,3\n", {"encoding": "utf-8"}, "Line 3"),
        ("a b c\n1 2 3\n4 5\n6 7 8\n9 1 2\n", {}, "Line 3 has 2 cells"),
        ('n,x\n"A,1\nB,2\n"C",3\n', {}, "Line 2 opens a quote"),
        ("n,x,y,\nA,1,2,\nB,3,4,\nC, D,5,6,\nE,1,1,\n", {}, "Line 4"),
        ("x,y\n1,5,2,5\n3,5,4,5\n", {}, "Line 2"),
        ("1," * limits.MAX_COLUMNS + "1\n", {}, "limit is 20,000"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals(content, overrides, message):
    with pytest.raises(SomlensError, match=message):
        read(content, **overrides)


def test_bad_paths_and_settings(tmp_path, monkeypatch):
    with pytest.raises(SomlensError, match="no file"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(SomlensError, match="folder"):
        read_table(tmp_path)
    (path := tmp_path / "table.csv").write_text(TABLE)
    with pytest.raises(SomlensError, match=r"“sep”.*separator"):
        read_table(path, sep=",")
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 10)
    with pytest.raises(SomlensError, match="limit"):
        read_table(path)


def test_som_pak():
    table = read("# ours\n3\n#n a b c\n1.234 x 3 first one\n# note\n4 5 NaN\n", "map.dat")
    assert [cells(table, name) for name in table.frame] == [
        [1.234, 4],
        [None, 5],
        [3, None],
        ["first one", None],
    ]
    assert table.named("variable") == ["a", "b", "c"]
    assert "SOM_PAK" in said(table)
    with pytest.raises(SomlensError, match="Line 3 has 1 value"):
        read("2\n1 2\n3\n", "map.dat")


def test_preview_shows_a_file_that_cannot_be_read():
    lines = preview_lines(b'a,b\r\n"\xe9,2\r\n' + b"3,4\r\n" * 90, "t.csv", ReadSettings(encoding="utf-8"))
    assert (lines[:2], len(lines)) == (["a,b", '"\ufffd,2'], 40)


FRACTIONS = "".join(f"0.{row}7,0.{9 - row}3,0.{row * 7 % 10}1\n" for row in range(9))


@pytest.mark.parametrize(
    ("first", "rows", "doubtful"),
    [
        ("0,1,24", 9, False),
        ("400.25,450.75,700.25", 9, False),
        ("24,1,4", 10, True),
        ("0,0,0", 10, False),
        ("0.11,0.25,0.72", 10, False),
    ],
)
def test_first_row_of_numbers(first, rows, doubtful):
    table = read(f"{first}\n{FRACTIONS}")
    assert (len(table.frame), bool(table.doubts)) == (rows, doubtful)


def test_one_column_with_decimal_commas_and_no_header():
    text = "7,86\n3,46\n3,78\n"
    assert "decimal comma" in read(text).doubts[0]
    table = read(text, separator=";")
    assert (cells(table, "Column 1"), table.doubts) == ([7.86, 3.46, 3.78], ())


def test_index_names_of_pandas():
    table = read(
        ",x,x,y,y\n,mean,std,mean,std\nkey,,,,\nk0,1.8,4.9,5.2,1.1\nk1,2.6,8.1,5.4,5.7\nk2,2,3,1,7\n"
    )
    assert cells(table, "key") == ["k0", "k1", "k2"]
