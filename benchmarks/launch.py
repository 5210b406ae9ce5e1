"""From starting the program to the first maps of an example, against an empty pyqtgraph window."""

import compileall
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import somlens

_EMPTY = """
import os, PySide6.QtWidgets, pyqtgraph
application = pyqtgraph.mkQApp()
window = pyqtgraph.GraphicsLayoutWidget(show=True)
application.processEvents()
os._exit(0)
"""
_OURS = """
import os, somlens.cli
from somlens.examples import example_path
from somlens.gui.app import run
window = run(example_path("votes"), block=False)
board = window.tabs.board

def drawn():
    if board.cards and all(board.builder.panel(key) for key in board.cards):
        window.repaint()
        os._exit(0)

board.drawn.connect(drawn)
from PySide6.QtWidgets import QApplication
from somlens.gui.app import as_main_program
with as_main_program(window):
    QApplication.exec()
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        settings = f"{folder}/settings"
        environment = {**os.environ, "XDG_CONFIG_HOME": settings, "XDG_DATA_HOME": settings}
        if sys.platform == "linux" and "DISPLAY" not in environment:
            environment["QT_QPA_PLATFORM"] = "offscreen"

        def launch(code: str) -> float:
            """Every launch is a first one: it finds no settings, and leaves no compiled code."""
            start = time.perf_counter()
            subprocess.run([sys.executable, "-B", "-c", code], env=environment, cwd=folder, check=True)
            shutil.rmtree(settings, ignore_errors=True)
            return time.perf_counter() - start

        def ratio() -> str:
            empty, ours = np.median([(launch(_EMPTY), launch(_OURS)) for _ in range(7)], axis=0)
            return f"{ours:.2f} s, {ours / empty:.1f}× an empty window"

        copy = Path(folder, "somlens")
        shutil.copytree(Path(somlens.__file__).parent, copy, ignore=shutil.ignore_patterns("__pycache__"))
        print("First launch to the maps of an example (target: at most 2.5×)")
        print(f"  from a clone, with nothing compiled: {ratio()}", flush=True)
        compileall.compile_dir(copy, quiet=1)
        print(f"  compiled, as pip leaves it: {ratio()}")


if __name__ == "__main__":
    main()
