import datetime
import io
import zipfile

import openpyxl
import pytest

from somlens.base.errors import SomlensError
from somlens.tables import limits
from somlens.tables.read import preview_lines, sheet_names
from somlens.tables.read_settings import ReadSettings
from tests.tables.reading import cells, read, said

ROWS = [["name", "x"], ["Oslo", 1.234], ["Rome", 2.345]]


def xlsx(stray=None, merged=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        if stray:
            sheet[stray] = 1
        for area in merged:
            sheet.merge_cells(area)
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def ods(*rows):
    """Each row is how often it repeats, and its cells: likewise, and a number or None."""

    def cell(times, value):
        content = "" if value is None else f'office:value-type="float" office:value="{value}"'
        return f'<table:table-cell table:number-columns-repeated="{times}" {content}/>'

    body = "".join(
        f'<table:table-row table:number-rows-repeated="{times}">'
        f"{''.join(cell(*each) for each in row)}</table:table-row>"
        for times, row in rows
    )
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml", f'<document><table:table table:name="S">{body}</table:table></document>'
        )
    return stream.getvalue()


def test_cells_keep_their_own_types():
    day = datetime.date(2024, 1, 31)
    rows = [[], ["Title"], [], [None, "day", "x", 2020, "ok"]]
    rows += [[None, day, x, 7.5, x == 1.234] for x in (1.234, "<0.01", "#DIV/0!", "2.5")]
    table = read(xlsx(data=rows))
    assert (list(table.frame), table.detected.header) == (["day", "x", "2020", "ok"], 4)
    assert (cells(table, "x"), cells(table, "ok")) == ([1.234, 0.005, None, 2.5], [1, 0, 0, 0])
    assert "“#DIV/0!” (first on line 7)" in said(table)


def test_choice_of_sheet():
    raw = xlsx(About=[["Read me"]], Empty=[], Data=ROWS)
    table = read(raw)
    assert (table.detected.sheet, table.doubts) == ("Data", ())
    assert table.sheets == sheet_names(raw, "t.xlsx") == ("About", "Empty", "Data")
    assert preview_lines(raw, "t.xlsx", ReadSettings()) == ["name\tx", "Oslo\t1.234", "Rome\t2.345"]
    two = xlsx(A=ROWS, B=ROWS[:2])
    assert read(two).doubts
    assert len(read(two, sheet="b").frame) == len(read(two, sheet="2").frame) == 1
    with pytest.raises(SomlensError, match="“A” and “B”"):
        read(two, sheet="C")


def test_long_sheet():
    table = read(xlsx(data=[[f"v{place}" for place in range(500)]] + [[row * 0.5] for row in range(700)]))
    assert cells(table, "v0") == [row * 0.5 for row in range(700)]


def test_ods_with_empty_repeats_at_its_edges():
    table = read(ods((3, [(2, 1.5), (16_000, None)]), (1_000_000, [(16_000, None)])))
    assert table.frame.to_numpy().tolist() == [[1.5, 1.5]] * 3


def test_workbooks_that_unpack_to_too_much(monkeypatch):
    for raw in (xlsx(stray="XFD1048576", data=ROWS), ods((1_000_000, [(1000, 1.5)]))):
        with pytest.raises(SomlensError, match="A sheet reaches over"):
            read(raw)
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(SomlensError, match="unpacks to"):
        read(xlsx(data=ROWS))


def test_damaged_workbook():
    raw = xlsx(data=ROWS)[:900]
    with pytest.raises(SomlensError, match="damaged"):
        read(raw)
    assert sheet_names(raw, "t.xlsx") == ()


def test_sheet_may_be_a_number():
    assert read(xlsx(A=ROWS, B=ROWS[:2]), sheet=2).detected.sheet == "B"


def test_cells_merged_down_fill_their_rows():
    rows = [[], [None, "group", "dose", "x"], [None, None, "mg", "cm"]]
    rows += [[None, *row] for row in (["A", 5, 1.5], [None, None, 2.5], ["B", 9, 4.5], [None, None, 0.5])]
    table = read(xlsx(merged=["B2:B3", "B4:B5", "C4:C5", "B6:B7"], data=rows))
    assert (cells(table, "group"), cells(table, "dose")) == (list("AABB"), [5, 5, 9, None])
    assert [column.unit for column in table.columns.values()] == ["", "mg", "cm"]


def test_calculation_beside_the_table():
    rows = [["name", "x"], *([f"n{row}", row * 1.5] for row in range(8))]
    rows[2] += [None, "Mean x", 5.25]
    table = read(xlsx(data=rows))
    assert table.named("variable") == ["x"]
    assert "beside the table" in table.doubts[0]


def test_formulas_without_results():
    table = read(xlsx(data=[["x", "twice"], [1.5, "=2*A2"], [2.5, "=2*A3"]]))
    assert "save it again" in table.doubts[0]
