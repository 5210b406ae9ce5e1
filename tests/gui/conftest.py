import gc
import threading

import pytest
from PySide6.QtCore import QEvent, QSettings
from PySide6.QtWidgets import QApplication, QMessageBox

from somlens.examples import example_path
from somlens.gui import recovery
from somlens.gui.app import run
from somlens.gui.theme import apply_theme
from tests.gui.driver import Driver


@pytest.fixture
def launch(qtbot, tmp_path, monkeypatch):
    """Opens windows with preferences of their own, and checks that they end cleanly."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "preferences"))
    (tmp_path / "private").mkdir()
    monkeypatch.setattr(recovery, "data_folder", lambda: tmp_path / "private")
    apply_theme("light")
    drivers = []

    def start(source=None):
        window = run(source, block=False)
        window.resize(1366, 768)
        window.activateWindow()
        drivers.append(Driver(window))
        return drivers[-1].settle()

    yield start
    unanswered = [box.text() for box in drivers[0].dialogs(QMessageBox)]
    for driver in drivers:
        driver.session.jobs.close()
    for window in QApplication.topLevelWidgets():
        if hasattr(window, "close_now"):
            window.close_now()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    assert not unanswered
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("somlens-job")]


@pytest.fixture
def app(launch):
    return launch()


@pytest.fixture
def iris(launch):
    return launch(example_path("iris"))


@pytest.fixture
def table_file(tmp_path):
    def write(text, name="table.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write
