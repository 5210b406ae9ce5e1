"""The table's columns and the map's settings, beside every tab."""

from collections.abc import Callable

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QHeaderView, QMenu, QPlainTextEdit, QToolButton, QVBoxLayout, QWidget

from somlens.gui.column_view import ColumnModel, plain_table_view
from somlens.gui.controls import Form, button, label, row
from somlens.gui.session import Session
from somlens.maps.settings import MapSettings
from somlens.tables.table import ROLES

_MAIN_SETTINGS = ("shape", "lattice", "scaling", "method")


class Sidebar(QWidget):
    def __init__(self, session: Session, prepare: Callable[[], object]) -> None:
        super().__init__()
        self._session = session
        self._shown: object = None
        self.view = plain_table_view()
        self.view.setAccessibleName("Columns; the ticked ones are trained on")
        self.columns = ColumnModel(self.view, session, ["Column and role"])
        header = self.view.horizontalHeader()
        header.hide()
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.view.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.view.customContextMenuRequested.connect(self._show_menu)
        self.notes = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.notes.setAccessibleName("Notes on the table")
        self.notes.setMaximumHeight(self.fontMetrics().height() * 7 + 12)

        options = MapSettings.options()
        self.forms = [
            Form(options, _MAIN_SETTINGS),
            Form(options, [n for n in options if n not in _MAIN_SETTINGS]),
        ]
        for form in self.forms:
            form.edited.connect(lambda name, value: session.set(**{name: value}))
        self.forms[1].hide()
        more = QToolButton(autoRaise=True)
        more.setCheckable(True)
        more.setText("More")
        more.toggled.connect(self.forms[1].setVisible)
        self.train = button("Train", session.train, "Train a map with these columns and settings.")

        layout = QVBoxLayout(self)
        layout.setContentsMargins(8, 4, 2, 8)
        tip = "How the file is read, and each column's role, transform, scaling and weight."
        layout.addWidget(row(label("Data", role="heading"), 1, button("Prepare…", prepare, tip)))
        layout.addWidget(self.view, 1)
        for widget in (self.notes, row(label("Map", role="heading"), 1, more), *self.forms, self.train):
            layout.addWidget(widget)
        session.changed.connect(self._refresh)

    def retrain_without_selected(self) -> None:
        table = self.columns.table
        names = [name for name in self.columns.selected if table and table.columns[name].role == "variable"]
        if names:
            self._session.retrain_without(names)
        else:
            self._session.said.emit("Select some variables in the Data list first.")

    def _show_menu(self, point: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for role in ROLES:
            action = menu.addAction(f"Make {role}")
            action.triggered.connect(
                lambda _=False, to=role: self._session.set_columns(self.columns.selected, role=to)
            )
        menu.addSeparator()
        menu.addAction("Retrain without these variables", self.retrain_without_selected)
        menu.popup(self.view.viewport().mapToGlobal(point))

    def _refresh(self) -> None:
        study = self._session.study
        self.columns.show_table(study.table if study else None)
        if study is None:
            return
        som = study.plain.som if study.trained else None
        for form in self.forms:
            form.show_values(study.training, som.settings if som and not study.out_of_date else None)
        excluded = [f"{len(study.table.excluded):,} of the rows are excluded."] * bool(study.table.excluded)
        notes = "\n\n".join([*excluded, *(som.notes if som else ()), *study.table.notes])
        if notes != self._shown:
            self._shown = notes
            self.notes.setPlainText(notes)
            self.notes.setVisible(bool(notes))
