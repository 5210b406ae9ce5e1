"""Uses the window as a person would: through its widgets, menus and dialogs."""

from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QLineEdit, QMessageBox, QWidget

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def spin(milliseconds=5):
    """Unlike QTest.qWait, this lets the workers have the interpreter."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def wait_until(test, seconds=40):
    for _ in range(seconds * 200):
        if test():
            return
        spin()
    raise AssertionError("the window did not get there")


class Driver:
    def __init__(self, window):
        self.window, self.session, self.board = window, window.session, window.tabs.board

    @property
    def study(self):
        return self.session.study

    def settle(self):
        spin()
        wait_until(lambda: self.window.settled)
        return self

    def open(self, path):
        self.window.documents.open(path)
        return self.settle()

    def menu(self, text):
        action = self.window.menus.actions[text]
        assert action.isEnabled(), text
        action.trigger()
        return self

    def card(self, key):
        if key not in self.board.cards:
            self.board.reveal(key)
            self.settle()
        return self.board.cards[key]

    def panel(self, key):
        return self.card(key).panel

    def point(self, key, target):
        """Where a unit or a bar is."""
        card = self.card(key)
        panel = card.panel
        place = (
            panel.som.positions[target] if panel.som else panel.spots.boxes[target].reshape(2, 2).mean(axis=0)
        )
        return card.point_of(*place).toPoint()

    def click(self, key, target, modifiers=PLAIN):
        QTest.mouseClick(self.card(key).viewport(), LEFT, modifiers, self.point(key, target), delay=0)
        return self.settle()

    def drag(self, widget, points, between=lambda: None):
        QTest.mousePress(widget, LEFT, PLAIN, points[0])
        for point in points[1:]:
            QTest.mouseMove(widget, point)
            between()
        QTest.mouseRelease(widget, LEFT, PLAIN, points[-1])

    def drag_slider(self, slider, pixels, between=lambda: None):
        share = (slider.value() - slider.minimum()) / max(slider.maximum() - slider.minimum(), 1)
        start = QPoint(round(7 + share * (slider.width() - 14)), slider.height() // 2)
        self.drag(slider, [start + QPoint(step, 0) for step in (0, *pixels)], between)

    def control(self, name, within=None):
        return next(each for each in (within or self.window).findChildren(QWidget, name) if each.isVisible())

    def type(self, box, text):
        QTest.keyClick(box, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
        QTest.keyClick(box, Qt.Key.Key_Delete)
        QTest.keyClicks(box, text)
        QTest.keyClick(box, Qt.Key.Key_Return)
        return self

    def choose(self, combo, text):
        index = combo.findText(text)
        assert index >= 0, text
        combo.setCurrentIndex(index)
        combo.activated.emit(index)
        return self

    def press(self, text, within=None):
        buttons = (within or self.window).findChildren(QAbstractButton)
        button = next(each for each in buttons if each.isVisible() and each.text().replace("&", "") == text)
        QTest.mouseClick(button, LEFT, PLAIN, QPoint(8, button.height() // 2))
        return self

    def dialogs(self, kind):
        return [
            each for each in QApplication.topLevelWidgets() if isinstance(each, kind) and each.isVisible()
        ]

    def dialog(self, kind):
        wait_until(lambda: self.dialogs(kind))
        (found,) = self.dialogs(kind)
        return found

    def answer(self, text="OK"):
        """Press a button of the message on screen, and return what it said."""
        box = self.dialog(QMessageBox)
        said = box.text()
        self.press(text, box)
        return said

    def pick_file(self, path):
        dialog = self.dialog(QFileDialog)
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
        return self
