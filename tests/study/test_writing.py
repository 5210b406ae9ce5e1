import csv
import gc
from threading import Event

import numpy as np
import openpyxl
import pandas as pd
import pytest

from somlens import SomlensError
from somlens.base.progress import Cancelled, watched
from somlens.study.workbook import save_workbook
from somlens.study.writing import save_table, save_tables

FORMULAS = ["=A1+1", "+B2", "-C3", "@SUM(1)", " =1", "{=1}"]
OTHER_TEXT = ["<b>", "<r><t>x</t></r>", 'a "b", c', "two\nlines", "-5", "-", "007", "https://example.org"]


def lines(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_csv_numbers_come_back_exactly(tmp_path):
    random = np.random.default_rng(0)
    values = random.normal(size=(70_000, 3)) * 10.0 ** random.integers(-300, 300, (70_000, 3))
    values[random.random(values.shape) < 0.1] = np.nan
    values[:3] = [[10, 100.05, -0.0], [1e16, 5e-324, 2007], [np.nan, np.nan, np.nan]]
    frame = pd.DataFrame(values, columns=["a", "b", "c"])
    frame.insert(2, "unit", pd.array([None, *range(1, 70_000)], dtype="Int64"))
    save_table(frame, tmp_path / "t.csv")
    header, *rows = lines(tmp_path / "t.csv")
    assert header == ["a", "b", "unit", "c"]
    np.testing.assert_array_equal(
        [[float(cell or "nan") for cell in row] for row in rows], frame.astype(float)
    )
    assert rows[0][:3] == ["10", "100.05", ""]


def test_a_lone_missing_cell_keeps_its_row(tmp_path):
    save_table(pd.DataFrame({"x": [1.0, np.nan, 3.0]}), tmp_path / "t.csv")
    assert len(pd.read_csv(tmp_path / "t.csv")) == 3


def test_csv_never_starts_a_formula(tmp_path):
    save_table(pd.DataFrame({"=name": FORMULAS[:5] + OTHER_TEXT, "x": -1.5}), tmp_path / "t.csv")
    header, *rows = lines(tmp_path / "t.csv")
    assert header == ["'=name", "x"]
    assert [row[0] for row in rows] == [f"'{text}" for text in FORMULAS[:5]] + OTHER_TEXT
    assert {row[1] for row in rows} == {"-1.5"}


@pytest.mark.parametrize(
    ("name", "cell", "marked"), [("a", "b", False), ("σ", "b", True), ("a", "東京", True)]
)
def test_only_csv_beyond_ascii_has_the_mark_that_excel_needs(tmp_path, name, cell, marked):
    save_table(pd.DataFrame({name: [cell]}), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_bytes().startswith(b"\xef\xbb\xbf") == marked
    assert lines(tmp_path / "t.csv") == [[name], [cell]]


def test_xlsx_keeps_text_as_text_and_numbers_as_numbers(tmp_path):
    texts = [*FORMULAS, *OTHER_TEXT, "東京"]
    units = pd.array([None, *range(1, len(texts))], dtype="Int64")
    save_table(pd.DataFrame({"=name": texts, "x": -1.5, "unit": units, "fit": True}), tmp_path / "t.xlsx")
    text, x, unit, fit = openpyxl.load_workbook(tmp_path / "t.xlsx").active.columns
    assert [(cell.value, cell.data_type) for cell in text] == [(each, "s") for each in ["=name", *texts]]
    assert [column[1].value for column in (x, unit, fit)] == [-1.5, None, True]
    assert unit[2].value == 1


def test_any_names_give_distinct_sheets_and_files_inside_the_folder(tmp_path):
    names = ["a/b", "A:B", "../up", "x" * 40, "x" * 41, ""]
    frames = {name: pd.DataFrame({"n": [index]}) for index, name in enumerate(names)}
    save_tables(frames, tmp_path / "book.xlsx")
    assert [sheet["A2"].value for sheet in openpyxl.load_workbook(tmp_path / "book.xlsx")] == list(range(6))
    save_tables(frames, tmp_path / "folder")
    assert sorted(lines(path)[1][0] for path in (tmp_path / "folder").iterdir()) == list("012345")


@pytest.mark.parametrize(
    ("frame", "name", "words"),
    [
        (pd.DataFrame(np.zeros((1_048_576, 1))), "t.xlsx", "1,048,575 rows"),
        (pd.DataFrame(np.zeros((1, 16_385))), "t.xlsx", "16,384 columns"),
        (pd.DataFrame({"a": ["x" * 40_000]}), "t.xlsx", "32,767 characters"),
        (pd.DataFrame({"a": [1]}), "t.txt", ".csv or .xlsx"),
        ([1, 2], "t.csv", "DataFrame"),
    ],
)
def test_a_refusal_leaves_the_old_file(tmp_path, frame, name, words):
    (tmp_path / name).write_text("old")
    with pytest.raises(SomlensError, match=words):
        save_table(frame, tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
def test_cancelling_in_mid_file_leaves_the_old_one(tmp_path, name):
    (tmp_path / name).write_text("old")
    cancelled = Event()
    with pytest.raises(Cancelled), watched(lambda _, done: done > 0 and cancelled.set(), cancelled):
        save_table(pd.DataFrame(np.zeros((100_000, 10))), tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_cancel_stops_the_zipping_of_a_workbook_and_keeps_the_old_file(tmp_path):
    path, cancelled = tmp_path / "results.xlsx", Event()
    path.write_bytes(b"old")

    def cancel_once_the_sheets_are_written(_label, fraction):
        if fraction >= 0.8:
            cancelled.set()

    with pytest.raises(Cancelled) as caught, watched(cancel_once_the_sheets_are_written, cancelled):
        save_workbook({"rows": pd.DataFrame(np.eye(50))}, path)
    assert any("zipfile" in str(entry.path) for entry in caught.traceback)
    del caught
    gc.collect()  # the abandoned zip file must go quietly
    assert [(each.name, each.read_bytes()) for each in tmp_path.iterdir()] == [("results.xlsx", b"old")]
