"""Selections, zoom, the Sweep, Enhance and Clusters tabs, and the keyboard."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QInputDialog, QListWidget, QMenu

import somlens
from somlens.examples import example_path
from somlens.study.study import Study
from somlens.tables.read import as_table
from tests.gui.driver import LEFT, PLAIN
from tests.support import example

Key, Modifier = Qt.Key, Qt.KeyboardModifier


def test_clicks_select_add_and_toggle_and_every_view_follows(iris):
    som = iris.study.som
    first, second = (int(unit) for unit in som.best_units[[0, 100]])
    iris.click("u-matrix", first).click("labels", second, Modifier.ShiftModifier)
    expected = np.flatnonzero(np.isin(som.best_units, [first, second]))
    np.testing.assert_array_equal(iris.window.rows.model.rows, expected)
    assert all(len(card.selected.lines) == 12 for card in iris.board.cards.values() if card.panel.som)
    assert len(iris.card("row-loss").selected.lines) == len(expected)
    iris.click("unit-loss", first, Modifier.ControlModifier)
    chosen = som.best_units == second
    differences = iris.window.rows.chart.cards["selection"].panel.numbers()["difference"]
    np.testing.assert_allclose(differences, som.data[chosen].mean(axis=0) - som.data[~chosen].mean(axis=0))
    QTest.keyClick(iris.card("u-matrix"), Key.Key_Escape)
    assert not iris.study.selection
    assert not iris.session.unsaved


@pytest.mark.parametrize(("lasso", "units"), [(False, [6, 7, 13, 14]), (True, [7, 14])])
def test_dragging_a_box_or_a_lasso(iris, lasso, units):
    if lasso:
        iris.menu("Lasso")
    card = iris.card("u-matrix")
    trail = [card.point_of(*place).toPoint() for place in [(0.3, 0.5), (2.3, 0.5), (2.3, 2.1)]]
    iris.drag(card.viewport(), trail)
    assert iris.study.selection.units.tolist() == units


def test_a_bar_selects_its_row_and_the_table_sorts(iris):
    assert iris.click("row-loss", 149).study.selection.rows.tolist() == [149]
    iris.menu("Select all").settle()
    view, model = iris.window.rows.view, iris.window.rows.model
    column = next(at for at, field in enumerate(model.fields) if field.heading.startswith("Loss"))
    header = view.horizontalHeader()
    QTest.mouseClick(header.viewport(), LEFT, PLAIN, QPoint(header.sectionViewportPosition(column) + 20, 5))
    iris.settle()
    assert (np.diff(iris.study.losses.rows[model.rows]) >= 0).all()
    assert model.data(model.index(0, 0)) == str(iris.study.losses.rows.argmin() + 1)


def test_search_name_export_and_exclude(app, table_file, tmp_path):
    app.open(table_file("name,x,y\nÅland,1.5,2\nPoland,2.5,1\nPerú,4.5,7\nChile,3.5,5\n")).menu("Find a row")
    QTest.keyClicks(app.window.rows.search, "LAND")
    assert app.settle().study.selection.rows.tolist() == [0, 1]
    dialog = app.press("Name…").dialog(QInputDialog)
    dialog.setTextValue("North")
    dialog.accept()
    app.press("Clear").settle().choose(app.window.rows.named, "North").settle()
    app.press("Export…").pick_file(tmp_path / "north.csv").settle()
    assert pd.read_csv(tmp_path / "north.csv")["name"].tolist() == ["Åland", "Poland"]
    assert app.press("Exclude").menu("Train").settle().study.som.rows.tolist() == [2, 3]


def test_zoom_and_pan_are_shared_and_a_panel_enlarges(iris):
    card, point = iris.card("u-matrix"), iris.point("u-matrix", 20)
    wheel = QWheelEvent(
        QPointF(point),
        QPointF(),
        QPoint(),
        QPoint(0, 480),
        Qt.MouseButton.NoButton,
        Modifier.ControlModifier,
        Qt.ScrollPhase.NoScrollPhase,
        False,
    )
    QApplication.sendEvent(card.viewport(), wheel)
    zoomed = iris.settle().card("unit-loss").frame.view
    assert zoomed[2] - zoomed[0] < 3
    QTest.keyClick(card, Key.Key_Down, Modifier.AltModifier)
    assert iris.settle().card("labels").frame.view[1] == pytest.approx(zoomed[1] + 1)
    assert iris.click("labels", 26).study.selection.units.tolist() == [26]
    QTest.keyClick(iris.card("labels"), Key.Key_Return)
    assert list(iris.settle().board.cards) == ["labels"]
    assert iris.card("labels").width() > 900
    assert len(iris.press("Show all panels").settle().board.cards) > 6


def test_the_keyboard_reaches_and_selects_units(iris):
    iris.window.tabs.looks.controls["hits"].setFocus()
    for _ in range(60):
        QTest.keyClick(iris.window.focusWidget(), Key.Key_Tab)
        if iris.window.panel_in_focus == "labels":
            break
    for key in (Key.Key_Right, Key.Key_Right, Key.Key_Down, Key.Key_Space):
        QTest.keyClick(iris.window.focusWidget(), key)
    assert iris.study.selection.units.tolist() == [7]


def test_planes_are_ordered_and_scales_are_set_and_shared(iris):
    def planes():
        return [key[6:] for key in iris.settle().board.page.slots if key.startswith("plane:")]

    names = iris.study.som.variable_names
    assert planes() == [names[at] for at in np.argsort(-iris.study.losses.variables)]
    iris.choose(iris.control("order"), "name")
    assert planes() == sorted(names)
    iris.choose(iris.control("order"), "similarity")
    assert abs(planes().index("petal_length_cm") - planes().index("petal_width_cm")) == 1
    iris.menu("One joint scale").settle()
    assert len({iris.panel(f"joint:{name}").bar.ends for name in names}) == 1

    iris.window.menus.show_for_panel(iris.panel("u-matrix"), QPoint(300, 300))
    menu = iris.dialog(QMenu)
    next(action for action in menu.actions() if action.text() == "Colour limits…").trigger()
    menu.close()
    dialog = iris.dialog(QDialog)
    QTest.keyClicks(iris.control("low", dialog), "0")
    QTest.keyClicks(iris.control("high", dialog), "5")
    assert iris.press("OK", dialog).settle().panel("u-matrix").bar.ends == (0, 5)


def test_a_drag_is_one_step_to_undo(iris):
    iris.drag_slider(iris.control("sigma").slider, range(5, 50, 5))
    assert iris.menu("Undo").study.loss.sigma is None
    assert not iris.session.unsaved


def test_a_click_on_the_sweep_sets_the_sliders(iris):
    default = iris.study.sigma
    assert iris.menu("Sweep").settle().click("sweep-unit-5", 0).study.sigma == 4 * default
    iris.choose(iris.control("sweep"), "ε").settle().click("sweep-variable-1", 0)
    assert (iris.study.sigma, iris.control("epsilon").box.text()) == (4 * default, "0.6")


def test_noise_is_drawn_muted_and_dropped_in_one_action(launch):
    frame = example("iris").frame.assign(noise=np.random.default_rng(0).normal(size=150))
    app = launch(Study(as_table(frame)))
    colours = app.panel("variable-loss").marks[0].colours
    assert len(np.unique(colours[:3], axis=0)) == 1
    assert (colours[-1] != colours[0]).all()
    app.menu("Sweep").press("Retrain without noise").settle()
    assert "noise" not in app.study.som.variable_names
    assert "petal_length_cm" in app.study.som.variable_names


def test_enhancing_by_slider_and_by_hand_then_adopting_and_going_back(iris):
    som = iris.menu("Enhance").settle().study.som
    np.testing.assert_array_equal(iris.panel("enhanced-u-matrix").values, somlens.enhance(som).som.u_matrix)
    assert iris.click("strip-1", 0).study.enhancing.count == 1
    QTest.keyClick(iris.window.tabs.bar.count.slider, Key.Key_Right)
    QTest.keyClick(iris.control("alpha").slider, Key.Key_PageUp)
    assert iris.settle().panel("enhanced-u-matrix").caption == "enhanced, n 2, α 2.5"
    dialog = iris.press("Pick…").dialog(QDialog)
    dialog.findChild(QListWidget).item(1).setCheckState(Qt.CheckState.Checked)
    iris.press("OK", dialog).press("Use enhanced map").settle().menu("Overview").settle()
    focus = ["sepal_width_cm", "petal_length_cm", "petal_width_cm"]
    expected = somlens.enhance(som, alpha=2.5, focus=focus).som
    np.testing.assert_array_equal(iris.panel("u-matrix").values, expected.u_matrix)
    assert iris.press("Back to plain").settle().panel("u-matrix").som is som


def test_clusters_are_chosen_clicked_and_drawn_on_every_map(launch):
    app = launch(example_path("wine")).menu("Clusters").settle()
    assert "separate groups" in app.window.tabs.notice.text()
    np.testing.assert_array_equal(app.panel("clusters").values, somlens.cluster(app.study.som).units)
    app.type(app.control("clusters"), "4").settle().click("clusters", 0)
    units = app.panel("clusters").values
    assert units.max() == 3
    np.testing.assert_array_equal(app.study.selection.units, np.flatnonzero(units == units[0]))
    assert "Stability" in [field.heading for field in app.window.rows.model.fields]
    app.press("Cluster borders").menu("Overview").settle()
    assert all(len(app.panel(key).marks) == 3 for key in ("u-matrix", "labels", "unit-loss"))


@pytest.mark.parametrize("tab", ["Overview", "Enhance", "Clusters"])
def test_one_cloud_is_called_one_cloud(launch, tab):
    app = launch(Study(as_table(np.random.default_rng(0).normal(size=(200, 3))))).menu(tab).settle()
    assert "one continuous cloud" in app.window.tabs.notice.text()


def test_a_size_is_chosen_from_the_sweep_of_sizes(iris):
    sizes = iris.menu("Quality").settle().panel("size-fit").numbers()
    iris.click("size-fit", 0).menu("Train").settle()
    assert iris.study.som.shape == tuple(sizes.iloc[0, :2])
    assert iris.study.som.quantization_error == sizes["quantization error"][0]


def test_the_rows_that_a_selection_brought_up_go_with_it(iris):
    assert iris.click("labels", int(iris.study.som.best_units[0])).window.rows.isVisible()
    assert not iris.menu("Clear selection").window.rows.isVisible()
    iris.menu("Rows").settle().click("labels", int(iris.study.som.best_units[0]))
    assert iris.menu("Clear selection").window.rows.isVisible()


def test_no_bar_stands_over_rows_that_were_left_out(iris):
    iris.session.change(lambda study: replace(study, table=study.table.excluding(range(50, 100))))
    bars = iris.menu("Train").settle().panel("row-loss").marks[0].polygons
    assert bars[:, :, 0].mean(axis=1).tolist() == [*range(1, 51), *range(101, 151)]
