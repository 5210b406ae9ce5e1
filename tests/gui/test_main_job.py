"""Open, train, drag and export."""

import numpy as np
import pypdfium2
import pytest
from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QGuiApplication, QHelpEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolTip

import somlens
from somlens.examples import EXAMPLES, example_path
from somlens.gui.export_dialog import ExportDialog
from somlens.study.study import Study
from somlens.tables.read import as_table
from tests.gui.driver import LEFT, PLAIN, spin, wait_until
from tests.reference_losses import plain
from tests.support import clustered, example


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_opens_with_the_map_that_the_api_gives(app, name):
    QTest.mouseClick(app.window.start.examples[name], LEFT)
    app.settle()
    np.testing.assert_array_equal(app.panel("u-matrix").values, somlens.train(example(name)).u_matrix)
    assert {"full-u-matrix", "labels", "unit-loss", "variable-loss", "row-loss"} <= set(app.board.cards)
    assert not app.session.unsaved


def test_opening_by_dialog_adds_to_the_recent_files(app, table_file):
    path = table_file(example_path("iris").read_text(), "flowers & co.csv")
    app.press("Open…").pick_file(path).settle()
    assert app.window.status.summary.text().startswith("150 rows · 4 variables · 11 × 6")
    app.menu("Close study").settle().press("flowers  co.csv").settle()
    assert app.study.table.source == path.name


@pytest.mark.filterwarnings("ignore:.*QDragEnterEvent")  # older Qt has only this constructor
def test_opening_by_drop(app):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(example_path("wine"))])
    enter = QDragEnterEvent(QPoint(600, 300), Qt.DropAction.CopyAction, data, LEFT, PLAIN)
    QApplication.sendEvent(app.window, enter)
    assert enter.isAccepted()
    QApplication.sendEvent(
        app.window, QDropEvent(QPointF(600, 300), Qt.DropAction.CopyAction, data, LEFT, PLAIN)
    )
    assert app.settle().study.som.data.shape == (178, 13)


def test_dragging_shows_pictures_on_the_way_each_with_its_own_settings(iris):
    som, pictures = iris.study.som, []
    iris.board.builder.built.connect(
        lambda panels: pictures.extend(p for p in panels if p.key == "unit-loss")
    )

    def next_picture():
        count = len(pictures)
        wait_until(lambda: len(pictures) > count)

    iris.drag_slider(iris.control("sigma").slider, range(10, 60, 10), next_picture)
    iris.drag_slider(iris.control("epsilon").slider, range(-10, -40, -10), next_picture)
    iris.settle()
    assert len({picture.caption for picture in pictures}) == 8
    for picture in pictures:
        sigma, epsilon = (float(part.split()[1]) for part in picture.caption.split(", "))
        np.testing.assert_allclose(
            picture.values, plain(som.data, som.weights, sigma, epsilon)["units"], atol=1e-9
        )
    assert iris.panel("unit-loss") is pictures[-1]
    assert (sigma, epsilon) == (iris.study.sigma, iris.study.loss.epsilon)
    assert iris.study.som is som


def test_moves_of_a_drag_wait_for_the_picture_and_the_last_is_not_lost(iris):
    sigma, sent = iris.control("sigma"), []
    sigma.edited.connect(sent.append)
    sigma.slider.setSliderDown(True)
    for position in range(10, 60, 10):
        sigma.slider.setValue(position)
    last = float(sigma.box.text())
    assert len(sent) == 1
    assert last > sent[0]
    wait_until(lambda: iris.panel("unit-loss").caption.startswith(f"σ {last:g},"))
    assert sent[1:] == [last]


def test_the_number_boxes_the_keyboard_and_auto(iris):
    sigma, default = iris.control("sigma"), iris.study.sigma
    iris.type(sigma.box, "0,25").settle()
    assert iris.panel("unit-loss").caption == "σ 0.25, ε 0.99"
    assert iris.window.tabs.bar.warning.text() == "Unreliable σ"
    QTest.keyClick(sigma.slider, Qt.Key.Key_Right)
    QTest.keyClick(iris.control("epsilon").box, Qt.Key.Key_Down)
    assert 0.25 < iris.study.sigma < 0.3
    assert iris.study.loss.epsilon == 0.98
    iris.press("Auto").settle()
    assert iris.study.sigma == default
    assert iris.window.tabs.bar.information.text().startswith(f"I = {iris.study.losses.information:.3g} nats")


@pytest.mark.parametrize(
    ("name", "typed", "words"),
    [("sigma", "0", "above 0"), ("sigma", "wide", "a number"), ("epsilon", "1", "below 1")],
)
def test_a_bad_number_gets_one_message_and_changes_nothing(iris, name, typed, words):
    box = iris.control(name).box
    before = box.text()
    assert words in iris.type(box, typed).answer()
    assert box.text() == before
    assert not iris.session.unsaved


