"""How the file is read, and what is done with each column and row."""

from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtGui import QFontDatabase, QShowEvent
from PySide6.QtWidgets import (
    QDialog,
    QGridLayout,
    QHeaderView,
    QPlainTextEdit,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from somlens.base.words import counted
from somlens.gui.column_view import ColumnModel, plain_table_view, selected_rows
from somlens.gui.controls import Choice, Form, button, label, row
from somlens.gui.opener import Opener
from somlens.gui.row_model import RowModel, row_numbers, table_fields
from somlens.gui.session import Session
from somlens.gui.status import Progress
from somlens.tables.read_settings import ReadSettings
from somlens.tables.table import Column, Table

_FIELDS = {
    "Column": 24,
    "Histogram": 16,
    "Values": 22,
    "Missing": 9,
    "Role": 10,
    "Transform": 12,
    "Scaling": 9,
    "Weight": 8,
}
_SEPARATORS = {
    ",": "comma",
    ";": "semicolon",
    "tab": "tab",
    "space": "space",
    "aligned": "aligned columns",
    "|": "|",
}
_ENCODINGS = (
    "utf-8",
    "utf-16",
    "cp1252",
    "cp1250",
    "cp1251",
    "cp1253",
    "cp1254",
    "mac_roman",
    "cp932",
    "gb18030",
    "big5",
    "cp949",
)


class ImportView(QDialog):
    """Every change takes effect at once, as a step that can be undone."""

    def __init__(self, parent: QWidget, session: Session, opener: Opener) -> None:
        super().__init__(parent)
        self.setWindowTitle("Prepare the data")
        self._session, self._opener = session, opener
        self._listed: object = None
        self._choices = {name: Choice([], automatic=True) for name in ("encoding", "separator", "sheet")}
        self._choices["encoding"].set_choices(_ENCODINGS)
        self._choices["separator"].set_choices(list(_SEPARATORS), _SEPARATORS.__getitem__)
        self.reading = Form(ReadSettings.options(), special=self._choices)
        self.reading.edited.connect(lambda name, value: opener.reread(**{name: value}))
        self.reading.setFixedWidth(self.fontMetrics().averageCharWidth() * 40)
        self.heading, self.problem = label(role="heading"), label(role="alert", wrap=True)
        self.notes = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.notes.setAccessibleName("Notes")
        self.notes.setPlaceholderText("Nothing had to be guessed, skipped or replaced.")
        self.lines = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.lines.setAccessibleName("The file's first lines")
        self.lines.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.lines.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.tabs = QTabWidget()
        self.tabs.addTab(self._columns_tab(), "&Columns")
        self.tabs.addTab(self._rows_tab(), "&Rows")
        self.tabs.addTab(self.lines, "&File as text")
        self.undo, self.train = button("Undo", session.undo), button("&Train", self._train)
        self.undo.setShortcut("Ctrl+Z")

        layout = QGridLayout(self)
        for widget, *place in (
            (self.heading, 0, 0, 1, 2),
            (self.problem, 1, 0, 1, 2),
            (self.reading, 2, 0, 1, 1),
            (self.notes, 3, 0, 1, 1),
            (self.tabs, 2, 1, 2, 1),
            (row(self.undo, 1, Progress(session), button("Close", self.reject), self.train), 4, 0, 1, 2),
        ):
            layout.addWidget(widget, *place)
        self.notes.setFixedWidth(self.reading.width())
        layout.setRowStretch(3, 1)
        self.resize(1130, 600)
        session.changed.connect(self._refresh)
        opener.changed.connect(self._refresh)
        self.finished.connect(opener.give_up)

    def _columns_tab(self) -> QWidget:
        self.column_view = plain_table_view()
        self.column_view.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 12)
        self.columns = ColumnModel(self.column_view, self._session, list(_FIELDS))
        header = self.column_view.horizontalHeader()
        for index, letters in enumerate(_FIELDS.values()):
            header.resizeSection(index, letters * self.fontMetrics().averageCharWidth())
        header.setSectionResizeMode(2, QHeaderView.ResizeMode.Stretch)
        self.editor = Form(Column.options(), across=True)
        self.editor.edited.connect(
            lambda name, value: self._session.set_columns(self.columns.selected, **{name: value})
        )
        self.column_view.selectionModel().selectionChanged.connect(self._show_selected)
        self.selected = label(role="muted")
        return _above(self.column_view, row(self.editor, 1), self.selected)

    def _rows_tab(self) -> QWidget:
        self.row_view = plain_table_view()
        self.rows = RowModel(self.row_view)
        self.excluded = label(role="muted")
        self.exclude = button("Exclude selected rows", lambda: self._exclude(True))
        self.include = button("Include selected rows", lambda: self._exclude(False))
        return _above(self.row_view, row(self.exclude, self.include, self.excluded, 1))

    def _exclude(self, exclude: bool) -> None:
        rows = frozenset(selected_rows(self.row_view).tolist())

        def changed(table: Table) -> Table:
            return table.excluding(rows) if exclude else replace(table, excluded=table.excluded - rows)

        if rows:
            self._session.change(lambda study: replace(study, table=changed(study.table)))

    def _train(self) -> None:
        self.accept()
        self._opener.train_when_read()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            self._show_table(None)
            return
        failed, study = self._opener.failed, self._session.study
        attempt, table = failed or self._opener.last, None if failed or not study else study.table
        self.problem.setText(failed.problem if failed else "")
        self.problem.setVisible(bool(failed))
        self.reading.setEnabled(attempt is not None)
        self._choices["sheet"].set_choices(attempt.sheets if attempt else table.sheets if table else ())
        for name in ("sheet", "encoding", "separator"):
            self._choices[name].setEnabled(bool(attempt and attempt.sheets) == (name == "sheet"))
        lines = attempt.lines if attempt else []
        self.lines.setPlainText("\n".join(f"{number:>3}  {line}" for number, line in enumerate(lines, 1)))
        for index, enabled in enumerate([bool(table), bool(table), bool(attempt)]):
            self.tabs.setTabEnabled(index, enabled)
        self.train.setEnabled(table is not None)
        self.undo.setEnabled(table is not None and self._session.can_undo)
        if failed:
            self.heading.setText(f"{failed.source.name} could not be read")
            self.reading.show_values(failed.settings)
            self.notes.setPlainText("Change a setting above to read it another way.")
        elif table:
            size = f"{counted(len(table.frame), 'row')}, {counted(len(table.columns), 'column')}"
            self.heading.setText(f"{table.source}: {size}")
            self.reading.show_values(table.reading, table.detected)
            notes = [
                *(f"Please check: {note}" for note in table.doubts),
                *(n for n in table.notes if n not in table.doubts),
            ]
            notes += [] if attempt else ["To read the file another way, open the file itself."]
            self.notes.setPlainText("\n\n".join(notes))
            self.excluded.setText(f"{counted(len(table.excluded), 'row')} excluded, marked ✕")
        self._show_table(table)

    def _show_table(self, table: Table | None) -> None:
        self.columns.show_table(table)
        self.rows.excluded = table.excluded if table else ()
        frame = table.frame if table else None
        if frame is not self._listed:
            self._listed = frame
            fields = [row_numbers(table), *table_fields(table, list(table.columns))] if table else []
            self.rows.show_rows(fields, np.arange(0 if frame is None else len(frame)))
            if table:
                self.tabs.setCurrentIndex(0)
        self.row_view.viewport().update()
        self._show_selected()

    def _show_selected(self) -> None:
        names, table = self.columns.selected, self.columns.table
        self.editor.setEnabled(bool(names))
        hint = "Select columns to change them. Shift or Ctrl selects several."
        self.selected.setText(
            f"Changes apply to {counted(len(names), 'selected column')}." if names else hint
        )
        for name, control in self.editor.controls.items():
            values: set[Any] = {getattr(table.columns[each], name) for each in names} if table else set()
            mixed = "" if isinstance(control, Choice) else None
            control.show_value(values.pop() if len(values) == 1 else mixed)  # type: ignore[arg-type]


def _above(main: QWidget, *under: QWidget) -> QWidget:
    widget = QWidget()
    layout = QVBoxLayout(widget)
    layout.addWidget(main, 1)
    for each in under:
        layout.addWidget(each)
    return widget
