"""Exported files, rendered and read back by other programs."""

import io
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pypdfium2
import pytest
from PIL import Image

from somlens import SomlensError
from somlens.figures import fonts, writers
from somlens.figures.gallery import Gallery
from somlens.figures.settings import FigureSettings
from tests.support import clustered, example, studied

NAMES = ["<a&b>", "$5 to $10", "σ größe", "tab\there\x01"]


@pytest.fixture(scope="module")
def iris():
    return Gallery(studied(example("iris")))


def planes(names):
    gallery = Gallery(studied(pd.DataFrame(clustered(40, len(names)), columns=names)))
    return gallery, tuple(f"plane:{name}" for name in gallery.study.som.variable_names)


def svg_parts(content, tag):
    return list(ElementTree.fromstring(content).iter(f"{{http://www.w3.org/2000/svg}}{tag}"))


def test_an_svg_has_vector_cells_and_real_text(iris):
    content = iris.render("overview", "svg", FigureSettings()).content
    assert not svg_parts(content, "image")
    assert len(svg_parts(content, "path")) > 66 * 12
    assert {"U-matrix", "setosa", "σ 1.45, ε 0.99"} <= {text.text for text in svg_parts(content, "text")}


def test_a_pdf_has_no_pictures_and_the_size_that_was_asked_for(iris):
    content = iris.render("overview", "pdf", FigureSettings(width=150, font_size=6)).content
    with pypdfium2.PdfDocument(content) as document:
        page = document[0]
        assert page.get_width() == pytest.approx(150 / 25.4 * 72, abs=0.1)
        assert not list(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))
        assert "Variable loss" in page.get_textpage().get_text_range()
    assert b"/Type3" not in content


@pytest.mark.parametrize("kind", ["png", "tiff"])
def test_pictures_have_the_resolution_that_was_asked_for_and_can_be_grey(iris, kind):
    settings = FigureSettings(width=127, dpi=100, grey=True)
    with Image.open(io.BytesIO(iris.render("overview", kind, settings).content)) as picture:
        assert (picture.format.lower(), picture.width) == (kind, 500)
        assert picture.info["dpi"][0] == pytest.approx(100, abs=0.1)
        pixels = np.asarray(picture.convert("RGB"))
    assert np.ptp(pixels, axis=2).max() == 0
    assert pixels.min() < 40


def test_a_picture_shows_all_that_the_pdf_does_and_is_opaque(iris):
    pdf, png = (iris.render("overview", kind, FigureSettings(dpi=144)).content for kind in ("pdf", "png"))
    with pypdfium2.PdfDocument(pdf) as document, Image.open(io.BytesIO(png)) as picture:
        assert picture.mode == "RGB"
        whole = document[0].render(scale=2).to_pil().crop((0, 0, *picture.size))
        first, second = (np.asarray(each.convert("L").reduce(16), float) for each in (whole, picture))
    assert np.abs(first - second).max() < 40


def test_names_stay_text():
    gallery, keys = planes(NAMES)
    texts = {text.text for text in svg_parts(gallery.render(keys, "svg", FigureSettings()).content, "text")}
    assert set(NAMES[:3]) <= texts
    with pypdfium2.PdfDocument(gallery.render(keys, "pdf", FigureSettings()).content) as document:
        text = document[0].get_textpage().get_text_range()
    assert all(name in text for name in NAMES[:3])


def test_cjk_names_are_drawn_where_a_font_has_them():
    if not any("CJK" in family for family in fonts._installed()):
        pytest.skip("no CJK font is installed")
    gallery, keys = planes(["東京都", "x"])
    pdf, png = (
        gallery.render(keys[:1], kind, FigureSettings(dpi=144, font_size=20)) for kind in ("pdf", "png")
    )
    with pypdfium2.PdfDocument(pdf.content) as document:
        assert "東京都" in document[0].get_textpage().get_text_range()
        from_pdf = np.asarray(document[0].render(scale=2).to_pil().convert("L"))[15:70, 15:145]
    from_png = np.asarray(Image.open(io.BytesIO(png.content)).convert("L"))[15:70, 15:145]
    assert not pdf.note
    assert np.corrcoef(from_pdf.ravel(), from_png.ravel())[0, 1] > 0.6


def test_a_character_that_no_font_has_is_reported():
    gallery, keys = planes(["x\U0010fffd", "y"])
    assert "No installed font" in gallery.render(keys, "png", FigureSettings(dpi=50)).note


def test_a_failed_export_leaves_the_old_file(iris, tmp_path, monkeypatch):
    path = tmp_path / "figure.png"
    path.write_bytes(b"old")
    monkeypatch.setattr(writers, "MAX_PIXELS", 100)
    with pytest.raises(SomlensError, match="too many"):
        iris.save(("labels",), path, FigureSettings())
    assert [(each.name, each.read_bytes()) for each in tmp_path.iterdir()] == [("figure.png", b"old")]


def test_an_unwritable_folder_gets_a_message(iris, tmp_path):
    with pytest.raises(SomlensError, match="Cannot write"):
        iris.save("overview", tmp_path / "absent" / "figure.png", FigureSettings())


def test_a_figure_of_a_large_table_is_exact():
    study = studied(clustered(8000, 3))
    assert study.current.needs_preview
    gallery = Gallery(study)
    assert b"Preview" not in gallery.render(("unit-loss",), "svg", FigureSettings()).content
    (slot,) = gallery.page(("unit-loss",)).slots.values()
    np.testing.assert_array_equal(gallery.panel(slot).values, study.losses.units)
