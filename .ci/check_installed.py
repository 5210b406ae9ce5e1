"""Tries the somlens that is installed for the Python that runs this, as a new user would."""

import os
import subprocess
import sys
import time
from importlib.metadata import files
from pathlib import Path
from tempfile import TemporaryDirectory

import somlens
from somlens.examples import EXAMPLES, example_path

RESULTS = "overview.png overview.svg overview.pdf variables.csv units.csv rows.csv summary.json study.somlens"


def check_files() -> None:
    assert Path(somlens.__file__).is_relative_to(sys.prefix), f"{somlens.__file__} is not an installed copy"
    shipped = {file.name for file in files("somlens")}
    assert not {"LICENSE", "NOTICES.md", "CREDITS.md", "Apache-2.0.txt", "py.typed"} - shipped


def check_analyze(folder: Path) -> None:
    command = Path(sys.executable).with_name("somlens")
    subprocess.run([command, "analyze", example_path("wine"), "--out", folder], check=True)
    for name in [*RESULTS.split(), "report.html"]:
        assert (folder / name).stat().st_size, name


def check_window() -> None:
    from PySide6.QtWidgets import QApplication, QCommandLinkButton

    for name in EXAMPLES:
        window = somlens.view(block=False)
        assert not window.windowIcon().pixmap(32).isNull(), "The window has no icon"
        next(each for each in window.findChildren(QCommandLinkButton) if each.text().lower() == name).click()
        deadline = time.monotonic() + 120
        while not (window.session.mapped and window.settled):
            assert time.monotonic() < deadline, f"The example {name} gave no map"
            QApplication.processEvents()
            time.sleep(0.01)
        window.close_now()


if __name__ == "__main__":
    with TemporaryDirectory() as home:
        os.environ.update(QT_QPA_PLATFORM="offscreen", XDG_CONFIG_HOME=home, XDG_DATA_HOME=home)
        check_files()
        check_analyze(Path(home, "results"))
        check_window()
    print(f"The installed somlens {somlens.__version__} works.")
