"""Background work: order, cancelling, failure and closing."""

from threading import Event

import numpy as np
import pytest
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMessageBox

import somlens
from somlens.base.progress import report
from somlens.examples import example_path
from somlens.gui.jobs import Jobs
from somlens.information import loss
from somlens.study.study import Study
from somlens.tables.read import as_table
from tests.gui.driver import spin, wait_until
from tests.support import clustered


def test_a_newer_request_replaces_the_waiting_one_and_the_running_one_is_shown(qtbot):
    owner, gate, shown = QObject(), Event(), []
    jobs = Jobs(owner)
    jobs.submit("kind", lambda: gate.wait() and 1, shown.append)
    jobs.submit("kind", lambda: 2, shown.append)
    jobs.submit("kind", lambda: 3, shown.append)
    gate.set()
    wait_until(lambda: jobs.idle)
    jobs.close()
    assert shown == [1, 3]


@pytest.fixture
def endless_training(iris):
    iris.session.set(method="online", epochs=100_000)
    return iris.menu("Train")


def test_the_map_is_seen_forming_and_cancel_brings_the_last_one_back(endless_training):
    app, seen = endless_training, set()
    old = app.study.som
    wait_until(lambda: seen.add(app.panel("u-matrix").values.tobytes()) or len(seen) > 3)
    assert app.panel("u-matrix").caption == "training…"
    wait_until(app.window.status.progress.cancel.isVisible)
    assert app.window.status.progress.doing.text() == "Training…"
    app.press("Cancel").settle().press("Resume").settle()
    assert app.panel("u-matrix").som is old


def test_closing_in_mid_job_ends_the_workers(endless_training):
    spin(50)
    endless_training.window.close()
    endless_training.answer("Don't save")
    assert not endless_training.window.isVisible()  # the fixture looks for threads


def test_a_result_for_a_replaced_table_is_dropped(endless_training):
    app = endless_training
    app.window.documents.open(example_path("wine"))
    app.answer("Don't save")
    assert app.settle().panel("u-matrix").som.data.shape == (178, 13)


def test_panels_for_earlier_settings_fade_and_say_so(iris, monkeypatch):
    def endless(*_):
        while not Event().wait(0.005):
            report(0.5)

    caption = iris.panel("unit-loss").caption
    with monkeypatch.context() as patch:
        patch.setattr(loss, "unit_losses", endless)
        iris.session.set(sigma=3)
        wait_until(lambda: iris.card("unit-loss").stale and iris.window.status.progress.cancel.isVisible())
        iris.press("Cancel").settle()
    assert iris.panel("unit-loss").caption == caption
    assert not iris.card("u-matrix").stale
    iris.press("Resume").settle()
    assert (iris.panel("unit-loss").caption, iris.card("unit-loss").stale) == ("σ 3, ε 0.99", False)


def test_an_error_in_a_worker_is_shown_and_logged_and_the_work_is_kept(iris, monkeypatch, caplog):
    with monkeypatch.context() as patch:
        patch.setattr(loss, "unit_losses", lambda *_: 1 / 0)
        iris.session.set(sigma=3)
        assert "Traceback" in iris.settle().dialog(QMessageBox).detailedText()
    assert "ZeroDivisionError" in iris.answer()
    assert "ZeroDivisionError" in caplog.text
    iris.session.set(sigma=2)
    assert iris.settle().panel("unit-loss").caption == "σ 2, ε 0.99"


def test_a_large_table_shows_marked_previews_and_then_exact_results(launch):
    app, shown = launch(Study(as_table(clustered(8000, 4)))), []
    app.board.builder.built.connect(lambda panels: shown.extend(p for p in panels if p.key == "unit-loss"))
    app.session.set(sigma=1.5)
    som = app.settle().study.som
    preview, exact = shown
    assert "of 8,000 rows" in preview.preview
    assert not exact.preview
    np.testing.assert_array_equal(exact.values, somlens.information_loss(som.data, som.weights, 1.5).units)
    assert np.corrcoef(preview.values, exact.values)[0, 1] > 0.98
