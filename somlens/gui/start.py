"""What the window shows when nothing is open."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QIcon, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QCommandLinkButton, QGridLayout, QHBoxLayout, QLabel, QVBoxLayout, QWidget

from somlens.examples import EXAMPLES, example_path
from somlens.gui.controls import button, label, row
from somlens.gui.documents import Documents, recent_files
from somlens.gui.theme import colour

ICON = Path(__file__).with_name("icon.svg")


class _DropZone(QWidget):
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(colour("muted"), 1, Qt.PenStyle.DashLine))
            painter.setBrush(colour("paper"))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 8, 8)


class StartScreen(QWidget):
    def __init__(self, documents: Documents) -> None:
        super().__init__()
        self._documents = documents
        logo, title = QLabel(), label("somlens", role="heading")
        logo.setPixmap(QIcon(str(ICON)).pixmap(52, 52))
        font = title.font()
        font.setPointSizeF(font.pointSizeF() * 2.4)
        title.setFont(font)

        zone = _DropZone()
        inside = QVBoxLayout(zone)
        inside.setContentsMargins(20, 34, 20, 34)
        inside.addWidget(row(1, label("Drop a table here", role="heading"), 1))
        inside.addWidget(
            row(1, label("CSV, TSV, text, xlsx, ods or SOM_PAK, or a saved study", role="muted"), 1)
        )
        inside.addWidget(row(1, button("Open…", documents.choose), button("Paste cells", documents.paste), 1))

        examples = QGridLayout()
        self.examples = {}
        for index, (name, about) in enumerate(EXAMPLES.items()):
            link = self.examples[name] = QCommandLinkButton(name.title(), about)
            link.setIcon(QIcon(str(ICON)))
            link.clicked.connect(lambda _=False, example=name: documents.open(example_path(example)))
            examples.addWidget(link, *divmod(index, 2))
        self._recent_heading, self._recent = label("Recent", role="heading"), QGridLayout()

        column = QVBoxLayout()
        column.setSpacing(10)
        column.addStretch(2)
        column.addWidget(row(logo, title, 1))
        column.addWidget(
            label("See which variables, units and rows make a self-organizing map.", role="muted")
        )
        column.addWidget(zone)
        column.addWidget(label("Examples", role="heading"))
        column.addLayout(examples)
        column.addWidget(self._recent_heading)
        column.addLayout(self._recent)
        column.addStretch(3)
        middle = QWidget(maximumWidth=760)
        middle.setLayout(column)
        QHBoxLayout(self).addWidget(middle)
        documents.recent_changed.connect(self._list_recent)
        self._list_recent()

    def _list_recent(self) -> None:
        while item := self._recent.takeAt(0):
            if widget := item.widget():
                widget.deleteLater()
        paths = recent_files()
        self._recent_heading.setVisible(bool(paths))
        for index, path in enumerate(paths):
            name = self.fontMetrics().elidedText(path.name, Qt.TextElideMode.ElideMiddle, 160)
            link = button(name.replace("&", "&&"), partial(self._documents.open, path), str(path))
            self._recent.addWidget(link, *divmod(index, 4))
        for place in range(4):
            self._recent.setColumnStretch(place, 1)
