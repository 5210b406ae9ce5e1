"""A slider with its number box."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QSlider, QWidget

from somlens.base.options import Option
from somlens.gui.controls import NumberBox, explained, label
from somlens.gui.theme import colour

_LONGEST_PAUSE_MS = 300


class _MarkedSlider(QSlider):
    marked_until: float | None = None  # the position under which values are unwise

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.marked_until is not None:
            share = min(max((self.marked_until - self.minimum()) / (self.maximum() - self.minimum()), 0), 1)
            with QPainter(self) as painter:
                painter.fillRect(
                    QRectF(2, self.height() - 3, 5 + share * (self.width() - 14), 3), colour("alert")
                )


class Slider(QWidget):
    """A mouse reports moves faster than pictures can follow. So a drag pauses until told to `catch_up`."""

    edited = Signal(object)

    def __init__(self, symbol: str, option: Option, *, step: int = 1) -> None:
        """An arrow key moves it by `step` positions."""
        super().__init__()
        self._value_at: Callable[[float], float] = float
        self._position_of: Callable[[float], float] = float
        self.slider: _MarkedSlider = explained(_MarkedSlider(Qt.Orientation.Horizontal), option)
        self.slider.setSingleStep(step)
        self.slider.setPageStep(5 * step)
        self.slider.setMinimumSize(80, 24)
        self.slider.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._pause = QTimer(self, singleShot=True, interval=_LONGEST_PAUSE_MS)
        self._unsent = False
        self._pause.timeout.connect(self.catch_up)
        self.slider.valueChanged.connect(self._moved)
        self.slider.sliderReleased.connect(self.catch_up)
        self.box: NumberBox = explained(NumberBox(option, self._stepped), option)
        self.box.edited.connect(self.edited)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 6, 0)
        layout.addWidget(label(symbol, role="heading"))
        layout.addWidget(self.slider, 1)
        layout.addWidget(self.box)
        self.setSizePolicy(self.slider.sizePolicy())

    def set_scale(
        self, low: int, high: int, value_at: Callable[[float], float], position_of: Callable[[float], float]
    ) -> None:
        self._value_at, self._position_of = value_at, position_of
        self.slider.blockSignals(True)
        self.slider.setRange(low, high)
        self.slider.blockSignals(False)

    def show_value(self, value: float, unwise_under: float | None = None) -> None:
        if not self._unsent:
            self.box.show_value(value)
        if not self.slider.isSliderDown():
            self.slider.blockSignals(True)
            self.slider.setValue(self._within(self._position_of(value)))
            self.slider.blockSignals(False)
        marked = None if unwise_under is None else self._position_of(unwise_under)
        if marked != self.slider.marked_until:
            self.slider.marked_until = marked
            self.slider.update()

    def _moved(self) -> None:
        self._unsent = True
        if self.slider.isSliderDown() and self._pause.isActive():
            self.box.show_value(self._value_at(self.slider.value()))
        else:
            self.catch_up()

    def catch_up(self) -> None:
        self._pause.stop()
        if self._unsent:
            self._unsent = False
            self._pause.start()
            self.edited.emit(self._value_at(self.slider.value()))

    def _within(self, position: float) -> int:
        return round(min(max(position, self.slider.minimum()), self.slider.maximum()))

    def _stepped(self, value: float, steps: int) -> float:
        return self._value_at(self._within(self._position_of(value) + steps * self.slider.singleStep()))
