"""Marks as pixels."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontInfo,
    QFontMetricsF,
    QGuiApplication,
    QImage,
    QPainter,
    QPainterPath,
    QPen,
)

from somlens.base.arrays import Floats, Ints
from somlens.gui.theme import colour
from somlens.panels.frame import Frame
from somlens.panels.marks import Box, Cells, Colours, Gradient, Lines, Mark, Shapes, Text, Tiling, rectangles

_MOST_SMOOTHED_PIXELS = 250_000
_LARGE = 100  # fonts are measured at this size, where hinting does not matter


def base_em() -> float:
    """In pixels: a little under the widgets' text."""
    return max(11.0, 0.88 * QFontInfo(QGuiApplication.font()).pixelSize())


@lru_cache(maxsize=64)
def _font(pixels: float, bold: bool) -> tuple[QFont, float]:
    """The font, and how far its baseline is under the middle of a line."""
    font = QGuiApplication.font()
    font.setPointSizeF(pixels * 72 / QGuiApplication.primaryScreen().logicalDotsPerInchY())
    font.setBold(bold)
    font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    return font, QFontMetricsF(font).capHeight() / 2


@lru_cache(maxsize=20_000)
def _advance(text: str, pixels: float, bold: bool) -> float:
    return QFontMetricsF(_font(pixels, bold)[0]).horizontalAdvance(text)


def measure(text: str) -> float:
    return 1.03 * _advance(text, _LARGE, False) / _LARGE  # Qt rounds a font's size to whole pixels


def path_of(lines: Floats) -> QPainterPath:
    """(n, points, 2) as one path of n pieces."""
    if lines.size == 0:
        return QPainterPath()
    joined = np.ones(lines.shape[:2], dtype=np.int32)
    joined[:, -1] = 0
    points = lines.reshape(-1, 2)
    path: QPainterPath = pg.arrayToQPath(points[:, 0], points[:, 1], joined.ravel(), finiteCheck=False)
    return path


def pixel_box(box: Box, em: float) -> QRectF:
    left, top, right, bottom = (round(side * em) for side in box)
    return QRectF(left, top, max(1, right - left), max(1, bottom - top))


def paint_frame(painter: QPainter, frame: Frame, em: float, *, clip: bool) -> None:
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
    _paint(painter, frame.furniture, np.full(2, em), np.zeros(2), em)
    plot = pixel_box(frame.plot, em)
    left, top, right, bottom = frame.view
    scale = np.array([plot.width() / (right - left), plot.height() / (bottom - top)])
    if clip:
        painter.setClipRect(plot)
    for cells in frame.marks:
        if isinstance(cells, Cells):
            _paint_cells(painter, cells, plot, frame.view)
    _paint(painter, frame.marks, scale, np.array([plot.left(), plot.top()]) - scale * [left, top], em)


def _paint(painter: QPainter, marks: Iterable[Mark], scale: Floats, offset: Floats, em: float) -> None:
    (across, down), (left, top) = scale.tolist(), offset.tolist()
    for mark in marks:
        match mark:
            case Text() if mark.text:
                _paint_text(painter, mark, mark.x * across + left, mark.y * down + top, em)
            case Lines() if mark.paths.size:
                pen = QPen(colour(mark.colour), max(1.0, mark.width * em))
                pen.setCosmetic(pen.widthF() == 1 == painter.device().devicePixelRatio())  # far quicker
                pen.setCapStyle(Qt.PenCapStyle.FlatCap if mark.dashed else Qt.PenCapStyle.RoundCap)
                pen.setStyle(Qt.PenStyle.DashLine if mark.dashed else Qt.PenStyle.SolidLine)
                painter.strokePath(path_of(mark.paths * scale + offset), pen)
            case Shapes() if mark.polygons.size:
                _paint_shapes(painter, mark, mark.polygons * scale + offset)
            case Gradient():
                painter.drawImage(pixel_box(mark.box, em), _image(_packed(mark.colours)[::-1, None].copy()))


def _paint_text(painter: QPainter, text: Text, x: float, y: float, em: float) -> None:
    pixels = max(5, round(text.size * em))
    font, drop = _font(pixels, text.bold)
    shift = {"left": 0, "center": 0.5, "right": 1}[text.align] * _advance(text.text, pixels, text.bold)
    painter.setFont(font)
    painter.setPen(colour(text.colour))
    if text.upright:
        painter.rotate(-90)
        painter.drawText(QPointF(-y - shift, round(x + drop)), text.text)
        painter.rotate(90)
    else:
        painter.drawText(QPointF(x - shift, round(y + drop)), text.text)


def _paint_shapes(painter: QPainter, shapes: Shapes, polygons: Floats) -> None:
    """One path for each colour, since a call for each polygon would be too slow."""
    if isinstance(shapes.colours, str):
        groups = [(colour(shapes.colours), polygons)]
    else:
        packed = _packed(shapes.colours)
        groups = [(QColor.fromRgba(each), polygons[packed == each]) for each in set(packed.tolist())]
    upright = polygons.shape[1] == 4 and np.array_equal(polygons, rectangles(polygons[:, ::2]))
    for fill, group in groups:
        if upright:
            _paint_bars(painter, group[:, ::2], fill)
        else:
            path = path_of(np.concatenate([group, group[:, :1]], axis=1))
            path.setFillRule(Qt.FillRule.WindingFill)
            painter.fillPath(path, fill)


def _paint_bars(painter: QPainter, corners: Floats, fill: QColor) -> None:
    """On whole pixels, which is crisp, and far quicker than smoothing hundreds of thin bars."""
    ratio = painter.device().devicePixelRatio()
    starts, ends = np.round(np.sort(corners, axis=1) * ratio).transpose(1, 0, 2)
    sizes = np.maximum(ends - starts, corners[:, 0] != corners[:, 1])
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(fill)
    painter.drawRects([QRectF(*box) for box in (np.hstack([starts, sizes]) / ratio).tolist()])
    painter.restore()


def _paint_cells(painter: QPainter, cells: Cells, plot: QRectF, view: Box) -> None:
    """Through an index from pixels to cells. Halving a double-sized picture smooths their edges."""
    ratio = painter.device().devicePixelRatio()
    width, height = round(plot.width() * ratio), round(plot.height() * ratio)
    times = 2 if width * height <= _MOST_SMOOTHED_PIXELS else 1
    index = _cell_index(cells.tiling, width * times, height * times, view)
    picture = _image(np.append(_packed(cells.colours), np.uint32(0)).take(index, mode="wrap"))
    # Smooth drawing averages four pixels, which at exactly half the size is all of them.
    painter.drawImage(plot, picture, QRect(0, 0, width * times, height * times))


@lru_cache(maxsize=8)
def _cell_index(tiling: Tiling, width: int, height: int, view: Box) -> Ints:
    left, top, right, bottom = view
    x = left + (np.arange(width) + 0.5) * (right - left) / width
    y = top + (np.arange(height) + 0.5) * (bottom - top) / height
    return tiling.cells_at(x[None], y[:, None]).astype(np.intp)


def _packed(colours: Colours) -> Ints:
    return np.asarray(colours @ np.array([1 << 16, 1 << 8, 1], dtype=np.uint32) + np.uint32(0xFF000000))


def _image(pixels: Ints) -> QImage:
    image: QImage = pg.functions.ndarray_to_qimage(pixels, QImage.Format.Format_ARGB32_Premultiplied)
    return image
