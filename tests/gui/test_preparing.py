"""The import view and the list of columns."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

import somlens
from somlens.examples import example_path
from somlens.gui.import_view import ImportView
from tests.gui.driver import LEFT, PLAIN
from tests.support import example


def click_rows(view, *rows):
    for count, row in enumerate(rows):
        modifiers = Qt.KeyboardModifier.ControlModifier if count else PLAIN
        QTest.mouseClick(
            view.viewport(), LEFT, modifiers, view.visualRect(view.model().index(row, 1)).center()
        )


def test_a_clean_file_asks_nothing(iris):
    assert not iris.dialogs(ImportView)


def test_an_ambiguous_file_opens_the_import_view_and_leaves_the_open_study(iris, table_file):
    view = iris.open(table_file("name\tx\ty\nA\t1,234\t1\nB\t2,345\t2\nC\t3,456\t5\n")).dialog(ImportView)
    assert "1,234" in view.problem.text()
    assert "2,345" in view.lines.toPlainText()
    assert iris.study.table.source == "iris.csv"
    iris.choose(iris.control("decimal", view), "comma").settle().press("Train", view).settle()
    assert iris.study.som.table.frame["x"].tolist() == [1.234, 2.345, 3.456]


def test_a_missing_marker_rereads_the_file_and_keeps_the_users_roles(app, table_file):
    app.open(table_file("x,y,z\n1.5,2,3\n-999,4,1\n2.5,1,7\n3.5,9,2\n"))
    app.session.set_columns(["z"], role="passive")
    view = app.menu("Prepare the data…").dialog(ImportView)
    app.type(app.control("missing", view), "-999").settle()
    assert view.columns.summaries[0].missing == 1
    assert app.study.table.roles["z"] == "passive"
    app.press("Undo", view).settle()
    assert app.study.table.frame["x"][1] == -999
    assert app.control("missing", view).text() == ""


def test_several_columns_are_changed_at_once_and_planes_stay_in_original_units(iris):
    view = iris.menu("Prepare the data…").settle().dialog(ImportView)
    assert sum(view.columns.summaries[0].counts) == 150
    click_rows(view.column_view, 2, 3)
    iris.choose(iris.control("transform", view), "log10").type(iris.control("weight", view), "2")
    assert iris.study.out_of_date
    iris.press("Train", view).settle()
    table = example("iris").with_columns(["petal_length_cm", "petal_width_cm"], transform="log10", weight=2)
    np.testing.assert_array_equal(iris.study.som.weights, somlens.train(table).weights)
    assert iris.panel("plane:petal_length_cm").bar.ends == pytest.approx((1.4, 6), abs=0.3)


def test_rows_are_excluded_and_included(iris):
    view = iris.menu("Prepare the data…").dialog(ImportView)
    view.tabs.setCurrentIndex(1)
    click_rows(view.row_view, 1, 4)
    iris.press("Exclude selected rows", view)
    click_rows(view.row_view, 4)
    iris.press("Include selected rows", view).press("Train", view).settle()
    assert set(range(150)) - set(iris.study.som.rows) == {1}


def test_ticking_a_text_column_trains_on_it_with_one_loss_and_can_be_undone(launch):
    app = launch(example_path("penguins"))
    view = app.window.sidebar.view
    QTest.mouseClick(
        view.viewport(), LEFT, PLAIN, view.visualRect(view.model().index(1, 0)).topLeft() + QPoint(10, 10)
    )
    app.menu("Train").settle()
    assert app.panel("variable-loss").numbers()["variable"].tolist()[:2] == ["island", "bill_length_mm"]
    assert [name for name, _ in app.panel("plane:island").legend] == ["Biscoe", "Dream", "Torgersen"]
    app.menu("Undo").menu("Undo").settle()
    assert (app.study.som.data.shape[1], app.study.out_of_date) == (4, False)
    assert app.menu("Redo").menu("Redo").settle().study.som.data.shape[1] == 7


def test_pasted_cells(app):
    QGuiApplication.clipboard().setText("name\tx\ty\nÅland\t1,5\t10,5\nPerú\t3,5\t30,5\nChile\t4,75\t20,5\n")
    app.press("Paste cells").settle()
    QGuiApplication.clipboard().clear()
    assert app.study.som.table.frame["x"].tolist() == [1.5, 3.5, 4.75]


def test_train_waits_for_a_setting_that_was_just_typed(app, table_file):
    app.open(table_file("x,y\n1.5,2\n-999,4\n2.5,1\n3.5,9\n"))
    view = app.menu("Prepare the data…").dialog(ImportView)
    app.type(app.control("missing", view), "-999").press("Train", view).settle()
    assert np.isnan(app.study.som.data).sum() == 1
