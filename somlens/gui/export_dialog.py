"""Composing a figure, with a live preview."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from pyqtgraph.functions import ndarray_from_qimage
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QDialog, QGridLayout, QListWidget, QSizePolicy, QWidget

from somlens.base.errors import SomlensError
from somlens.figures.settings import FigureSettings
from somlens.gui.controls import Form, button, label, row
from somlens.gui.dialogs import tickable, ticked_items
from somlens.gui.session import Session
from somlens.gui.status import Progress
from somlens.gui.theme import colour
from somlens.panels import pages
from somlens.study.study import Study

_KEY = Qt.ItemDataRole.UserRole
_PREVIEW_WIDTH = 1100  # pixels


@dataclass(frozen=True)
class FigureRequest:
    """Its methods are for jobs, where the wait for matplotlib's import holds nothing up."""

    study: Study
    tab: str
    keys: tuple[str, ...] | None  # these panels in this order, in place of the whole tab
    settings: FigureSettings

    def picture(self) -> tuple[QImage, str]:
        """With a note for the user, or nothing."""
        from somlens.figures.gallery import Gallery

        pixels, note = Gallery(self.study).pixels(self._view, self.settings)
        picture = QImage(pixels.shape[1], pixels.shape[0], QImage.Format.Format_RGBX8888)
        ndarray_from_qimage(picture)[...] = pixels  # unlike Qt's own copy, this lets the window run
        picture.setDotsPerMeterX(density := round(self.settings.dpi / 0.0254))
        picture.setDotsPerMeterY(density)
        return picture, note

    def save(self, path: Path) -> str:
        from somlens.figures.gallery import Gallery

        return Gallery(self.study).save(self._view, path, self.settings)

    @property
    def _view(self) -> str | tuple[str, ...]:
        return self.tab if self.keys is None else self.keys


class _Preview(QWidget):
    picture = QImage()
    text = ""

    def show_state(self, text: str, picture: QImage | None = None) -> None:
        self.text, self.picture = text, self.picture if picture is None else picture
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour("faint"))
            if not self.picture.isNull():
                ratio = self.devicePixelRatioF()
                room = self.rect().adjusted(8, 8, -8, -8)
                smooth = Qt.TransformationMode.SmoothTransformation
                fitted = self.picture.scaled(room.size() * ratio, Qt.AspectRatioMode.KeepAspectRatio, smooth)
                fitted.setDevicePixelRatio(ratio)
                painter.setOpacity(0.3 if self.text else 1)
                painter.drawImage(room.center() - fitted.rect().center() / ratio, fitted)
                painter.setOpacity(1)
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.text)


class ExportDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        request: FigureRequest,
        save: Callable[[FigureRequest, QDialog], object],
        copy: Callable[[FigureRequest], object],
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export a figure")
        self._jobs, self.request = session.jobs, request
        self._tab_keys = tuple(pages.PAGES[request.tab](request.study).slots)
        self.panels = QListWidget()
        self.panels.setUniformItemSizes(True)
        self.panels.setAccessibleName("Panels")
        self.panels.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self._list_panels(request.keys or self._tab_keys)
        self.panels.itemChanged.connect(self._choose)
        self.panels.model().rowsMoved.connect(self._choose)
        self.form = Form(FigureSettings.options())
        self.form.edited.connect(self._set)
        self.preview, self.size_label = _Preview(), label(role="muted")
        self.preview.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.copy = button("&Copy", lambda: copy(self.request))
        self.save = button("&Save…", lambda: save(self.request, self))
        moves = [button("&Up", partial(self._move, -1)), button("&Down", partial(self._move, 1))]

        layout = QGridLayout(self)
        layout.addWidget(label("Tick the panels, and drag them into order", role="muted"), 0, 0)
        layout.addWidget(self.panels, 1, 0)
        layout.addWidget(row(*moves, button("&None", self._untick)), 2, 0)
        layout.addWidget(self.form, 3, 0)
        layout.addWidget(self.preview, 0, 1, 4, 1)
        layout.addWidget(
            row(self.size_label, 1, Progress(session), button("Close", self.reject), self.copy, self.save),
            4,
            0,
            1,
            2,
        )
        if request.study.out_of_date:
            warning = (
                "This shows the map as it was trained, without the later changes to the data or settings."
            )
            layout.addWidget(label(warning, role="alert"), 5, 0, 1, 2)
        layout.setColumnStretch(1, 1)
        layout.setColumnMinimumWidth(0, 300)
        self.resize(1060, 660)
        self.finished.connect(lambda: session.jobs.cancel("figure preview"))
        self._choose()

    def _list_panels(self, ticked: Sequence[str]) -> None:
        known, chosen = pages.all_slots(self.request.study), dict.fromkeys(ticked)
        # The many panels of single variables and of the sweep come last.
        others = sorted(known, key=lambda key: ":" in key or key.startswith("sweep-"))
        for key in {**chosen, **dict.fromkeys(others)}:
            tab, slot = known[key]
            kind = {"joint": " (joint loss)", "plane": " (plane)"}.get(key.partition(":")[0], "")
            kind = f" ({key[-1]})" if key.startswith("sweep-") else kind
            item = tickable(
                f"{slot.title}{kind}" if ":" in key else f"{tab.title()}: {slot.title}{kind}", key in chosen
            )
            item.setData(_KEY, key)
            self.panels.addItem(item)

    def _move(self, step: int) -> None:
        at = self.panels.currentRow()
        if at >= 0 and 0 <= at + step < self.panels.count():
            self.panels.insertItem(at + step, self.panels.takeItem(at))
            self.panels.setCurrentRow(at + step)
            self._choose()

    def _untick(self) -> None:
        self.panels.blockSignals(True)
        for item in ticked_items(self.panels):
            item.setCheckState(Qt.CheckState.Unchecked)
        self.panels.blockSignals(False)
        self._choose()

    def _choose(self) -> None:
        keys = tuple(item.data(_KEY) for item in ticked_items(self.panels))
        self._show(replace(self.request, keys=None if keys == self._tab_keys else keys))

    def _set(self, name: str, value: object) -> None:
        try:
            self._show(replace(self.request, settings=replace(self.request.settings, **{name: value})))  # type: ignore[arg-type]
        except SomlensError as error:
            self.form.show_values(self.request.settings)
            self.size_label.setText(str(error))

    def _show(self, request: FigureRequest) -> None:
        self.request, settings = request, request.settings
        self.form.show_values(settings)
        for widget in (self.copy, self.save):
            widget.setEnabled(request.keys != ())
        dpi = (
            int(min(max(_PREVIEW_WIDTH * 25.4 / settings.width, 30), 300))
            if len(request.keys or self._tab_keys) < 100
            else 40
        )

        def done(result: tuple[QImage, str]) -> None:
            picture, note = result
            self.preview.show_state("", picture)
            self.size_label.setText(f"{settings.width:g} × {picture.height() / dpi * 25.4:.0f} mm. {note}")

        def failed(error: Exception) -> None:
            self.preview.show_state(str(error), QImage())
            if not isinstance(error, SomlensError):
                self._jobs.failed.emit(error)

        self.preview.show_state("Drawing…")
        work = replace(request, settings=replace(settings, dpi=dpi)).picture
        self._jobs.submit("figure preview", work, done, failed=failed, interrupt=True)
