"""Saving, closing, recovering, placing rows and writing results."""

import shutil

import numpy as np
import pandas as pd
import pytest
from PySide6.QtWidgets import QMessageBox

from somlens.examples import example_path
from somlens.gui.placement import PlacementDialog
from somlens.maps import training
from tests.gui.driver import wait_until


def test_a_saved_study_reopens_as_it_was_without_training(iris, launch, tmp_path, monkeypatch):
    iris.type(iris.control("sigma").box, "2").click("labels", 0).menu("Variables").settle()
    shown = {key: card.panel for key, card in iris.board.cards.items()}
    iris.menu("Save study").pick_file(tmp_path / "flowers").settle()
    assert not iris.session.unsaved
    iris.window.close()

    monkeypatch.delattr(training, "_steps")
    again = launch(tmp_path / "flowers.somlens")
    assert again.window.tabs.name == "variables"
    assert again.window.rows.isVisible()
    np.testing.assert_array_equal(again.study.selection.rows, iris.study.selection.rows)
    for key, panel in shown.items():
        pd.testing.assert_frame_equal(again.panel(key).numbers(), panel.numbers(), check_exact=True)


def test_closing_asks_about_unsaved_work(iris, tmp_path):
    iris.session.set(epsilon=0.7)
    iris.window.close()
    iris.answer("Cancel")
    assert iris.window.isVisible()
    iris.window.close()
    iris.answer("Save")
    iris.pick_file(tmp_path / "kept.somlens")
    wait_until(lambda: not iris.window.isVisible())
    assert (tmp_path / "kept.somlens").exists()


def test_a_failed_save_keeps_the_window_and_the_work(iris, tmp_path):
    iris.session.set(epsilon=0.7)
    iris.window.documents.path = tmp_path / "gone" / "study.somlens"
    iris.window.close()
    iris.answer("Save")
    assert "Cannot write" in iris.answer()
    assert iris.window.isVisible()
    assert iris.session.unsaved


def test_unsaved_work_is_recovered_after_a_crash_but_not_after_closing(iris, launch, tmp_path):
    iris.session.set(epsilon=0.7)
    iris.window.documents.recovery.timer.start(0)
    wait_until(lambda: any((tmp_path / "private").glob("*.somlens")))
    (copy,) = (tmp_path / "private").glob("*.somlens")
    assert not launch().dialogs(QMessageBox)  # its window is still running
    left = shutil.copy(copy, tmp_path)  # what a crash leaves
    iris.window.close_now()
    assert not copy.exists()

    shutil.copy(left, copy)
    after = launch()
    assert "Recover" in after.answer("Recover")
    assert after.settle().study.loss.epsilon == 0.7
    assert after.session.unsaved
    assert copy.exists()


def test_a_damaged_study_gets_a_message_and_leaves_the_open_one(iris, table_file):
    assert "broken.somlens" in iris.open(table_file("PK nothing", "broken.somlens")).answer()
    assert iris.study.table.source == "iris.csv"


def test_the_layout_is_remembered(iris, launch):
    iris.menu("Sidebar").menu("Rows").window.close()
    again = launch(example_path("iris"))
    assert (again.window.sidebar.isVisible(), again.window.rows.isVisible()) == (False, True)


def test_new_rows_are_placed_with_poor_fits_first(iris, table_file, tmp_path):
    text = "petal_width_cm,petal_length_cm,sepal_width_cm,sepal_length_cm\n0.2,1.4,3.5,5.1\n9.5,9.5,9.5,0.5\n"
    dialog = iris.menu("Place new rows…").pick_file(table_file(text)).dialog(PlacementDialog)
    assert dialog.model.rows.tolist() == [1, 0]
    assert dialog.model.data(dialog.model.index(0, 4)) == "yes"
    iris.press("Save…", dialog).pick_file(tmp_path / "placed.csv").settle()
    assert pd.read_csv(tmp_path / "placed.csv")["unit"][0] == iris.study.som.best_units[0]


@pytest.mark.parametrize(
    ("action", "name", "written"),
    [
        ("Export result tables…", "results.xlsx", "results.xlsx"),
        ("Export result tables…", "results.csv", "results/rows.csv"),
        ("Export the panels' numbers…", "panels.xlsx", "panels.xlsx"),
        ("Write a report…", "report", "report.html"),
    ],
)
def test_results_are_written(iris, tmp_path, action, name, written):
    iris.menu(action).pick_file(tmp_path / name).settle()
    assert (tmp_path / written).stat().st_size > 5000


def test_an_export_never_replaces_the_open_table(app, table_file):
    text = example_path("iris").read_text()
    path = table_file(text)
    app.open(path).menu("Select all").menu("Export selected rows…").pick_file(path)
    assert "would replace the table" in app.answer()
    assert path.read_text() == text


def test_a_map_goes_out_and_comes_back_as_som_pak(iris, tmp_path):
    som = iris.study.som
    iris.menu("Export as a SOM_PAK map…").pick_file(tmp_path / "iris.cod").settle()
    iris.menu("Import a SOM_PAK map…").pick_file(tmp_path / "iris.cod").settle()
    assert iris.study.som is not som
    np.testing.assert_allclose(iris.panel("u-matrix").values, som.u_matrix, rtol=1e-5)
