"""What the mouse and the keyboard do on a card."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QFocusEvent, QKeyEvent, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QToolTip, QWidget

from somlens.base.arrays import Ints
from somlens.gui.card import Card
from somlens.gui.pointer import Pointer, as_html, describe_unit
from somlens.gui.session import Session
from somlens.panels.marks import rectangles
from somlens.panels.panel import Change
from somlens.study.selection import Selection
from somlens.study.study import Study

_Key, _Modifier, _Button = Qt.Key, Qt.KeyboardModifier, Qt.MouseButton
_TIP_MS = 120_000
_ARROWS = {_Key.Key_Left: (-1, 0), _Key.Key_Right: (1, 0), _Key.Key_Up: (0, -1), _Key.Key_Down: (0, 1)}


class LiveCard(Card):
    enlarge_asked = Signal(str)
    menu_asked = Signal(object, QPoint)
    focused = Signal(str)

    def __init__(self, parent: QWidget, pointer: Pointer, session: Session) -> None:
        super().__init__(parent, pointer)
        self._session = session
        self._trail: list[QPointF] = []  # of the left button, since it was pressed
        self._pan_from: QPointF | None = None
        self._target: int | None = None  # the unit or spot that is pointed at
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    @property
    def _answers(self) -> bool:
        return bool(self.panel and not self.panel.forming and self._session.mapped)

    def _target_at(self, point: QPointF) -> int | None:
        if not (self.panel and self.box.geometry().contains(point)):
            return None
        x, y = self.value_at(point)
        if self.panel.som:
            return self.panel.som.lattice.unit_at(x, y)
        if not self.panel.spots:
            return None
        left, top, right, bottom = self.panel.spots.boxes.T
        hits = np.flatnonzero((left <= x) & (x <= right) & (top <= y) & (y <= bottom))
        return int(hits[0]) if len(hits) else None

    def _point_at(self, target: int | None, where: QPointF) -> None:
        panel, study = self.panel, self._session.mapped
        if not (panel and study):
            return
        self._target = target
        if panel.som:
            self.pointer.point_at(target)
        else:
            self.show_spot(target)
        if target is None:
            text = as_html(f"{panel.title}\n{panel.help}") if where.y() < self.box.geometry().top() else ""
        elif panel.som:
            text = describe_unit(panel, target, study)
        else:
            text = as_html(panel.spots.describe(target)) if panel.spots else ""
        QToolTip.showText(self.mapToGlobal(where.toPoint() + QPoint(14, 6)), text, self, QRect(), _TIP_MS)

    def viewportEvent(self, event: QEvent) -> bool:
        """When the pointer rests, a graphics view would replace our tooltip with its items' empty one."""
        return event.type() == QEvent.Type.ToolTip or bool(super().viewportEvent(event))

    def _choose(self, target: int | None, modifiers: Qt.KeyboardModifier) -> None:
        panel = self.panel
        assert panel
        if panel.click:
            self._session.change(panel.click)
        elif panel.som and target is not None:
            regions = panel.regions
            self._select(
                np.array([target]) if regions is None else np.flatnonzero(regions == regions[target]),
                modifiers,
            )
        elif panel.spots and panel.spots.choose and target is not None:
            self._session.change(_combining(panel.spots.choose(target), modifiers))

    def _select(self, units: Ints, modifiers: Qt.KeyboardModifier) -> None:
        assert self.panel
        assert self.panel.som
        shown, study = self.panel.som, self._session.mapped
        # A preview's map holds only a sample of the rows.
        som = study.som if study and self.panel.preview else shown
        selection = Selection.of_units(som, units)
        self._session.change(_combining(lambda study: replace(study, selection=selection), modifiers))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        panning = event.button() == _Button.MiddleButton or event.modifiers() & _Modifier.AltModifier
        self._pan_from = event.position() if panning else None
        self._trail = [event.position()] if event.button() == _Button.LeftButton and not panning else []

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not (self.panel and self._answers):
            return
        point = event.position()
        if self._pan_from is not None and self.panel.som:
            (x0, y0), (x1, y1) = self.value_at(self._pan_from), self.value_at(point)
            self._pan_from = point
            self.pointer.pan(self.panel.view, x0 - x1, y0 - y1)
        elif self._trail and self.panel.som:
            self._trail.append(point)
            outline = self._outline()
            self.dragged.show(np.vstack([outline, outline[:1]])[None])
        else:
            self._point_at(self._target_at(point), point)

    def _outline(self) -> np.ndarray:
        if self.pointer.lasso:
            return np.array([self.value_at(point) for point in self._trail])
        return np.asarray(
            rectangles(np.array([*self.value_at(self._trail[0]), *self.value_at(self._trail[-1])]))[0]
        )

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.dragged.show(np.zeros((0, 2, 2)))
        if self._trail and self.panel and self._answers:
            self._trail.append(event.position())
            reach = max((point - self._trail[0]).manhattanLength() for point in self._trail)
            if self.panel.som and reach >= QApplication.startDragDistance():
                self._select(self.panel.som.lattice.units_inside(self._outline()), event.modifiers())
            else:
                self._choose(self._target_at(event.position()), event.modifiers())
        self._trail, self._pan_from = [], None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.panel and event.button() == _Button.LeftButton:
            self.enlarge_asked.emit(self.panel.key)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """The wheel alone scrolls the page."""
        if self.panel and self.panel.som and event.modifiers() & _Modifier.ControlModifier:
            self.pointer.scale(
                self.panel.view, 0.998 ** event.angleDelta().y(), self.value_at(event.position())
            )
        else:
            event.ignore()

    def leaveEvent(self, event: QEvent) -> None:
        self._target = None
        self.pointer.point_at(None)
        self.show_spot(None)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.viewport().update()
        if self.panel and event.reason() in (
            Qt.FocusReason.TabFocusReason,
            Qt.FocusReason.BacktabFocusReason,
        ):
            self.focused.emit(self.panel.key)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.viewport().update()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self._answers:
            self.menu_asked.emit(self.panel, event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        panel, key = self.panel, event.key()
        if not (panel and self._answers):
            event.ignore()
        elif key in _ARROWS:
            self._step(*_ARROWS[_Key(key)], pan=bool(event.modifiers() & _Modifier.AltModifier))
        elif key == _Key.Key_Space:
            self._choose(
                self._target if self._target is not None and self._target < self._targets() else None,
                event.modifiers(),
            )
        elif key in (_Key.Key_Return, _Key.Key_Enter):
            self.enlarge_asked.emit(panel.key)
        else:
            event.ignore()

    def _targets(self) -> int:
        assert self.panel
        return (
            self.panel.som.lattice.size
            if self.panel.som
            else len(self.panel.spots.boxes)
            if self.panel.spots
            else 0
        )

    def _step(self, across: int, down: int, *, pan: bool) -> None:
        panel = self.panel
        assert panel
        if panel.som and pan:
            self.pointer.pan(panel.view, across, down)
        elif self._targets():
            step = across + down * (panel.som.lattice.columns if panel.som else 1)
            target = 0 if self._target is None else (self._target + step) % self._targets()
            if panel.som:
                x, y = panel.som.positions[target]
            else:
                assert panel.spots
                x, y = panel.spots.boxes[target].reshape(2, 2).mean(axis=0)
            self._point_at(target, self.point_of(x, y))


def _combining(change: Change, modifiers: Qt.KeyboardModifier) -> Callable[[Study], Study]:
    """Shift adds to the selection and Ctrl toggles."""

    def combined(study: Study) -> Study:
        new = change(study)
        toggle = bool(modifiers & _Modifier.ControlModifier)
        if new.selection is study.selection or not (toggle or modifiers & _Modifier.ShiftModifier):
            return new
        return replace(new, selection=study.selection.joined(new.selection, toggle=toggle))

    return combined
