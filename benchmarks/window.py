"""The real window: pictures under a dragged slider, stalls and Cancel. Row counts choose the tables."""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from PySide6.QtCore import QCoreApplication, QEvent, Qt, QTimer

from benchmarks.planted import SHARED_DATA
from benchmarks.timing import blobs
from somlens.examples import example_path
from somlens.figures.settings import FORMATS, FigureSettings
from somlens.gui.app import as_main_program, run
from somlens.gui.export_dialog import FigureRequest
from somlens.panels.losses import At
from somlens.study.selection import Selection
from somlens.study.writing import save_table
from tests.gui.driver import Driver, spin, wait_until

_DRAG_SECONDS = _JOB_SECONDS = 3.0


class Stalls:
    """The longest time for which the event loop did not turn."""

    def __init__(self) -> None:
        self._timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._timer.start()
        self.restart()

    def restart(self) -> None:
        self._last, self.longest = time.perf_counter(), 0.0

    def _tick(self) -> None:
        now = time.perf_counter()
        self._last, self.longest = now, max(self.longest, now - self._last)


def drag(app: Driver, name: str) -> str:
    """Moves the slider 125 times a second, as a mouse does, and times each finished new picture."""
    slider, moved, pictures = app.control(name).slider, {}, []

    def changed() -> None:
        moved[At.of(app.study).caption] = now

    def drawn() -> None:
        panel = app.board.cards["unit-loss"].panel
        if panel.caption in moved and (not pictures or pictures[-1][0] is not panel):
            QCoreApplication.sendPostedEvents(None, QEvent.Type.UpdateRequest)  # onto the screen
            pictures.append((panel, time.perf_counter(), time.perf_counter() - moved[panel.caption]))

    app.board.drawn.connect(drawn)
    app.session.changed.connect(changed)
    slider.setSliderDown(True)
    start, first = time.perf_counter(), slider.value()
    while (now := time.perf_counter()) - start < _DRAG_SECONDS:
        step = round(((now - start) / 0.008) % 120)
        slider.setValue(first + min(step, 120 - step) * (1 if name == "sigma" else -3))
        spin(8)
    slider.setSliderDown(False)
    app.session.changed.disconnect(changed)
    app.board.drawn.disconnect(drawn)
    gaps, delays = np.diff([each[1] for each in pictures]), [each[2] for each in pictures]
    kind = "previews" if pictures[-1][0].preview else "exact pictures"
    return (
        f"{len(pictures) / _DRAG_SECONDS:.0f} {kind} a second, at most {1000 * gaps.max():.0f} ms apart; "
        f"slider to picture {1000 * np.median(delays):.0f} ms"
    )


def _drags(app: Driver, files: dict[str, Path]) -> None:
    print("Dragging on the Overview (targets: 30 exact pictures a second to 2,000 rows; one every 100 ms)")
    for name, path in files.items():
        app.session.begin(None)
        app.window.documents.open(path)
        wait_until(lambda: app.session.mapped and all(task.peek() for task in app.board.page.wants[-2:]), 300)
        spin(500)
        for symbol, setting in (("σ", "sigma"), ("ε", "epsilon")):
            print(f"  {name}, {symbol}: {drag(app, setting)}", flush=True)


def _jobs(app: Driver, path: Path, folder: Path) -> dict[str, Callable[[], object]]:
    window, session = app.window, app.session

    def reopen() -> None:
        session.begin(None)
        window.documents.open(path)

    def select() -> None:
        session.select(Selection.of_units(app.study.som, np.arange(app.study.som.lattice.size // 2)))
        window.rows.view.sortByColumn(6, Qt.SortOrder.DescendingOrder)

    def save() -> None:
        window.documents.path = folder / "study.somlens"
        window.documents.save()

    def export(action: str, name: str) -> None:
        (folder / name).unlink(missing_ok=True)
        app.menu(action).pick_file(folder / name)

    def figure(name: str) -> None:
        request = FigureRequest(app.study, "overview", None, FigureSettings())
        window.exports.write(folder / name, partial(request.save, folder / name))

    return {
        "open": reopen,
        **{
            tab.lower(): partial(app.menu, tab)
            for tab in ("Variables", "Sweep", "Enhance", "Clusters", "Quality")
        },
        "select": select,
        "save": save,
        "reopen": partial(window.documents.open, folder / "study.somlens"),
        "copy": partial(window.exports.copy, "overview"),
        **{kind: partial(figure, f"figure.{kind}") for kind in FORMATS},
        "xlsx": partial(export, "Export result tables…", "tables.xlsx"),
        "tables": partial(export, "Export result tables…", "tables.csv"),
        "report": partial(export, "Write a report…", "report.html"),
    }


def _responsiveness(app: Driver, name: str, path: Path, folder: Path) -> None:
    """Each job runs until it is done or for three seconds, and is then cancelled."""
    stalls, longest, cancels = Stalls(), {}, {}
    for job, start in _jobs(app, path, folder).items():
        app.session.resume()
        if job in ("xlsx", "tables", "report"):
            start()  # Qt's own file dialog is not what is measured
            stalls.restart()
        else:
            stalls.restart()
            start()
        if job == "open":
            wait_until(lambda: app.session.mapped, 300)
        begun = time.perf_counter()
        spin(150)
        wait_until(lambda begun=begun: app.window.settled or time.perf_counter() - begun > _JOB_SECONDS)
        if not app.session.jobs.idle:
            asked = time.perf_counter()
            app.session.cancel()
            wait_until(lambda: app.session.jobs.idle)
            cancels[job] = time.perf_counter() - asked
        longest[job] = stalls.longest
    for what, times in (("stalls", longest), ("Cancel", cancels)):
        listed = ", ".join(f"{job} {1000 * each:.0f}" for job, each in times.items())
        print(f"  {name}, {what} in ms: {listed or 'every job was done in time'}", flush=True)
    app.session.select(Selection())


def main() -> None:
    if not os.environ.get("DISPLAY") and sys.platform == "linux":
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ.update(XDG_CONFIG_HOME=name, XDG_DATA_HOME=name)
        files = {"votes": example_path("votes")}
        if (SHARED_DATA / "diamonds.csv").exists() and not sys.argv[1:]:
            files["diamonds"] = SHARED_DATA / "diamonds.csv"
        for rows, variables in ((2_000, 12), (200, 2_000), (50_000, 20), (1_000_000, 20)):
            label = f"{rows:,} × {variables:,}"
            if not sys.argv[1:] or str(rows) in sys.argv[1:]:
                files[label] = folder / f"{rows}.csv"
                save_table(pd.DataFrame(blobs(rows, variables).round(4)).add_prefix("v"), files[label])
        app = Driver(run(block=False))
        app.window.resize(1366, 768)
        with as_main_program(app.window):
            _drags(app, files)
            print("Longest stalls (target: under 50 ms) and Cancel (target: within 200 ms)")
            for label, path in files.items():
                _responsiveness(app, label, path, folder)
            app.window.close_now()


if __name__ == "__main__":
    main()
