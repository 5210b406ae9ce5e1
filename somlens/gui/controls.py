"""A control for each kind of declared option. `edited` fires only when the user has changed it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QCheckBox,
    QComboBox,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QPushButton,
    QWidget,
)

from somlens.base.options import Option
from somlens.gui.pointer import as_html

W = TypeVar("W", bound=QWidget)

_WORDS = {
    "zscore": "z-score",
    "pca": "PCA",
    "random": "random",
    "kmeans": "k-means",
    "ward": "Ward",
    "log1p": "log(1 + x)",
    "sqrt": "square root",
    "sigma": "σ",
    "epsilon": "ε",
    ".": "point",
    ",": "comma",
}


def word(choice: object) -> str:
    return _WORDS.get(str(choice), str(choice))


def label(text: str = "", *, role: str = "", wrap: bool = False) -> QLabel:
    """Plain text, whatever it holds. The role is "heading", "muted" or "alert"."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    roles = widget.palette().ColorRole
    widget.setForegroundRole(
        {"muted": roles.PlaceholderText, "alert": roles.BrightText}.get(role, roles.WindowText)
    )
    if role == "heading":
        font = widget.font()
        font.setBold(True)
        widget.setFont(font)
    return widget


def button(text: str, action: Callable[[], object], tip: str = "") -> QPushButton:
    widget = QPushButton(text, autoDefault=False)
    widget.setToolTip(as_html(tip) if tip else "")
    widget.clicked.connect(lambda: action())
    return widget


def row(*parts: QWidget | int, margins: tuple[int, int, int, int] = (0, 0, 0, 0)) -> QWidget:
    """Widgets side by side; a number is a gap that stretches by that much."""
    widget = QWidget()
    layout = QHBoxLayout(widget)
    layout.setContentsMargins(*margins)
    for part in parts:
        layout.addStretch(part) if isinstance(part, int) else layout.addWidget(part)
    return widget


def _automatic(found: object) -> str:
    return "automatic" if found is None else f"auto: {word(found)}"


class NumberBox(QAbstractSpinBox):
    """Any number that can be typed, or nothing for automatic. The option's check refuses the rest."""

    edited = Signal(object)

    def __init__(self, option: Option, stepped: Callable[[float, int], float] | None = None) -> None:
        super().__init__()
        self._option, self._value = option, 0.0
        self._stepped = stepped or self._plain_step
        self._typing = False  # the line's own flag is cleared before `editingFinished`
        self.lineEdit().textEdited.connect(self._start_typing)
        self.editingFinished.connect(self._typed)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("0.00001") + 26)

    def show_value(self, value: float | None, found: float | None = None) -> None:
        shown = found if value is None else value
        self._value = self._option.low if shown is None else shown
        if not self._typing:
            self.lineEdit().setText("" if value is None else f"{value:.10g}")
            self.lineEdit().setCursorPosition(0)
        if self._option.default is None:
            self.lineEdit().setPlaceholderText(_automatic(found and f"{found:.3g}"))

    def _start_typing(self) -> None:
        self._typing = True

    def _typed(self) -> None:
        if not self._typing:
            return
        self._typing = False
        value: Any = self.text().strip() or self._option.default
        if isinstance(value, str):
            with suppress(ValueError):
                value = self._option.kind(value.replace(",", "."))
        self.edited.emit(value)

    def _plain_step(self, value: float, steps: int) -> float:
        size = 1 if self._option.kind is int or value >= 20 else 0.1
        return min(max(round(value + steps * size, 6), self._option.low), self._option.high)

    def stepBy(self, steps: int) -> None:
        self._typed()
        self.edited.emit(self._option.kind(self._stepped(self._value, steps)))

    def stepEnabled(self) -> QAbstractSpinBox.StepEnabledFlag:
        return self.StepEnabledFlag.StepUpEnabled | self.StepEnabledFlag.StepDownEnabled


