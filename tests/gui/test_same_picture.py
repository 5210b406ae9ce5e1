"""Every panel has the same colours in the same places on screen and in exported files."""

import io

import numpy as np
import pypdfium2
import pytest
from PIL import Image
from PySide6.QtCore import QByteArray, QRectF
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from somlens.figures import fonts
from somlens.figures.export import render
from somlens.figures.settings import FigureSettings
from somlens.figures.writers import content_of
from somlens.panels import pages
from somlens.panels.arrange import arrange
from somlens.panels.frame import frame
from somlens.panels.marks import Cells, Shapes
from somlens.panels.page import Page, Section
from tests.support import example, studied

SETTINGS = FigureSettings(width=100, dpi=144)


def pixels_of(image):
    image = image.convertToFormat(QImage.Format.Format_RGBA8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3]


def exported(page, kind):
    content = render(page, SETTINGS, lambda sheet: content_of(sheet, kind, SETTINGS.dpi)).content
    if kind == "png":
        return np.asarray(Image.open(io.BytesIO(content)).convert("RGB"))
    if kind == "pdf":
        with pypdfium2.PdfDocument(content) as document:
            return np.asarray(document[0].render(scale=2).to_pil().convert("RGB"))
    svg = QSvgRenderer(QByteArray(content))
    size = svg.viewBoxF().size() * 2
    image = QImage(size.toSize(), QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        svg.render(painter, QRectF(0, 0, size.width(), size.height()))
    return pixels_of(image)


def probes(panel):
    """Points inside the panel's cells or bars, and the colours that it asks for there."""
    mark = panel.marks[0]
    if isinstance(mark, Cells):
        polygons = mark.tiling.polygons
        plain = len(panel.marks) == 1
        # Off centre, to miss a cluster's number.
        points = polygons.mean(axis=1) + (0 if plain else 0.22) * np.ones(2) * [1, 0.6]
        return points, mark.colours
    if isinstance(mark, Shapes) and panel.y.names and not isinstance(mark.colours, str):
        long = np.ptp(mark.polygons[..., 0], axis=1) > 0.2 * (panel.x.end - panel.x.start)
        return (0.83 * mark.polygons[:, 1:3].mean(axis=1) + 0.17 * mark.polygons[:, [0, 3]].mean(axis=1))[
            long
        ], mark.colours[long]
    return np.zeros((0, 2)), np.zeros((0, 3))


def assert_shows(picture, places, colours, where):
    x, y = np.asarray(places).astype(int).T
    assert np.abs(picture[y, x].astype(int) - colours).max() <= 3, where


def check(app, key, kinds):
    app.board.enlarge(key)
    card = app.settle().board.cards[key]
    points, colours = probes(card.panel)
    if len(points):
        assert_shows(
            pixels_of(card.grab().toImage()), [card.point_of(*p).toTuple() for p in points], colours, key
        )
        page = Page([Section.of("", [app.board.page.slots[key]], 40)])
        ems = SETTINGS.width / 25.4 * 72 / SETTINGS.font_size
        _, _, width, height = arrange(page, ems).boxes[key]
        framed = frame(card.panel, width, height, fonts.measure)
        for kind in kinds:
            picture = exported(page, kind)
            assert_shows(
                picture,
                (points * framed.scale + framed.offset) * picture.shape[1] / ems,
                colours,
                (key, kind),
            )
    return len(points)


@pytest.mark.parametrize("tab", pages.PAGES)
def test_all_panels(launch, tab):
    app = launch(studied(example("iris"), shape=(6, 5))).menu(tab.title()).settle()
    assert sum(check(app, key, ["png"]) for key in list(app.board.page.slots)) >= 60


@pytest.mark.parametrize("lattice", ["hexagonal", "rectangular"])
@pytest.mark.parametrize("shape", [(11, 7), (7, 11), (6, 6), (1, 9)])
def test_all_lattices_in_all_formats(launch, lattice, shape):
    app = launch(studied(example("iris"), shape=shape, lattice=lattice))
    assert check(app, "unit-loss", ["png", "pdf", "svg"]) == shape[0] * shape[1]
    assert check(app, "full-u-matrix", ["png"]) >= shape[0] * shape[1] + len(app.study.som.lattice.edges)
