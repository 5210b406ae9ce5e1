"""Any rows of some columns, read only as they come into sight."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtWidgets import QTableView

from somlens.base.arrays import Ints
from somlens.gui.column_view import ROOT, Index
from somlens.gui.theme import colour
from somlens.tables.table import Table, cell_text

_Role = Qt.ItemDataRole
_FITTED_COLUMNS, _LONGEST_FIT = 30, 50


class Field(NamedTuple):
    heading: str
    cells: np.ndarray  # one for each row of the table
    form: str = ""  # a format for numbers, or "yes/no"


def table_fields(table: Table, names: Sequence[str]) -> list[Field]:
    return [
        Field(name, np.asarray(table.frame[name]), "yes/no" * table.columns[name].yes_no) for name in names
    ]


def row_numbers(table: Table) -> Field:
    return Field("Row", np.arange(1, len(table.frame) + 1))


class RowModel(QAbstractTableModel):
    def __init__(self, view: QTableView) -> None:
        super().__init__(view)
        self._view = view
        self.fields: Sequence[Field] = []
        self.rows: Ints = np.zeros(0, dtype=np.intp)
        self.excluded: Collection[int] = ()
        view.setModel(self)

    def show_rows(self, fields: Sequence[Field], rows: Ints) -> None:
        if len(fields) == len(self.fields) and np.array_equal(rows, self.rows):
            self.fields = fields  # keeps the place that the user has scrolled to
            self._fit_columns(only_widen=True)
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, max(0, len(fields) - 1))
            self.dataChanged.emit(self.index(0, 0), self.index(len(rows) - 1, len(fields) - 1))
        else:
            self.beginResetModel()
            self.fields, self.rows = fields, rows
            self.endResetModel()
            self._fit_columns()

    def _fit_columns(self, *, only_widen: bool = False) -> None:
        """To their headings and a few cells. Qt's own way would read a thousand rows of each."""
        width = self._view.fontMetrics().horizontalAdvance
        some = [] if only_widen else [*self.rows[:12], *self.rows[:: 1 + len(self.rows) // 4]]
        for column, field in enumerate(self.fields[:_FITTED_COLUMNS]):
            cells = (self._text(column, row) for row in some)
            widest = max(width(text[:_LONGEST_FIT]) for text in (f"{field.heading}__", *cells))
            self._view.setColumnWidth(column, max(widest + 20, only_widen * self._view.columnWidth(column)))

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.fields)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if role == _Role.DisplayRole and orientation == Qt.Orientation.Horizontal:
            return self.fields[section].heading
        return None

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        if role == _Role.ForegroundRole and self.excluded and int(self.rows[index.row()]) in self.excluded:
            return colour("alert")
        return self._text(index.column(), self.rows[index.row()]) if role == _Role.DisplayRole else None

    def _text(self, column: int, row: int) -> str:
        field = self.fields[column]
        cell = field.cells[row]
        if column == 0 and int(row) in self.excluded:
            return f"{cell} ✕"
        if not field.form or pd.isna(cell):
            return cell_text(cell)
        return ("no", "yes")[int(cell)] if field.form == "yes/no" else format(cell, field.form)
