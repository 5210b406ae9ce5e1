"""A scrolling page of cards. Only those in sight exist, so its size does not matter."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

from PySide6.QtCore import QEvent, QPoint, QRect, Qt, QTimer, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QPalette, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QWidget

from somlens.gui.builder import Builder
from somlens.gui.card_input import LiveCard
from somlens.gui.painter import base_em, pixel_box
from somlens.gui.pointer import Pointer
from somlens.gui.session import Session
from somlens.gui.theme import colour
from somlens.panels.arrange import HEADING, Arrangement, arrange
from somlens.panels.charts import sentence
from somlens.panels.page import Page
from somlens.panels.panel import Panel
from somlens.study.study import Study

_MARGIN = 5
_PAINT_SECONDS = 0.012  # at a stretch; the remaining cards wait for the next turn of the event loop
_STALE_MS = 300


class Board(QAbstractScrollArea):
    menu_asked = Signal(object, QPoint)
    planned = Signal()
    drawn = Signal()  # every card in sight shows its latest panel

    def __init__(
        self, parent: QWidget, session: Session, pointer: Pointer, name: str, plan: Callable[[Study], Page]
    ) -> None:
        super().__init__(parent)
        self._session, self._pointer, self.plan = session, pointer, plan
        self.builder = Builder(self, session, name)
        self.page = Page([])
        self.cards: dict[str, LiveCard] = {}
        self.enlarged: str | None = None
        self._empty_text = ""
        # Never deleted: a worker's garbage collection must not free a widget.
        self._spare: list[LiveCard] = []
        self._layout = Arrangement({}, [], 0)
        self._laid_out: object = None
        self._em = base_em()
        self._visible: list[str] = []
        self._unpainted: list[str] = []
        self._forming = False
        self._paint_timer = QTimer(self, singleShot=True, interval=0)
        self._paint_timer.timeout.connect(self._paint_some)
        self._stale_timer = QTimer(self, singleShot=True, interval=_STALE_MS)
        self._stale_timer.timeout.connect(self._fade_stale)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.viewport().setBackgroundRole(QPalette.ColorRole.Window)
        self.verticalScrollBar().setSingleStep(30)
        session.changed.connect(self.replan)
        self.builder.wants_met.connect(self.replan)
        self.builder.built.connect(self._repaint)
        pointer.zoomed.connect(self._repaint)
        pointer.moved.connect(self._show_pointer)

    @property
    def settled(self) -> bool:
        return self.builder.settled and not self._unpainted

    def replan(self) -> None:
        self._forming = self._forming and self._session.jobs.has("train")
        if not self._forming:
            study = self._session.mapped
            self._show(self.plan(study) if study and self.isVisible() else Page([]))

    def show_forming(self, page: Page, panels: Sequence[Panel]) -> None:
        self._forming = True
        self.builder.take(page, [replace(panel, forming=True, caption="training…") for panel in panels])
        self._show(page)

    def show_if_empty(self, text: str) -> None:
        if text != self._empty_text:
            self._empty_text = text
            self.viewport().update()

    def enlarge(self, key: str | None) -> None:
        """Show one panel alone; the same key again, or None, shows them all."""
        self.enlarged = None if key == self.enlarged else key
        self._show(self.page)
        if key:
            self.reveal(key)

    def reveal(self, key: str) -> None:
        """Scroll to a panel, and a little further, so that the Tab key finds the next."""
        if key not in self._layout.boxes:
            return
        bar, box = self.verticalScrollBar(), self._rect(key)
        bar.setValue(bar.value() + min(box.top() - 30, max(0, box.bottom() + 30 - self.viewport().height())))

    def _show(self, page: Page) -> None:
        self.page = page
        self._refresh()
        self.planned.emit()

    def _arrange(self) -> None:
        width, height = (side - 2 * _MARGIN for side in (self.viewport().width(), self.viewport().height()))
        if self.page.slots and self.enlarged not in self.page.slots:
            self.enlarged = None
        lattice = next((slot.analysis.som.lattice for slot in self.page.slots.values()), None)
        inputs = (
            list(self.page.slots),
            [each.heading for each in self.page.sections],
            lattice,
            self.enlarged,
            width,
            height,
        )
        if inputs == self._laid_out:
            return
        self._laid_out = inputs
        self._em = em = base_em() * (1.2 if self.enlarged or (width > 1500 and height > 700) else 1)
        if self.enlarged in self.page.slots or len(self.page.slots) == 1:
            key = self.enlarged or next(iter(self.page.slots))
            self._layout = Arrangement({key: (0, 0, width / em, height / em)}, [], height / em)
        else:
            self._layout = arrange(self.page, max(width / em, 15), max(height / em, 1))
        self.verticalScrollBar().setPageStep(height)
        self.verticalScrollBar().setRange(0, max(0, round(self._layout.height * em) - height))
        self.viewport().update()

    def _rect(self, key: str) -> QRect:
        box = pixel_box(self._layout.boxes[key], self._em).toRect()
        return box.translated(_MARGIN, _MARGIN - self.verticalScrollBar().value())

    def _refresh(self) -> None:
        self._arrange()
        top = (self.verticalScrollBar().value() - _MARGIN) / self._em
        bottom = top + self.viewport().height() / self._em
        # A sliver at the edge is not worth computing.
        self._visible = [
            key for key, box in self._layout.boxes.items() if box[3] > top + 0.5 and box[1] < bottom - 0.5
        ]
        for key in self.cards.keys() - set(self._visible):
            card = self.cards.pop(key)
            card.clearFocus()  # or it would pass to the next card, which would scroll into sight
            card.hide()
            card.clear()
            self._spare.append(card)
        for key, card in self.cards.items():
            card.setGeometry(self._rect(key))
        self.builder.show(self.page, [self.page.slots[key] for key in self._visible])
        self._repaint()

    def _repaint(self) -> None:
        self._unpainted += [key for key in self._visible if key not in self._unpainted]
        self._paint_timer.start()
        if not self._stale_timer.isActive():
            self._stale_timer.start()

    def _paint_some(self) -> None:
        deadline = time.monotonic() + _PAINT_SECONDS
        while self._unpainted and time.monotonic() < deadline:
            if (key := self._unpainted.pop(0)) in self._visible:
                self._paint(key)
        if self._unpainted:
            self._paint_timer.start()
        else:
            self.drawn.emit()

    def _paint(self, key: str) -> None:
        card = self.cards.get(key) or self._new_card(key)
        panel = self.builder.panel(key) or self._placeholder(key)
        if panel is not card.panel:
            card.set_stale(False)
            self._stale_timer.start()
        card.display(panel, self._em)
        if study := self._session.mapped:
            card.show_selection(study.selection)
        card.show_pointer()

    def _new_card(self, key: str) -> LiveCard:
        if self._spare:
            card = self._spare.pop()
        else:
            card = LiveCard(self.viewport(), self._pointer, self._session)
            card.enlarge_asked.connect(self.enlarge)
            card.menu_asked.connect(self.menu_asked)
            card.focused.connect(self.reveal)
        self.cards[key] = card
        card.setGeometry(self._rect(key))
        card.show()
        ordered: list[QWidget] = [self, *(self.cards[each] for each in self._visible if each in self.cards)]
        for before, after in pairwise(ordered):
            QWidget.setTabOrder(before, after)
        return card

    def _placeholder(self, key: str) -> Panel:
        title, text = self.page.slots[key].title, "Cancelled" if self._session.paused else "Computing…"
        card = self.cards[key]
        if card.panel and (card.panel.title, card.panel.help) == (title, text):
            return card.panel
        return replace(sentence(text), key=key, title=title)

    def _fade_stale(self) -> None:
        for key, card in self.cards.items():
            card.set_stale(
                bool(self.builder.panel(key)) and not self.builder.is_current(self.page.slots[key])
            )

    def _show_pointer(self) -> None:
        for card in self.cards.values():
            card.show_pointer()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self._refresh()
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._refresh()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Show, QEvent.Type.Hide) and not event.spontaneous():
            self.replan()
        elif event.type() in (QEvent.Type.PaletteChange, QEvent.Type.DevicePixelRatioChange) and hasattr(
            self, "_stale_timer"
        ):
            self._repaint()
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.setPen(colour("muted"))
            if not self.page.slots:
                painter.drawText(self.viewport().rect(), Qt.AlignmentFlag.AlignCenter, self._empty_text)
            for top, heading in self._layout.headings:
                y = _MARGIN + round(top * self._em) - self.verticalScrollBar().value()
                line = QRect(_MARGIN + 4, y, self.viewport().width(), round(HEADING * self._em))
                painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, heading)