class Choice(QComboBox):
    edited = Signal(object)

    def __init__(self, choices: Sequence[str], *, automatic: bool) -> None:
        super().__init__(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self._automatic = automatic
        self._choices: Sequence[str | None] = []
        self.set_choices(choices, word)
        self.activated.connect(lambda index: self.edited.emit(self._choices[index]))

    def set_choices(self, choices: Sequence[str], name: Callable[[str], str] = str) -> None:
        wanted = [*[None] * self._automatic, *choices]
        if wanted != self._choices:
            self._choices = wanted
            self.clear()
            self.addItems([_automatic(None) if each is None else name(each) for each in wanted])

    def show_value(self, value: str | None, found: str | None = None) -> None:
        if self._automatic:
            self.setItemText(0, _automatic(found))
        self.setCurrentIndex(self._choices.index(value) if value in self._choices else -1)


class Check(QCheckBox):
    edited = Signal(object)

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.clicked.connect(lambda: self.edited.emit(self.isChecked()))

    def show_value(self, value: bool, found: None = None) -> None:
        self.setChecked(value)


class Words(QLineEdit):
    """A text, or several with semicolons between them."""

    edited = Signal(object)

    def __init__(self, *, several: bool) -> None:
        super().__init__()
        self._several = several
        self.editingFinished.connect(self._typed)

    def show_value(self, value: str | tuple[str, ...] | None, found: str | None = None) -> None:
        if not self.isModified():
            self.setText("; ".join(value) if isinstance(value, tuple) else value or "")
        self.setPlaceholderText(
            "such as -999; n.d." if self._several else "automatic" if found is None else f"auto: {found}"
        )

    def _typed(self) -> None:
        if self.isModified():
            self.setModified(False)
            parts = tuple(filter(None, map(str.strip, self.text().split(";"))))
            self.edited.emit(parts if self._several else self.text().strip() or None)


class Pair(QWidget):
    """Rows × columns. Emptying either makes both automatic."""

    edited = Signal(object)

    def __init__(self, option: Option) -> None:
        super().__init__()
        self._shown = [1, 1]
        self.boxes = [
            NumberBox(Option(None, option.label, option.help, int, option.low, option.high)) for _ in "rc"
        ]
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(3)
        for index, (box, name) in enumerate(zip(self.boxes, ("Rows", "Columns"), strict=True)):
            box.setMinimumWidth(44)
            box.setAccessibleName(name)
            box.edited.connect(partial(self._edit, index))
            layout.addWidget(box, 1)
        layout.insertWidget(1, label("×"))
        self.setFocusProxy(self.boxes[0])

    def show_value(self, value: tuple[int, int] | None, found: tuple[int, int] | None = None) -> None:
        self._shown = list(value or found or (10, 10))
        for index, box in enumerate(self.boxes):
            box.show_value(value[index] if value else None, self._shown[index])
            box.lineEdit().setPlaceholderText(str(found[index]) if found else "auto")

    def _edit(self, index: int, value: Any) -> None:
        self.edited.emit(None if value is None else (*self._shown[:index], value, *self._shown[index + 1 :]))


Control = NumberBox | Choice | Check | Words | Pair


def control_for(option: Option) -> Control:
    control: Control
    if option.choices:
        control = Choice(option.choices, automatic=option.default is None)
    elif option.kind is bool:
        control = Check(option.label)
    elif option.kind in (int, float):
        control = NumberBox(option)
    else:
        control = Pair(option) if option.length == 2 else Words(several=option.kind is tuple)
    return explained(control, option)


def explained(control: W, option: Option) -> W:
    control.setToolTip(as_html(option.help))
    control.setAccessibleName(option.label)
    return control


class Form(QWidget):
    """Labelled controls for some options, down the page or along a line."""

    edited = Signal(str, object)

    def __init__(
        self,
        options: Mapping[str, Option],
        names: Iterable[str] | None = None,
        *,
        across: bool = False,
        special: Mapping[str, Control] | None = None,
    ) -> None:
        super().__init__()
        self.controls: dict[str, Control] = {}
        layout = QHBoxLayout(self) if across else QFormLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        if isinstance(layout, QFormLayout):
            layout.setVerticalSpacing(4)
            layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for name in names or options:
            option = options[name]
            control = explained(special[name], option) if special and name in special else control_for(option)
            control.setObjectName(name)
            control.edited.connect(partial(self.edited.emit, name))
            self.controls[name] = control
            parts = [control] if isinstance(control, Check) else [label(option.label), control]
            if isinstance(layout, QFormLayout):
                layout.addRow(*parts)
            else:
                for part in parts:
                    layout.addWidget(part)
                layout.addSpacing(6)

    def show_values(self, values: object, found: object = None) -> None:
        """Both have an attribute for each option; `found` holds what the automatic choices came to."""
        for name, control in self.controls.items():
            control.show_value(getattr(values, name), getattr(found, name, None))