def test_editing_the_map_marks_it_out_of_date_until_it_is_trained(iris):
    iris.type(iris.control("shape").boxes[0], "4").choose(iris.control("lattice"), "rectangular").settle()
    assert "have changed" in iris.window.tabs.notice.text()
    assert iris.study.som.shape == (11, 6)
    iris.press("Train", iris.window.sidebar).settle()
    expected = somlens.train(example("iris"), shape=(4, 6), lattice="rectangular")
    np.testing.assert_array_equal(iris.panel("u-matrix").values, expected.u_matrix)
    assert not iris.window.tabs.banner.isVisible()


def test_pointing_marks_the_same_unit_in_every_map_and_describes_it(iris):
    som = iris.study.som
    unit = int(som.best_units[0])
    QTest.mouseMove(iris.card("labels").viewport(), iris.point("labels", unit))
    maps = [card for card in iris.board.cards.values() if card.panel.som]
    assert len(maps) == 12
    for card in maps:
        np.testing.assert_allclose(card.marked.lines[0, :-1].mean(axis=0), som.positions[unit], atol=1e-9)
    assert f"Unit {unit}<" in QToolTip.text()
    assert "Row 1," in QToolTip.text()
    assert f"{som.original_weights[unit, 0]:.4g}" in QToolTip.text()


def test_a_tooltip_stays_while_the_pointer_rests(iris):
    viewport, point = iris.card("labels").viewport(), iris.point("labels", 7)
    QTest.mouseMove(viewport, point)
    QApplication.sendEvent(viewport, QHelpEvent(QEvent.Type.ToolTip, point, viewport.mapToGlobal(point)))
    spin(500)
    assert QToolTip.isVisible()
    assert "Unit 7<" in QToolTip.text()


def test_names_stay_text_in_tooltips(app, table_file):
    app.open(table_file("name,<a&b>,y\n<b>x,1.5,2\nB,2.5,1\nC,4.5,7\n"))
    QTest.mouseMove(app.card("labels").viewport(), app.point("labels", int(app.study.som.best_units[0])))
    assert "&lt;a&amp;b&gt;" in QToolTip.text()
    assert "&lt;b&gt;x" in QToolTip.text()


def test_hit_counts_are_laid_over_the_maps(iris):
    iris.press("Hit counts").settle()
    for key in ("u-matrix", "unit-loss", "plane:petal_length_cm"):
        counts = [int(mark.text) for mark in iris.card(key).frame.marks if hasattr(mark, "text")]
        assert sum(counts) == 150


def test_200_variables_build_only_what_is_in_sight(launch):
    app = launch(Study(as_table(clustered(100, 200)))).menu("Variables").settle()
    assert len(app.board.page.slots) == 400
    last = list(app.board.page.slots)[-1]
    assert app.board.builder.panel(last) is None
    bar = app.board.verticalScrollBar()
    bar.setValue(bar.maximum())
    app.settle()
    assert app.board.cards[last].panel.values is not None
    assert len(app.board.findChildren(type(app.board.cards[last]))) < 60


def test_exporting_chosen_panels_in_a_chosen_order(iris, tmp_path):
    dialog = iris.menu("Export figure…").dialog(ExportDialog)
    iris.press("None", dialog)
    for at in (0, 3):
        dialog.panels.setCurrentRow(at)
        QTest.keyClick(dialog.panels, Qt.Key.Key_Space)
    for _ in range(3):
        iris.press("Up", dialog)
    iris.type(iris.control("width", dialog), "100").press("Panel letters", dialog).settle()
    assert not dialog.preview.picture.isNull()
    iris.press("Save…", dialog).pick_file(tmp_path / "figure.pdf").settle()
    with pypdfium2.PdfDocument(tmp_path / "figure.pdf") as document:
        text, width = document[0].get_textpage().get_text_range(), document[0].get_width()
    assert "(a) Unit loss" in text
    assert "(b) U-matrix" in text
    assert width == pytest.approx(100 / 25.4 * 72, abs=0.5)
    assert iris.window.status.summary.text() == "Saved figure.pdf"
    again = iris.menu("Export figure…").dialog(ExportDialog).request
    assert (again.keys, again.settings.width) == (("unit-loss", "u-matrix"), 100)


def test_copying_the_tab_or_the_panel_in_focus(iris):
    iris.menu("Copy figure").settle()
    assert QGuiApplication.clipboard().image().width() == pytest.approx(180 / 25.4 * 300, abs=1)
    iris.card("unit-loss").setFocus()
    iris.menu("Copy figure").settle()
    assert QGuiApplication.clipboard().image().width() == pytest.approx(85 / 25.4 * 300, abs=1)
    QGuiApplication.clipboard().clear()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (None, "no file"),
        ("", "empty"),
        ("a,b\nx,p\nw,q\nz,r\n", "no numeric column"),
        ("a,b\n1.5,2\n", "one row"),
    ],
)
def test_bad_files_get_one_message(app, table_file, tmp_path, text, words):
    app.open(tmp_path / "absent.csv" if text is None else table_file(text))
    if app.dialogs(type(app.window.import_view)):
        app.press("Train", app.window.import_view)
    assert words in app.answer()
    QTest.mouseClick(app.board.viewport(), LEFT)
    assert app.settle().session.mapped is None
