"""`python -m resources.screenshots` redraws the docs' pictures from the real window.

With a folder as its argument, it draws every tab and dialog there instead, to be looked over.
QT_SCALE_FACTOR=2 gives them at double scale.
"""

import os
import sys
import tempfile
from itertools import product
from pathlib import Path

import pandas as pd
from PySide6.QtWidgets import QDialog

from somlens.examples import example_path
from somlens.gui.app import run
from somlens.gui.theme import apply_theme
from somlens.panels.pages import PAGES
from tests.gui.driver import Driver, spin
from tests.support import clustered

HERE = Path(__file__).parent


def shoot(app: Driver, path: Path, *, dialog: bool = False) -> None:
    app.settle()
    spin(200)
    widget = app.dialog(QDialog) if dialog else app.window
    widget.grab().save(str(path))
    if dialog:
        widget.reject()


def for_docs(app: Driver) -> None:
    app.window.resize(1366, 768)
    app.open(example_path("votes"))
    for tab in ("overview", "sweep", "enhance", "clusters"):
        shoot(app.menu(tab.title()), HERE / f"{tab}.png")


def for_review(app: Driver, folder: Path, scratch: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    wide, broken = scratch / "wide.csv", scratch / "broken.csv"
    broken.write_text("length,width\n" + "1.5,2\n2.5,3\n" * 5 + "3,4,5\n")
    pd.DataFrame(clustered(300, 200)).add_prefix("measurement_").to_csv(wide, index=False)
    for (width, height), theme in product([(1366, 768), (1920, 1080)], ["light", "dark"]):
        apply_theme(theme)
        app.window.resize(width, height)
        app.session.begin(None)
        shoot(app, folder / f"{width}-{theme}-start.png")
        app.window.documents.open(broken)
        shoot(app, folder / f"{width}-{theme}-unreadable.png", dialog=True)
        app.window.report(ValueError("an example of an unexpected error"))
        shoot(app, folder / f"{width}-{theme}-error.png", dialog=True)
        app.open(wide).session.set(method="online", epochs=500)
        app.session.train()
        spin(1500)
        app.window.grab().save(str(folder / f"{width}-{theme}-busy.png"))
        for table in (example_path("penguins"), wide):
            name = f"{width}-{theme}-{table.stem}"
            app.session.begin(None)
            app.open(table)
            for tab in PAGES:
                shoot(app.menu(tab.title()), folder / f"{name}-{tab}.png")
            shoot(app.menu("Prepare the data…"), folder / f"{name}-prepare.png", dialog=True)
            shoot(app.menu("Export figure…"), folder / f"{name}-export.png", dialog=True)
            shoot(app.menu("Overview").settle().click("labels", 7), folder / f"{name}-selection.png")
            app.menu("Place new rows…").pick_file(table)
            shoot(app, folder / f"{name}-placed.png", dialog=True)
            app.menu("Clear selection")


def main() -> None:
    if sys.platform == "linux" and "DISPLAY" not in os.environ:
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(XDG_CONFIG_HOME=scratch, XDG_DATA_HOME=scratch)
        app = Driver(run(block=False))
        apply_theme("light")
        for_review(app, Path(sys.argv[1]), Path(scratch)) if sys.argv[1:] else for_docs(app)
        app.window.close_now()


if __name__ == "__main__":
    main()
