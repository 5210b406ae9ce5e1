"""The selected rows as a table, beside a chart of how they differ from the rest."""

from functools import partial

import numpy as np
from PySide6.QtCore import QModelIndex, Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from somlens.base.arrays import Floats, Ints
from somlens.base.words import counted
from somlens.gui.board import Board
from somlens.gui.column_view import plain_table_view
from somlens.gui.controls import Choice, button, label, row
from somlens.gui.pointer import Pointer
from somlens.gui.row_model import Field, RowModel, row_numbers, table_fields
from somlens.gui.selections import Selections
from somlens.gui.session import Session
from somlens.panels import pages
from somlens.panels.losses import At
from somlens.study import measures
from somlens.study.row_order import find_rows, sorted_rows
from somlens.study.selection import Selection
from somlens.study.study import Study

_REST_MS = 120


class RowsPanel(QWidget):
    def __init__(self, session: Session, pointer: Pointer, selections: Selections) -> None:
        super().__init__()
        self._session, self._pointer = session, pointer
        self._shown: object = None
        self.search = QLineEdit(placeholderText="Find a row by name", clearButtonEnabled=True)
        self.search.setFixedWidth(200)
        self.search.setAccessibleName("Find a row by name")
        self.search.textEdited.connect(self._find)
        self.count = label()
        self.named = Choice([], automatic=False)
        self.named.setPlaceholderText("Named selections")
        self.named.setMinimumContentsLength(14)
        self.named.edited.connect(selections.recall)
        self.buttons = [
            button("Name…", selections.name, "Keep this selection in the study, under a name."),
            button("Export…", selections.export, "Save these rows, with their results, as CSV or xlsx."),
            button("Exclude", selections.exclude, "Leave these rows out of the next training."),
            button("Clear", selections.clear),
        ]
        self.view = plain_table_view()
        self.view.setAccessibleName("Rows")
        self.model = RowModel(self.view)
        header = self.view.horizontalHeader()
        header.setSectionsClickable(True)
        header.setSortIndicatorShown(True)
        header.setSortIndicator(0, Qt.SortOrder.AscendingOrder)
        header.sortIndicatorChanged.connect(self._refresh)
        self.view.selectionModel().currentRowChanged.connect(self._point_at)
        self.chart = Board(self, session, pointer, "selection", pages.selection_page)
        self.chart.setFixedWidth(300)
        self.chart.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

        left = QVBoxLayout()
        left.addWidget(row(self.search, self.count, 1, self.named, *self.buttons))
        left.addWidget(self.view)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(8, 2, 2, 0)
        layout.addLayout(left, 1)
        layout.addWidget(self.chart)
        self._rest = QTimer(self, singleShot=True, interval=_REST_MS)
        self._rest.timeout.connect(self._refresh)
        session.changed.connect(self._rest.start)
        session.opened.connect(self._forget)

    @property
    def settled(self) -> bool:
        return not self._rest.isActive() and self.chart.settled

    def _forget(self) -> None:
        self._session.jobs.cancel("rows", "search")
        self._shown = None
        self.search.clear()
        self.model.show_rows([], np.zeros(0, dtype=np.intp))

    def _find(self, text: str) -> None:
        study, jobs = self._session.mapped, self._session.jobs
        if study and text.strip():
            work = partial(find_rows, study.som.table, text)
            jobs.submit("search", work, lambda rows: self._session.select(Selection(rows)), interrupt=True)
        else:
            jobs.cancel("search")
            self._session.select(Selection())

    def _point_at(self, index: QModelIndex) -> None:
        study = self._session.mapped
        if study and index.isValid() and (at := self.model.rows[index.row()]) < len(study.som.row_units):
            unit = int(study.som.row_units[at])
            self._pointer.point_at(unit if unit >= 0 else None)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        study, jobs = self._session.mapped, self._session.jobs
        if study is None:
            self._forget()
            return
        if self._session.paused or not self.isVisible():
            self._shown = None
            return
        selection, header = study.selection, self.view.horizontalHeader()
        whole = not selection and not self.search.text().strip()
        total = counted(len(study.som.table.frame), "row")
        self.count.setText(f"All {total}" if whole else f"{len(selection.rows):,} of {total}")
        for widget in self.buttons:
            widget.setEnabled(bool(selection))
        self.named.set_choices([each.name for each in study.selections])
        self.named.show_value(selection.name)
        self.named.setVisible(bool(study.selections))
        self.model.excluded = study.table.excluded
        self.view.viewport().update()
        order = header.sortIndicatorSection(), header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        stable = measures.stability(study.current, study.clustering).peek() is not None
        inputs = study.current, At.of(study), study.clustering, selection, whole, order, stable
        if inputs == self._shown:
            return
        self._shown = inputs

        def listing(*, complete: bool) -> tuple[list[Field], Ints]:
            fields = _fields(study, complete=complete)
            rows = np.arange(len(fields[0].cells)) if whole else selection.rows
            if order != (0, False) and order[0] < len(fields):
                rows = sorted_rows(rows, fields[order[0]].cells, descending=order[1])
            return fields, rows

        def work() -> tuple[list[Field], Ints]:
            if study.current.needs_preview or study.clusters.peek() is None:
                # The rows need not wait for their slow results.
                jobs.post(partial(self.model.show_rows, *listing(complete=False)))
            return listing(complete=True)

        jobs.submit("rows", work, lambda done: self.model.show_rows(*done), interrupt=True)


def _fields(study: Study, *, complete: bool) -> list[Field]:
    """Unless `complete`, results that do not exist yet are left blank."""
    som, at = study.som, At.of(study)
    table = som.table

    def result(heading: str, values: Floats | Ints | None, form: str) -> Field:
        cells = np.full(len(table.frame), np.nan)
        cells[som.rows] = np.nan if values is None else values
        return Field(heading, cells, form)

    clusters = study.clusters.get() if complete else study.clusters.peek()
    stability = measures.stability(study.current, study.clustering).peek()
    losses = study.losses.read("rows", at.reading) if complete or study.losses.has_rows else None
    first = table.named("name", "class")[:3]
    return [
        row_numbers(table),
        *table_fields(table, first),
        result("Unit", som.best_units, ".0f"),
        result("Cluster", clusters.rows if clusters else None, ".0f"),
        result(f"Loss, {at.caption}", losses, ".4g"),
        result("Error", som.matches.errors, ".4g"),
        *([result("Stability", stability.rows, ".0%")] if stability else []),
        *table_fields(table, [name for name in table.columns if name not in first]),
    ]
