"""The tabs, each a board over its controls, and the banner that says what state they are in."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QStackedWidget, QTabBar, QVBoxLayout, QWidget

from somlens.gui import bars
from somlens.gui.board import Board
from somlens.gui.controls import Choice, Form, button, label, row
from somlens.gui.pointer import Pointer
from somlens.gui.session import Session
from somlens.panels import pages
from somlens.panels.page import Page
from somlens.panels.panel import Panel
from somlens.study.style import Style

_BARS: dict[str, Callable[[Session], bars.Bar]] = {
    "sweep": bars.SweepBar,
    "enhance": bars.EnhanceBar,
    "clusters": bars.ClusterBar,
    "quality": bars.QualityBar,
}


class Tabs(QWidget):
    """One board shows whichever page is chosen."""

    menu_asked = Signal(object, QPoint)

    def __init__(self, session: Session, pointer: Pointer) -> None:
        super().__init__()
        self._session = session
        self._names = list(pages.PAGES)
        self.strip = QTabBar(drawBase=False, expanding=False, documentMode=True)
        for name in self._names:
            self.strip.addTab(name.title())
        self.labels = Choice([], automatic=True)
        self.labels.setMinimumContentsLength(9)
        self.looks = Form(
            Style.options(), ["labels", "order", "hits"], across=True, special={"labels": self.labels}
        )
        self.looks.controls["order"].setMinimumWidth(104)
        self.looks.edited.connect(lambda name, value: session.set(**{name: value}))
        self.notice = label(role="alert", wrap=True)
        self._remedy: Callable[[], object] = tuple
        self.remedy = button("", lambda: self._remedy())
        self.banner = row(self.notice, self.remedy, margins=(10, 3, 16, 1))
        self.banner.layout().setStretch(0, 1)  # type: ignore[union-attr]
        self.banner.hide()
        self.board = Board(self, session, pointer, "board", pages.overview)
        self.board.menu_asked.connect(self.menu_asked)
        self.board.planned.connect(self._refresh)
        self.board.builder.built.connect(lambda panels: self.bar.show_panels(panels))
        self.board.drawn.connect(self._catch_up, Qt.ConnectionType.QueuedConnection)
        self._bars: dict[Callable[[Session], bars.Bar], bars.Bar] = {}
        self._stack = QStackedWidget()

        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 4, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(row(self.strip, 1, self.looks, margins=(5, 0, 4, 0)))
        layout.addWidget(self.banner)
        layout.addWidget(self.board, 1)
        layout.addWidget(self._stack)
        self.strip.currentChanged.connect(self._turn)
        session.forming.connect(self._show_forming)
        self._turn()

    @property
    def name(self) -> str:
        return self._names[self.strip.currentIndex()]

    @property
    def bar(self) -> bars.Bar:
        kind = _BARS.get(self.name, bars.LossBar)
        if kind not in self._bars:
            self._bars[kind] = kind(self._session)
            self._stack.addWidget(self._bars[kind])
        return self._bars[kind]

    def show_tab(self, name: str) -> None:
        if name in self._names:
            self.strip.setCurrentIndex(self._names.index(name))

    def _turn(self) -> None:
        self._stack.setCurrentWidget(self.bar)
        self.board.plan = pages.PAGES[self.name]
        self.board.verticalScrollBar().setValue(0)
        self.board.replan()
        self.bar.refresh()

    def _catch_up(self) -> None:
        """Painting and computing both need the interpreter, so they are quicker in turn than together."""
        if not self.board.builder.awaits_picture:
            self.bar.catch_up()

    def _show_forming(self, page: Page, panels: Sequence[Panel]) -> None:
        self.board.show_forming(page, panels)

    def _refresh(self) -> None:
        session, study = self._session, self._session.study
        training = session.jobs.has("train")
        self.board.show_if_empty(
            "Training…" if training else "No map yet. Choose the variables, and press Train."
        )
        if study:
            variables = study.som.prepared.variables if study.trained else ()
            categorical = [each.name for each in variables if each.categories]
            self.labels.set_choices(
                list(dict.fromkeys([*study.table.named("name", "class", "passive"), *categorical]))
            )
            self.looks.show_values(study.style, Style(labels=study.label_column) if study.trained else None)
        states = [
            (
                session.paused and study and study.trained and not self.board.builder.settled,
                "Cancelled. Faint panels show earlier settings.",
                "Resume",
                session.resume,
            ),
            (
                study and study.out_of_date and not training,
                "The data or the settings have changed since this map was trained.",
                "Train",
                session.train,
            ),
            (self.board.enlarged, "", "Show all panels", lambda: self.board.enlarge(None)),
            (
                study and study.adopted and self.name != "enhance",
                "These views show the enhanced map.",
                "Back to plain",
                session.restore_plain,
            ),
        ]
        active = [state for state in states if state[0]]
        text = " ".join(filter(None, [*(state[1] for state in active), self.board.page.notice]))
        self.notice.setText(text)
        calm = self.board.page.reassuring and not active
        self.notice.setForegroundRole(
            QPalette.ColorRole.WindowText if calm else QPalette.ColorRole.BrightText
        )
        self.remedy.setVisible(bool(active))
        if active:
            self.remedy.setText(active[0][2])
            self._remedy = active[0][3]
        self.banner.setVisible(bool(text or active))
