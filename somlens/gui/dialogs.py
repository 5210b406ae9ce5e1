"""Questions and messages. None of them blocks: the answer comes as a call."""

import logging
import traceback
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QInputDialog,
    QListWidget,
    QListWidgetItem,
    QMessageBox,
    QVBoxLayout,
    QWidget,
)

from somlens.base.errors import SomlensError

_Buttons = QDialogButtonBox.StandardButton
_log = logging.getLogger("somlens")


def preferences() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "somlens", "somlens")


def present(dialog: QDialog) -> None:
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()


def _message(parent: QWidget, icon: QMessageBox.Icon, text: str) -> QMessageBox:
    box = QMessageBox(icon, "somlens", "", QMessageBox.StandardButton.NoButton, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    return box


def tell(parent: QWidget, text: str) -> None:
    present(_message(parent, QMessageBox.Icon.Information, text))


def show_error(parent: QWidget, error: BaseException) -> None:
    """Bad input gets its own message. Anything else is logged, with details to copy."""
    expected = isinstance(error, SomlensError | MemoryError)
    text = str(error)
    if isinstance(error, MemoryError):
        text = (
            "There is not enough memory for this. Use fewer rows or a smaller map, or close other programs."
        )
    elif not expected:
        _log.error("Unexpected error", exc_info=error)
        text = f"Something went wrong: {type(error).__name__}: {text[:300]}\n\nYour work is still open."
        logs = [handler.baseFilename for handler in _log.handlers if isinstance(handler, logging.FileHandler)]
        text += f" The details are in {logs[0]}." if logs else ""
    if any(box.isVisible() and box.text() == text for box in parent.findChildren(QMessageBox)):
        return
    box = _message(parent, QMessageBox.Icon.Warning if expected else QMessageBox.Icon.Critical, text)
    box.addButton(QMessageBox.StandardButton.Ok)
    if not expected:
        details = "".join(traceback.format_exception(error))
        box.setDetailedText(details)
        copy = box.addButton("Copy details", QMessageBox.ButtonRole.ActionRole)
        copy.clicked.connect(lambda: QGuiApplication.clipboard().setText(details))
    present(box)


def ask(parent: QWidget, question: str, answers: Mapping[str, Callable[[], object]]) -> None:
    """The first answer is the default, and Cancel is always offered."""
    box = _message(parent, QMessageBox.Icon.Question, question)
    roles = [QMessageBox.ButtonRole.AcceptRole, QMessageBox.ButtonRole.DestructiveRole]
    actions: dict[Any, Callable[[], object]] = {
        box.addButton(text, role): action
        for (text, action), role in zip(answers.items(), roles, strict=False)
    }
    box.addButton(QMessageBox.StandardButton.Cancel)
    box.setDefaultButton(next(iter(actions)))
    box.finished.connect(lambda: actions.get(box.clickedButton(), tuple)())
    present(box)


def ask_path(
    parent: QWidget,
    title: str,
    kinds: Mapping[str, Sequence[str]],
    then: Callable[[Path], object],
    name: str = "",
) -> None:
    """`kinds` gives each kind of file its suffixes. With a `name` to suggest, the file is to be written."""
    filters = {
        f"{kind} ({' '.join(f'*{each}' for each in suffixes)})": suffixes for kind, suffixes in kinds.items()
    }
    dialog = QFileDialog(parent, title, str(preferences().value("folder", str(Path.cwd()))))
    dialog.setNameFilters([*filters, *([] if name else ["All files (*)"])])
    if name:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.selectFile(name + next(iter(kinds.values()))[0])
    else:
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)

    def chosen() -> None:
        path = Path(dialog.selectedFiles()[0])
        preferences().setValue("folder", str(path.parent))
        if not name or any(path.suffix.lower() in suffixes for suffixes in kinds.values()):
            then(path)
        elif (path := path.with_name(path.name + filters[dialog.selectedNameFilter()][0])).exists():
            ask(parent, f"{path.name} exists already. Replace it?", {"Replace": lambda: then(path)})
        else:
            then(path)

    dialog.accepted.connect(chosen)
    present(dialog)


def ask_text(parent: QWidget, title: str, prompt: str, text: str, then: Callable[[str], object]) -> None:
    dialog = QInputDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setLabelText(prompt)
    dialog.setTextValue(text)
    dialog.resize(380, dialog.height())
    dialog.textValueSelected.connect(lambda typed: then(typed.strip()))
    present(dialog)


def ask_with(parent: QWidget, title: str, content: QWidget, then: Callable[[], object]) -> None:
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    buttons = QDialogButtonBox(_Buttons.Ok | _Buttons.Cancel)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    layout = QVBoxLayout(dialog)
    layout.addWidget(content)
    layout.addWidget(buttons)
    dialog.accepted.connect(then)
    present(dialog)


def tickable(text: str, ticked: bool) -> QListWidgetItem:
    item = QListWidgetItem(text)
    item.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
    return item


def ticked_items(items: QListWidget) -> list[QListWidgetItem]:
    return [
        items.item(at) for at in range(items.count()) if items.item(at).checkState() == Qt.CheckState.Checked
    ]


def pick_names(
    parent: QWidget,
    title: str,
    names: Sequence[str],
    ticked: Collection[str],
    then: Callable[[list[str]], object],
) -> None:
    items = QListWidget()
    items.setUniformItemSizes(True)
    for name in names:
        items.addItem(tickable(name, name in ticked))
    ask_with(parent, title, items, lambda: then([names[items.row(item)] for item in ticked_items(items)]))
