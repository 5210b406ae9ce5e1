"""New rows on the open map."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QDialog, QGridLayout, QWidget

from somlens.gui.card import Card
from somlens.gui.column_view import plain_table_view
from somlens.gui.controls import button, label, row
from somlens.gui.dialogs import ask_path
from somlens.gui.exports import TABLE_KINDS, Exports
from somlens.gui.painter import base_em
from somlens.gui.pointer import Pointer
from somlens.gui.row_model import Field, RowModel
from somlens.gui.session import Session
from somlens.panels import labels
from somlens.panels.charts import sentence
from somlens.panels.look import Look
from somlens.panels.panel import Panel
from somlens.study.analysis import Analysis
from somlens.study.study import Study
from somlens.tables.read import SUFFIXES

if TYPE_CHECKING:
    from somlens.study.placing import Placement

_RESULTS = 5  # the last columns of a placement


class PlacementDialog(QDialog):
    """Kept for the next time, because it holds a card."""

    def __init__(self, parent: QWidget, session: Session, exports: Exports) -> None:
        super().__init__(parent)
        self.setWindowTitle("New rows on this map")
        self._session, self._exports = session, exports
        self._placed: tuple[Path, Placement, Panel] | None = None
        self._pointer = Pointer(self)
        self.card, self.notes = Card(self, self._pointer), label(wrap=True)
        self.view = plain_table_view()
        self.model = RowModel(self.view)
        self.view.selectionModel().currentRowChanged.connect(lambda index: self._mark(index.row()))
        self.card.setFixedWidth(360)
        layout = QGridLayout(self)
        layout.addWidget(self.notes, 0, 0, 1, 2)
        layout.addWidget(self.card, 1, 0)
        layout.addWidget(self.view, 1, 1)
        hint = label("Poor fits come first. Click a row to mark its unit.", role="muted")
        layout.addWidget(row(hint, 1, button("Close", self.reject), button("&Save…", self._save)), 2, 0, 1, 2)
        layout.setRowStretch(1, 1)
        self.resize(1060, 560)

    def choose_file(self) -> None:
        def start(path: Path) -> None:
            if study := self._session.mapped:
                self._session.jobs.submit("place", partial(_place, study, path), self._show, interrupt=True)

        ask_path(self.parentWidget() or self, "Place new rows", {"Tables": SUFFIXES}, start)

    def _show(self, result: "tuple[Path, Placement, Panel]") -> None:
        self._placed = path, placement, _ = result
        frame = placement.frame
        self.notes.setText(" ".join([f"{path.name}:", *placement.notes]))
        added = len(frame.columns) - _RESULTS
        cells = [frame.iloc[:, at].to_numpy(na_value=np.nan) for at in range(len(frame.columns))]
        fields = [Field(str(name), column) for name, column in zip(frame.columns, cells, strict=True)]
        forms = [".0f", ".0f", ".4g", "yes/no", ""]
        results = [field._replace(form=form) for field, form in zip(fields[added:], forms, strict=True)]
        doubtful = frame["poor_fit"].fillna(True).to_numpy(dtype=bool)
        self.model.show_rows(
            [Field("Row", np.arange(1, len(frame) + 1)), *results, *fields[:added]],
            np.argsort(~doubtful, kind="stable"),
        )
        self._pointer.point_at(None)
        self.open()
        self._draw()

    def _draw(self) -> None:
        if self._placed:
            self.card.display(self._placed[2], base_em() * 1.1)
            self.card.show_pointer()

    def _mark(self, at: int) -> None:
        if self._placed and (som := self._placed[1].som) and at >= 0:
            unit = int(som.row_units[self.model.rows[at]])
            self._pointer.point_at(unit if unit >= 0 else None)
            self._draw()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._draw()

    def _save(self) -> None:
        from somlens.study.writing import save_table

        if self._placed:
            source, placement, _ = self._placed

            def save(path: Path) -> None:
                self._exports.write(path, partial(save_table, placement.frame, path))

            ask_path(self, "Save the placed rows", TABLE_KINDS, save, f"{source.stem}-placed")


def _place(study: Study, path: Path) -> "tuple[Path, Placement, Panel]":
    from somlens.study.placing import place, read_for_placing

    placement = place(study, read_for_placing(study, path))
    panel = sentence("No row could be placed.")
    if placement.som:
        column = next(iter(placement.som.table.named("name")), None)
        panel = labels.labels(
            Analysis(placement.som), column, Look(study.style.palette, clusters=study.clusters.get())
        )
    return path, placement, replace(panel, title="New rows, and the clusters' borders")
