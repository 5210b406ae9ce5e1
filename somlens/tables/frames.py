"""Tables from DataFrames and arrays."""

from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from somlens.base.errors import SomlensError
from somlens.tables.cells import Cell, Piece
from somlens.tables.columns import RawColumn, Typist
from somlens.tables.limits import check_shape
from somlens.tables.notes import Notes
from somlens.tables.numbers import LONG_NUMBER
from somlens.tables.read_settings import ReadSettings
from somlens.tables.roles import Typed, assemble, unique_names
from somlens.tables.table import Column, Table, cell_text

_PIECE_ROWS = 20_000


def as_table(data: Any) -> Table:
    """A Table as it is, a DataFrame typed like a file, or an array in which every column is a variable."""
    if isinstance(data, Table):
        return data
    if isinstance(data, pd.Series):
        data = data.to_frame("Variable 1" if data.name is None else data.name)
    return _from_frame(data) if isinstance(data, pd.DataFrame) else _from_array(data)


def _check_size(rows: int, columns: int) -> None:
    if not rows or not columns:
        raise SomlensError(f"The data has no {'columns' if rows else 'rows'}.")
    check_shape(rows, columns)


def _from_array(data: Any) -> Table:
    if isinstance(data, str | bytes) or hasattr(data, "__fspath__"):
        raise SomlensError("That is a file name, not data. Read it with somlens.read_table first.")
    try:
        array = np.asanyarray(data)
        if array.dtype.kind in "cmMV":
            raise TypeError
        values = np.array(np.ma.filled(array.astype(np.float64, copy=False), np.nan), order="F")
    except (TypeError, ValueError, OverflowError):
        raise SomlensError(
            "The data must be real numbers in rows of equal length. For a table with text, pass a DataFrame."
        ) from None
    if values.ndim not in (1, 2):
        raise SomlensError(f"The data must have rows and columns, but its shape is {values.shape}.")
    values = values[:, None] if values.ndim == 1 else values
    _check_size(*values.shape)
    infinite = np.isinf(values)
    values[infinite] = np.nan
    names = [f"Variable {place + 1}" for place in range(values.shape[1])]
    notes = ("Infinite values became missing.",) if infinite.any() else ()
    return Table(pd.DataFrame(values, columns=names, copy=False), dict.fromkeys(names, Column()), notes=notes)


def _from_frame(frame: pd.DataFrame) -> Table:
    _check_size(*frame.shape)
    index = frame.index
    # Unnamed whole numbers are only what is left of the row count after sorting or filtering.
    levels = [
        pd.Series(level, name="Name" if level.name is None else level.name)
        for level in map(index.get_level_values, range(index.nlevels))
        if level.name is not None or level.dtype.kind not in "iu"
    ]
    series = levels + [column for _, column in frame.items()]
    notes = Notes()
    names = unique_names([_heading(column.name) for column in series], notes)
    raw = [RawColumn(name, _pieces(column)) for name, column in zip(names, series, strict=True)]
    # No separator is in play, so 1.234 is taken as Python would take it.
    typed = Typist(ReadSettings(), notes, lambda row: f"row {row + 1}", separator=",").typed(raw)
    for place, column in enumerate(series):
        if column.dtype.kind == "b":
            typed[place] = Typed(names[place], typed[place].values, yes_no=True)
    cells, columns = assemble(typed, notes)
    for place, (name, column) in enumerate(zip(names, series, strict=True)):
        if place < len(levels):
            columns[name] = Column("name" if len(levels) == 1 or column.is_unique else "class")
        elif isinstance(column.dtype, pd.CategoricalDtype) and not columns[name].yes_no:
            columns[name] = Column("class")
    return Table(cells, columns, notes=notes.sentences, doubts=notes.doubts)


def _heading(name: Any) -> str:
    parts = name if isinstance(name, tuple) else (name,)
    return " ".join(filter(None, map(cell_text, parts))) if not isinstance(name, str) else name


def _pieces(column: "pd.Series[Any]") -> list[Piece]:
    if column.dtype.kind == "c":
        raise SomlensError(f"“{column.name}” holds complex numbers. Pass their real parts or magnitudes.")
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    if column.dtype.kind in "biuf":
        numbers = column.to_numpy(dtype=np.float64, na_value=np.nan, copy=True)
        if column.dtype.kind == "f" or not (np.abs(numbers) >= LONG_NUMBER).any():
            return [Piece(numbers)]
    if column.dtype.kind == "M":
        column = column.astype("str")
    cells = column.astype(object).where(column.notna(), "").tolist()
    starts = range(0, len(cells), _PIECE_ROWS)
    return [Piece.of([_cell(cell) for cell in cells[start : start + _PIECE_ROWS]]) for start in starts]


def _cell(value: Any) -> Cell:
    if isinstance(value, Integral) and abs(int(value)) >= LONG_NUMBER:
        return str(value)
    return float(value) if isinstance(value, Real) and not isinstance(value, bool) else str(value)
