"""Every action of the window, with its shortcut."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu

from somlens.examples import EXAMPLES, example_path
from somlens.gui import help_texts
from somlens.gui.dialogs import preferences, tell
from somlens.gui.documents import recent_files
from somlens.gui.scale_dialog import ask_limits
from somlens.gui.theme import THEMES, apply_theme
from somlens.panels import pages
from somlens.panels.panel import Panel
from somlens.study.style import Style

if TYPE_CHECKING:
    from somlens.gui.window import Window

_Keys = QKeySequence.StandardKey
Test = Callable[[], object]


class Menus:
    def __init__(self, window: "Window") -> None:
        self._window, self._session = window, window.session
        self.actions: dict[str, QAction] = {}  # by their text
        self._enabled: list[tuple[QAction, Test]] = []
        self._checked: list[tuple[QAction, Test]] = []
        for title, fill in (
            ("&File", self._file),
            ("&Edit", self._edit),
            ("&View", self._view),
            ("&Map", self._map),
            ("&Help", self._help),
        ):
            menu = window.menuBar().addMenu(title)
            menu.aboutToShow.connect(self.refresh)
            fill(menu)
        window.session.changed.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        for action, test in self._enabled:
            action.setEnabled(bool(test()))
        for action, test in self._checked:
            action.setChecked(bool(test()))

    def _add(
        self,
        menu: QMenu,
        text: str,
        run: Callable[[], object],
        keys: str | _Keys | None = None,
        when: Test | None = None,
        checked: Test | None = None,
    ) -> QAction:
        action = self.actions[text.replace("&", "")] = menu.addAction(text)
        action.triggered.connect(lambda: run())
        if keys is not None:
            action.setShortcuts(
                QKeySequence.listFromString(keys) if isinstance(keys, str) else QKeySequence.keyBindings(keys)
            )
        if when:
            self._enabled.append((action, when))
        if checked:
            action.setCheckable(True)
            self._checked.append((action, checked))
        return action

    def _open(self) -> object:
        return self._session.study

    def _mapped(self) -> object:
        return self._session.mapped

    def _selected(self) -> object:
        return (study := self._session.mapped) and study.selection

    def _setting(self, name: str) -> object:
        return (study := self._session.study) and getattr(study.style, name)

    def _file(self, menu: QMenu) -> None:
        window, add = self._window, partial(self._add, menu)
        documents, exports = window.documents, window.exports
        add("&Open…", documents.choose, _Keys.Open)
        recent = menu.addMenu("Open &recent")
        recent.aboutToShow.connect(partial(self._list_recent, recent))
        examples = menu.addMenu("Open e&xample")
        for name in EXAMPLES:
            self._add(examples, f"&{name.title()}", partial(documents.open, example_path(name)))
        add("&Paste cells as a table", documents.paste, _Keys.Paste)
        menu.addSeparator()
        add("&Save study", documents.save, _Keys.Save, self._open)
        add("Save study &as…", documents.save_as, "Ctrl+Shift+S", self._open)
        menu.addSeparator()
        add(
            "Export &figure…",
            lambda: exports.figure(window.tabs.name, window.tabs.board.enlarged),
            "Ctrl+E",
            self._mapped,
        )
        add("Export result &tables…", exports.tables, "Ctrl+Shift+E", self._mapped)
        add("Export the panels' &numbers…", partial(exports.tables, panels=True), None, self._mapped)
        add("&Write a report…", exports.report, "Ctrl+Shift+R", self._mapped)
        menu.addSeparator()
        add("&Close study", documents.close, "Ctrl+W", self._open)
        add("&Quit", window.close, "Ctrl+Q")

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in recent_files():
            menu.addAction(path.name.replace("&", "&&"), partial(self._window.documents.open, path))
        if menu.isEmpty():
            menu.addAction("None yet").setEnabled(False)

    def _edit(self, menu: QMenu) -> None:
        window, session, add = self._window, self._session, partial(self._add, menu)
        selections = window.selections
        add("&Undo", session.undo, _Keys.Undo, lambda: session.can_undo)
        add("&Redo", session.redo, "Ctrl+Shift+Z; Ctrl+Y", lambda: session.can_redo)
        menu.addSeparator()
        add(
            "&Copy figure",
            lambda: window.exports.copy(window.tabs.name, window.panel_in_focus),
            _Keys.Copy,
            self._mapped,
        )
        menu.addSeparator()
        add("&Find a row", window.find_row, _Keys.Find, self._mapped)
        add("Select &all", selections.everything, _Keys.SelectAll, self._mapped)
        add("C&lear selection", selections.clear, "Ctrl+Shift+A", self._selected)
        add(
            "La&sso",
            lambda: setattr(window.pointer, "lasso", not window.pointer.lasso),
            "Ctrl+L",
            None,
            lambda: window.pointer.lasso,
        )
        add("&Name selection…", selections.name, "Ctrl+N", self._selected)
        add(
            "F&orget this selection's name",
            selections.forget,
            None,
            lambda: (s := session.mapped) and s.selection.name,
        )
        add("Ex&port selected rows…", selections.export, None, self._selected)
        add("E&xclude selected rows", selections.exclude, None, self._selected)
        add(
            "&Include all rows",
            selections.include_all,
            None,
            lambda: session.study and session.study.table.excluded,
        )

    def _view(self, menu: QMenu) -> None:
        window, session, add = self._window, self._session, partial(self._add, menu)
        for number, name in enumerate(pages.PAGES, 1):
            add(name.title(), partial(window.tabs.show_tab, name), f"Ctrl+{number}", self._open)
        menu.addSeparator()
        options = Style.options()
        for name, keys in (("hits", "Ctrl+H"), ("borders", "Ctrl+B"), ("shared_joint_scale", None)):
            now = partial(self._setting, name)
            add(options[name].label, partial(self._toggle, name), keys, self._mapped, now)
        palettes, themes = menu.addMenu("&Colours"), menu.addMenu("&Theme")
        for palette in options["palette"].choices:
            self._add(
                palettes,
                palette.capitalize(),
                partial(session.set, palette=palette),
                None,
                self._mapped,
                partial(self._uses, palette),
            )
        group = QActionGroup(themes)
        for theme in THEMES:
            group.addAction(
                self._add(
                    themes, theme.title(), partial(_set_theme, theme), None, None, partial(_has_theme, theme)
                )
            )
        menu.addSeparator()
        add("Zoom &in", partial(self._zoom, 0.75), "Ctrl++; Ctrl+=", self._mapped)
        add("Zoom &out", partial(self._zoom, 1 / 0.75), _Keys.ZoomOut, self._mapped)
        add("&Whole maps", partial(window.pointer.zoom_to, None), "Ctrl+0", self._mapped)
        menu.addSeparator()
        for dock, text, keys in ((window.side_dock, "&Sidebar", "F9"), (window.rows_dock, "&Rows", "Ctrl+R")):
            add(text, partial(window.toggle_dock, dock), keys, self._open, dock.isVisible)

    def _toggle(self, name: str) -> None:
        self._session.set(**{name: not self._setting(name)})

    def _uses(self, palette: str) -> bool:
        return self._setting("palette") == palette

    def _zoom(self, factor: float) -> None:
        panels = (card.panel for card in self._window.tabs.board.cards.values())
        if panel := next((panel for panel in panels if panel and panel.som), None):
            self._window.pointer.scale(panel.view, factor)

    def _map(self, menu: QMenu) -> None:
        window, session, add = self._window, self._session, partial(self._add, menu)
        add("&Prepare the data…", window.prepare, "Ctrl+I", self._open)
        add("&Train", session.train, "Ctrl+T; F5", self._open)
        add(
            "Retrain without the &selected variables",
            window.sidebar.retrain_without_selected,
            None,
            self._open,
        )
        add(
            "Retrain without &noise",
            session.retrain_without_noise,
            None,
            self._mapped,
        )
        add("&Cancel running work", session.cancel, "Ctrl+.")
        menu.addSeparator()
        add("Use the &enhanced map", session.adopt_enhanced, None, self._mapped)
        add(
            "&Back to the plain map",
            session.restore_plain,
            None,
            lambda: session.study and session.study.adopted,
        )
        menu.addSeparator()
        add("Place new &rows…", window.place_rows, None, self._mapped)
        add("&Import a SOM_PAK map…", window.documents.choose_map, None, self._open)
        add("E&xport as a SOM_PAK map…", window.exports.codebook, None, self._mapped)

    def _help(self, menu: QMenu) -> None:
        self._add(menu, "&Mouse and keyboard", partial(tell, self._window, help_texts.CONTROLS), "F1")
        self._add(menu, "&About somlens", lambda: tell(self._window, help_texts.about()))

    def show_for_panel(self, panel: Panel, where: QPoint) -> None:
        window, tab = self._window, self._window.tabs.name
        menu = QMenu(window)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        board = window.tabs.board
        if panel.key in board.page.slots:
            menu.addAction(
                "Show all panels" if board.enlarged else "Enlarge", partial(board.enlarge, panel.key)
            )
        menu.addAction("Copy", partial(window.exports.copy, tab, panel.key))
        menu.addAction("Export…", partial(window.exports.figure, tab, panel.key))
        if panel.bar:
            menu.addAction("Colour limits…", partial(ask_limits, window, self._session, panel))
        if panel.key == "variable-loss":
            menu.addAction("Retrain without noise", self._session.retrain_without_noise)
        if panel.key.startswith(("plane:", "joint:")):
            menu.addAction(
                "Retrain without this variable", partial(self._session.retrain_without, [panel.key[6:]])
            )
        menu.addAction("How to read it", partial(tell, window, f"{panel.title}\n\n{panel.help}"))
        menu.popup(where)


def _set_theme(name: str) -> None:
    preferences().setValue("theme", name)
    apply_theme(name)


def _has_theme(name: str) -> bool:
    return bool(preferences().value("theme", THEMES[0]) == name)
