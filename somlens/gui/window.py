"""The main window: it creates the parts and puts them in their places."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from PySide6.QtCore import QByteArray, QMimeData, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QApplication, QDockWidget, QMainWindow, QStackedWidget, QWidget

from somlens.base.lazy import lazy
from somlens.gui.card import Card
from somlens.gui.dialogs import ask, preferences, show_error
from somlens.gui.documents import Documents
from somlens.gui.exports import Exports
from somlens.gui.import_view import ImportView
from somlens.gui.menus import Menus
from somlens.gui.opener import Opener
from somlens.gui.placement import PlacementDialog
from somlens.gui.pointer import Pointer
from somlens.gui.rows_panel import RowsPanel
from somlens.gui.selections import Selections
from somlens.gui.session import Session
from somlens.gui.sidebar import Sidebar
from somlens.gui.start import StartScreen
from somlens.gui.status import Status
from somlens.gui.tabs import Tabs

_Area = Qt.DockWidgetArea


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.session, self.pointer = Session(self), Pointer(self)
        self.opener = Opener(self.session)
        self.documents = Documents(self, self.session, self.opener, self._layout)
        self.exports = Exports(self, self.session, self.opener)
        self.selections = Selections(self, self.session, self.exports)
        self.start, self.tabs = StartScreen(self.documents), Tabs(self.session, self.pointer)
        self.sidebar = Sidebar(self.session, self.prepare)
        self.rows = RowsPanel(self.session, self.pointer, self.selections)
        self.side_dock = self._dock("Sidebar", self.sidebar, _Area.LeftDockWidgetArea)
        self.rows_dock = self._dock("Rows", self.rows, _Area.BottomDockWidgetArea)
        self._wanted = {self.side_dock: True, self.rows_dock: False}
        self._seen: dict[str, object] = {}
        self._may_close = self._rows_came_by_themselves = False
        self._screens = QStackedWidget()
        self._screens.addWidget(self.start)
        self._screens.addWidget(self.tabs)
        self.setCentralWidget(self._screens)
        self.status = Status(self.session)
        self.setStatusBar(self.status)
        self.menus = Menus(self)
        self.setAcceptDrops(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)

        self.tabs.menu_asked.connect(self.menus.show_for_panel)
        self.rows.chart.menu_asked.connect(self.menus.show_for_panel)
        self.opener.needs_user.connect(self.prepare)
        self.session.jobs.failed.connect(self.report)
        self.session.opened.connect(self._restore_layout)
        self.session.changed.connect(self._refresh)
        self._restore_preferences()
        self._refresh()

    def _dock(self, name: str, content: QWidget, area: _Area) -> QDockWidget:
        dock = QDockWidget(name, self)
        dock.setObjectName(name)
        dock.setTitleBarWidget(QWidget())
        dock.setWidget(content)
        self.addDockWidget(area, dock)
        return dock

    @lazy
    def import_view(self) -> ImportView:
        return ImportView(self, self.session, self.opener)

    @lazy
    def placement(self) -> PlacementDialog:
        return PlacementDialog(self, self.session, self.exports)

    @property
    def panel_in_focus(self) -> str | None:
        card = self.focusWidget()
        return card.panel.key if isinstance(card, Card) and card.panel else self.tabs.board.enlarged

    @property
    def settled(self) -> bool:
        """Whether everything in sight is up to date."""
        return self.session.jobs.idle and (
            self.session.paused or (self.tabs.board.settled and self.rows.settled)
        )

    def report(self, error: BaseException) -> None:
        modal = QApplication.activeModalWidget()
        show_error(
            modal
            if modal in (vars(self).get("import_view"), vars(self).get("placement")) and modal
            else self,
            error,
        )

    def prepare(self) -> None:
        self.import_view.open()
        self.opener.changed.emit()

    def place_rows(self) -> None:
        self.placement.choose_file()

    def find_row(self) -> None:
        self._wanted[self.rows_dock] = True
        self._refresh()
        self.rows.search.setFocus()
        self.rows.search.selectAll()

    def toggle_dock(self, dock: QDockWidget) -> None:
        self._wanted[dock] = not self._wanted[dock]
        self._rows_came_by_themselves &= dock is not self.rows_dock
        self._refresh()

    def _is_new(self, name: str, value: object) -> bool:
        old, self._seen[name] = self._seen.get(name), value
        return old != value

    def _refresh(self) -> None:
        study, mapped = self.session.study, self.session.mapped
        if self._is_new("selected", selected := bool(mapped and mapped.selection)):
            if selected and not self._wanted[self.rows_dock]:
                self._wanted[self.rows_dock] = self._rows_came_by_themselves = True
            elif (
                not selected
                and self._rows_came_by_themselves
                and not self.rows.isAncestorOf(self.focusWidget() or self)
            ):
                self._wanted[self.rows_dock] = self._rows_came_by_themselves = False
        if self._is_new("lattice", mapped and mapped.som.lattice):
            self.pointer.zoom_to(None)
            self.pointer.point_at(None)
        self._screens.setCurrentWidget(self.tabs if study else self.start)
        for dock, wanted in self._wanted.items():
            dock.setVisible(wanted and study is not None)
        name = self.documents.path.name if self.documents.path else study.table.source if study else ""
        self.setWindowTitle(f"{name}[*] – somlens" if name else "somlens[*]")
        self.setWindowModified(self.session.unsaved)

    def _layout(self) -> Mapping[str, Any]:
        docks = {dock.objectName().lower(): wanted for dock, wanted in self._wanted.items()}
        return {"tab": self.tabs.name, "enlarged": self.tabs.board.enlarged, **docks}

    def _restore_layout(self) -> None:
        layout = self.session.study.layout if self.session.study else {}
        if self._rows_came_by_themselves:
            self._wanted[self.rows_dock] = self._rows_came_by_themselves = False
        self._seen["selected"] = bool(layout and self.session.study and self.session.study.selection)
        for dock, wanted in self._wanted.items():
            self._wanted[dock] = bool(layout.get(dock.objectName().lower(), wanted))
        self._refresh()
        self.tabs.show_tab(str(layout.get("tab", "overview")))
        self.tabs.board.verticalScrollBar().setValue(0)
        self.tabs.board.enlarged = str(layout["enlarged"]) if layout.get("enlarged") else None

    def _restore_preferences(self) -> None:
        saved = preferences()
        self.resize(self.screen().availableSize() * 0.94)
        self.resizeDocks(
            [self.side_dock], [self.fontMetrics().averageCharWidth() * 34], Qt.Orientation.Horizontal
        )
        self.resizeDocks([self.rows_dock], [self.fontMetrics().height() * 12], Qt.Orientation.Vertical)
        for name, restore in (("geometry", self.restoreGeometry), ("docks", self.restoreState)):
            if isinstance(state := saved.value(name), QByteArray):
                restore(state)
        for dock, wanted in self._wanted.items():
            self._wanted[dock] = bool(saved.value(f"shown/{dock.objectName()}", wanted, bool))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() != Qt.Key.Key_Escape:
            super().keyPressEvent(event)
        elif self.status.progress.cancel.isVisible():
            self.session.cancel()
        elif self.tabs.board.enlarged:
            self.tabs.board.enlarge(None)
        else:
            self.selections.clear()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _dropped_file(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if path := _dropped_file(event.mimeData()):
            # Copy, so that a file manager never takes it for a move.
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            self.documents.open(path)

    def closeEvent(self, event: QCloseEvent) -> None:
        writing = any(job.kind.startswith(("export", "save")) for job in self.session.jobs.running)
        if self._may_close or not (self.session.unsaved or writing):
            self._shut_down()
            return
        event.ignore()
        if writing:
            answers = {"Close without it": lambda: self.documents.unless_unsaved(self.close_now)}
            ask(self, "A file is still being written.", answers)
        else:
            self.documents.unless_unsaved(self.close_now)

    def close_now(self) -> None:
        self._may_close = True
        self.close()

    def _shut_down(self) -> None:
        saved = preferences()
        saved.setValue("geometry", self.saveGeometry())
        saved.setValue("docks", self.saveState())
        for dock, wanted in self._wanted.items():
            saved.setValue(f"shown/{dock.objectName()}", wanted)
        self.session.jobs.close()
        self.documents.recovery.discard()


def _dropped_file(data: QMimeData) -> Path | None:
    return next((Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()), None)
