"""The table's columns, with what is done to each."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QTableView

from somlens.gui.controls import word
from somlens.gui.pointer import as_html
from somlens.gui.session import Session
from somlens.gui.theme import colour
from somlens.tables.summary import ColumnSummary, summarise
from somlens.tables.table import Table

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
_Role = Qt.ItemDataRole


def plain_table_view() -> QTableView:
    """Dense, by whole rows, and quick however many it has."""
    view = QTableView(showGrid=False, wordWrap=False)
    view.setAlternatingRowColors(True)
    view.setTabKeyNavigation(False)
    view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    view.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
    view.verticalHeader().hide()
    view.verticalHeader().setMinimumSectionSize(10)
    view.verticalHeader().setDefaultSectionSize(view.fontMetrics().height() + 6)
    view.horizontalHeader().setHighlightSections(False)
    view.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
    return view


def selected_rows(view: QTableView) -> np.ndarray:
    """From the selection's ranges, since asking for a million indexes would take seconds."""
    ranges = [np.arange(each.top(), each.bottom() + 1) for each in view.selectionModel().selection()]  # type: ignore[attr-defined]
    return np.concatenate([np.zeros(0, dtype=np.intp), *ranges])


class ColumnModel(QAbstractTableModel):
    """`fields` are the headings, from those that `data` knows and "Histogram"."""

    def __init__(self, view: QTableView, session: Session, fields: Sequence[str]) -> None:
        super().__init__(view)
        self._view, self._session, self._fields = view, session, fields
        self.table: Table | None = None
        self.names: list[str] = []
        self.summaries: list[ColumnSummary] = []
        view.setModel(self)
        if "Histogram" in fields:
            view.setItemDelegateForColumn(fields.index("Histogram"), _Histograms(self))

    def show_table(self, table: Table | None) -> None:
        old, self.table = self.table, table
        if old and old is table:
            return
        if old and table and old.frame is table.frame:
            self._view.viewport().update()
            if all(old.columns[name].transform == new.transform for name, new in table.columns.items()):
                return
        else:
            self.beginResetModel()
            self.names, self.summaries = list(table.columns) if table else [], []
            self.endResetModel()
        if table and "Histogram" in self._fields:
            self._session.jobs.submit("summaries", lambda: summarise(table), self._summarised, interrupt=True)
        elif "Histogram" in self._fields:
            self._session.jobs.cancel("summaries")

    def _summarised(self, summaries: list[ColumnSummary]) -> None:
        self.summaries = summaries
        self._view.viewport().update()

    @property
    def selected(self) -> list[str]:
        return [self.names[row] for row in selected_rows(self._view)]

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.names)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self._fields)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        return (
            self._fields[section]
            if role == _Role.DisplayRole and orientation == Qt.Orientation.Horizontal
            else None
        )

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsUserCheckable if index.column() == 0 else flags

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        if self.table is None:
            return None
        name, field = self.names[index.row()], self._fields[index.column()]
        column = self.table.columns[name]
        trained = column.role == "variable"
        if role == _Role.CheckStateRole and index.column() == 0:
            return Qt.CheckState.Checked if trained else Qt.CheckState.Unchecked
        if role == _Role.ForegroundRole and not trained:
            return colour("muted")
        if role not in (_Role.DisplayRole, _Role.ToolTipRole):
            return None
        summary = self.summaries[index.row()] if self.summaries else None
        text = {
            "Column": name,
            "Column and role": name if trained else f"{name} ({column.role})",
            "Role": column.role,
            "Transform": word(column.transform) if trained and column.transform != "none" else "",
            "Scaling": word(column.scaling) if trained and column.scaling else "",
            "Weight": f"{column.weight:g}" if trained else "",
            "Values": summary.values if summary else "",
            "Missing": f"{summary.missing:,}" if summary else "",
        }.get(field, "")
        return text if role == _Role.DisplayRole else as_html(text) if text else None

    def setData(self, index: Index, value: Any, role: int = _Role.EditRole) -> bool:
        """The tick says whether it is trained on. Without it, a column is still drawn."""
        assert self.table
        name = self.names[index.row()]
        unticked = "passive" if self.table.is_numeric(name) else "class"
        self._session.set_columns(
            [name], role=unticked if self.table.columns[name].role == "variable" else "variable"
        )
        return True


class _Histograms(QStyledItemDelegate):
    def __init__(self, model: ColumnModel) -> None:
        super().__init__(model)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        counts = self._model.summaries[index.row()].counts if self._model.summaries else []
        box = QRectF(option.rect).adjusted(3, 3, -8, -2)
        for at, count in enumerate(counts):
            width, height = box.width() / len(counts), max(box.height() * count / max(*counts, 1), count > 0)
            painter.fillRect(
                QRectF(box.left() + at * width, box.bottom() - height, width - 1, height), colour("#6fa8d8")
            )
