"""One panel on screen: a picture that is painted once, with outlines that move over it."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPen
from PySide6.QtWidgets import QGraphicsPathItem, QWidget

from somlens.base.arrays import Floats, Ints
from somlens.gui.painter import measure, paint_frame, path_of, pixel_box
from somlens.gui.pointer import Pointer
from somlens.gui.theme import colour
from somlens.panels.frame import Frame, frame
from somlens.panels.marks import rectangles
from somlens.panels.panel import Panel
from somlens.study.selection import Selection

_NOTHING: Floats = np.zeros((0, 2, 2))


class _Outline:
    """A line with a halo, which shows on any colour."""

    def __init__(self, box: pg.ViewBox, line: str, halo: str, width: float) -> None:
        self._items = [QGraphicsPathItem(), QGraphicsPathItem()]
        self.lines: Floats = _NOTHING
        for item, pen in zip(self._items, [(halo, width + 2), (line, width)], strict=True):
            item.setPen(pg.mkPen(pen[0], width=pen[1]))
            box.addItem(item, ignoreBounds=True)

    def show(self, lines: Floats) -> None:
        if lines is not self.lines and not np.array_equal(lines, self.lines):
            self.lines, path = lines, path_of(lines)
            for item in self._items:
                item.setPath(path)


class Card(pg.GraphicsView):  # type: ignore[misc]
    def __init__(self, parent: QWidget, pointer: Pointer) -> None:
        super().__init__(parent, background=None)
        self.pointer = pointer
        self.panel: Panel | None = None
        self.frame: Frame | None = None
        self.stale = False  # its settings are no longer the controls', so it is drawn faint
        self._picture = QImage()
        self._painted: object = None
        self._placed: object = None
        self.box = pg.ViewBox(enableMouse=False, enableMenu=False, invertY=True, defaultPadding=0)
        self.box.disableAutoRange()
        self.addItem(self.box)
        self.selected = _Outline(self.box, "#ff2fa0", "#ffffff", 2)
        self.marked = _Outline(self.box, "#ffffff", "#000000", 1.5)
        self.dragged = _Outline(self.box, "#000000", "#ffffff", 1)
        self.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.setCacheMode(self.CacheModeFlag.CacheNone)  # the picture is the background, and it changes
        self.setAcceptDrops(False)

    def display(self, panel: Panel, em: float) -> None:
        """Paint the panel, unless the picture already shows it."""
        zoom = self.pointer.zoom if panel.som else None
        ratio, paper = self.devicePixelRatioF(), colour("paper")
        wanted = panel, self.size(), zoom, em, ratio, paper
        if wanted == self._painted:
            return
        self.panel, self._painted = panel, wanted
        self.frame = frame(panel, self.width() / em, self.height() / em, measure, zoom=zoom)
        self._picture = QImage(self.size() * ratio, QImage.Format.Format_RGB32)
        self._picture.setDevicePixelRatio(ratio)
        self._picture.fill(paper)
        with QPainter(self._picture) as painter:
            paint_frame(painter, self.frame, em, clip=zoom is not None)
        self._place_box(pixel_box(self.frame.plot, em))
        self.setAccessibleName(panel.title)
        self.setAccessibleDescription(panel.help)
        self.viewport().update()

    def _place_box(self, plot: QRectF) -> None:
        """A map's box counts in units; a chart's from 0 to 1, so it stays put while the values change."""
        assert self.panel
        assert self.frame
        left, top, right, bottom = view = self.frame.view if self.panel.som else (0, 0, 1, 1)
        if (plot, view) != self._placed:
            self._placed = plot, view
            self.box.setGeometry(plot)
            self.box.setRange(xRange=(left, right), yRange=(top, bottom), padding=0)
            self.box.updateMatrix()

    def clear(self) -> None:
        self.panel = self.frame = self._painted = None
        self._picture = QImage()
        for outline in (self.selected, self.marked, self.dragged):
            outline.show(_NOTHING)

    def set_stale(self, stale: bool) -> None:
        if stale != self.stale:
            self.stale = stale
            self.viewport().update()

    def show_selection(self, selection: Selection) -> None:
        panel, lines = self.panel, _NOTHING
        if panel and selection and panel.som and not panel.forming:
            lines = panel.som.lattice.outline(selection.on(panel.som))
        elif panel and selection and panel.spots and panel.spots.holding and not panel.preview:
            lines = self._ticks(panel.spots.holding(selection.rows))
        self.selected.show(lines)

    def show_pointer(self) -> None:
        som, unit = self.panel and self.panel.som, self.pointer.unit
        if som:
            lattice = som.lattice
            inside = unit is not None and unit < lattice.size
            self.marked.show(_closed(lattice.positions[unit] + lattice.corners[None]) if inside else _NOTHING)

    def show_spot(self, spot: int | None) -> None:
        self.marked.show(_NOTHING if spot is None else _closed(self._spot_corners(np.array([spot]))))

    def _spot_corners(self, spots: Ints) -> Floats:
        assert self.panel
        assert self.panel.spots
        origin, end = np.reshape(self.panel.view, (2, 2))
        return np.asarray((rectangles(self.panel.spots.boxes[spots]) - origin) / (end - origin))

    def _ticks(self, spots: Ints) -> Floats:
        """A stroke along the edge of the chart, beside each of these bars."""
        assert self.panel
        corners = np.clip(self._spot_corners(spots), 0.01, 0.99)
        return corners[:, [1, 2]] if self.panel.y.names else corners[:, [2, 3]]

    def value_at(self, point: QPointF) -> tuple[float, float]:
        """The panel's own coordinates of a point of this widget."""
        assert self.frame
        plot, (left, top, right, bottom) = self.box.geometry(), self.frame.view
        across, down = (point.x() - plot.left()) / plot.width(), (point.y() - plot.top()) / plot.height()
        return left + across * (right - left), top + down * (bottom - top)

    def point_of(self, x: float, y: float) -> QPointF:
        assert self.frame
        plot, (left, top, right, bottom) = self.box.geometry(), self.frame.view
        across, down = (x - left) / (right - left), (y - top) / (bottom - top)
        return QPointF(plot.left() + across * plot.width(), plot.top() + down * plot.height())

    def drawBackground(self, painter: QPainter, rect: QRectF) -> None:
        if self.stale or self._picture.size() != self.size() * self.devicePixelRatioF():
            painter.fillRect(rect, colour("paper"))
        painter.setOpacity(0.4 if self.stale else 1)
        painter.drawImage(0, 0, self._picture)
        painter.setOpacity(1)
        if self.hasFocus():
            painter.setPen(QPen(colour("accent"), 2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(self.rect())


def _closed(polygons: Floats) -> Floats:
    return np.concatenate([polygons, polygons[:, :1]], axis=1)
