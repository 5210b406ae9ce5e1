"""A table in a file: its cells, and what the user has decided about them."""

import time
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from somlens.base.progress import checkpoint, report
from somlens.study.saved.archive import BYTES, FLOATS, INTEGERS, Stored
from somlens.study.saved.record import Document, Record, integers
from somlens.study.saved.settings import settings_document, settings_in
from somlens.tables.limits import MAX_CELLS, check_shape
from somlens.tables.read_settings import ReadSettings
from somlens.tables.table import Column, Table

_TEXTS_AT_ONCE = 20_000  # a few milliseconds in which no other thread runs
_WIDE = 50  # pandas needs the columns of a wider frame joined in one block


def cells_document(frame: pd.DataFrame) -> Document:
    columns, numbers, texts = [], [], []
    for name, cells in frame.items():
        checkpoint()
        numeric = cells.dtype.kind == "f"
        columns.append({"name": name, "type": "number" if numeric else "text"})
        if numeric:
            numbers.append(cells.to_numpy())
        else:
            texts.append(cells)
    return {
        "rows": len(frame),
        "columns": columns,
        "numbers": Stored(FLOATS, (len(numbers), len(frame)), numbers),
        **_texts_document(texts, len(frame)),
    }


def _texts_document(columns: list["pd.Series[Any]"], rows: int) -> Document:
    """Each block of cells lists its own distinct words. One list for a million names would stall others."""
    codes, letters, ends = [], [], []
    word_count = byte_count = 0
    for place, column in enumerate(columns):
        for start in range(0, rows, _TEXTS_AT_ONCE):
            report((place + start / rows) / len(columns))
            _let_others_run()
            cells = column.array[start : start + _TEXTS_AT_ONCE].to_numpy(object, na_value=None).tolist()
            words = [word for word in dict.fromkeys(cells) if word is not None]
            numbered = {None: -1} | dict(zip(words, range(word_count, word_count + len(words)), strict=True))
            codes.append(np.fromiter(map(numbered.__getitem__, cells), np.int64, len(cells)))
            encoded = [word.encode(errors="surrogatepass") for word in words]
            letters.append(np.frombuffer(b"".join(encoded), np.uint8))
            ends.append(byte_count + np.fromiter(map(len, encoded), np.int64, len(encoded)).cumsum())
            word_count, byte_count = word_count + len(words), byte_count + len(letters[-1])
    return {
        "texts": Stored(INTEGERS, (len(columns), rows), codes),
        "words": Stored(BYTES, (byte_count,), letters),
        "word_ends": Stored(INTEGERS, (word_count,), ends),
    }


def cells_in(record: Record) -> pd.DataFrame:
    rows, columns = record.integer("rows", 0, MAX_CELLS), record.records("columns")
    check_shape(rows, len(columns))
    numeric = {it.value("name", str): it.choice("type", ("number", "text")) == "number" for it in columns}
    if not 0 < len(numeric) == len(columns):
        record.refuse("columns", "is empty, or has a name twice")
    count = sum(numeric.values())
    numbers = iter(record.floats("numbers", (count, rows), gaps=True))
    report(0.6)
    words = _words_in(record)
    texts = iter(record.integers("texts", (len(numeric) - count, rows), -1, len(words) - 1))
    cells = {}
    for name, is_number in numeric.items():
        checkpoint()
        cells[name] = next(numbers) if is_number else words.take(next(texts), allow_fill=True)
    return pd.DataFrame(cells, copy=len(cells) > _WIDE)


def _words_in(record: Record) -> Any:
    letters = record.bytes("words")
    bounds = np.concatenate([[0], record.integers("word_ends", (None,), 0, len(letters))])
    if (np.diff(bounds) < 0).any():
        record.refuse("word_ends", "is not in rising order")
    blocks = [pd.Series([], dtype="str")]
    for start in range(0, len(bounds) - 1, _TEXTS_AT_ONCE):
        checkpoint()
        _let_others_run()
        spans = pairwise(bounds[start : start + _TEXTS_AT_ONCE + 1].tolist())
        try:
            words = [str(letters[first:last], "utf-8", "surrogatepass") for first, last in spans]
            blocks.append(pd.Series(words, dtype="str"))
        except UnicodeError:
            record.refuse("words", "is not UTF-8")
    return pd.concat(blocks, ignore_index=True).array


def _let_others_run() -> None:
    """NumPy lets go of the interpreter too briefly for a waiting thread to wake, yet restarts its wait."""
    time.sleep(1e-4)


def table_document(table: Table, cells: int) -> Document:
    """`cells` is the place of its frame in the file's list of them."""
    excluded = np.fromiter((row for row in table.excluded), np.int64)  # a generator lets other threads run
    return {
        "cells": cells,
        "source": table.source,
        "columns": [
            {**settings_document(column), "unit": column.unit, "yes_no": column.yes_no}
            for column in map(table.columns.__getitem__, table.frame.columns)
        ],
        "excluded": integers(np.sort(excluded)),
        "notes": table.notes,
        "doubts": table.doubts,
        "reading": settings_document(table.reading),
        "detected": settings_document(table.detected),
        "sheets": table.sheets,
    }


def table_in(record: Record, frames: list[pd.DataFrame]) -> Table:
    frame = frames[record.integer("cells", 0, len(frames) - 1)]
    columns = [
        replace(settings_in(it, Column), unit=it.value("unit", str), yes_no=it.value("yes_no", bool))
        for it in record.records("columns")
    ]
    if len(columns) != len(frame.columns):
        record.refuse("columns", "does not match the cells")
    return Table(
        frame,
        dict(zip(frame.columns, columns, strict=True)),
        source=record.value("source", str),
        notes=record.items("notes", str),
        doubts=record.items("doubts", str),
        reading=settings_in(record.record("reading"), ReadSettings),
        detected=settings_in(record.record("detected"), ReadSettings),
        sheets=record.items("sheets", str),
        excluded=frozenset(int(row) for row in record.indexes("excluded", len(frame))),
    )
