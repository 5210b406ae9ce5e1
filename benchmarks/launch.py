"""From starting the program to the first maps of an example, against an empty pyqtgraph window."""

import os
import subprocess
import sys
import tempfile
from functools import partial

from benchmarks.timing import seconds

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
        environment = {**os.environ, "XDG_CONFIG_HOME": folder, "XDG_DATA_HOME": folder}
        if sys.platform == "linux" and "DISPLAY" not in environment:
            environment["QT_QPA_PLATFORM"] = "offscreen"
        start = partial(subprocess.run, env=environment, check=True, capture_output=True)
        empty, ours = (seconds(partial(start, [sys.executable, "-c", code]), 5) for code in (_EMPTY, _OURS))
    print(
        f"Launch to the first maps (target: at most 2.5×): {ours:.2f} s, {ours / empty:.1f}× an empty window"
    )


if __name__ == "__main__":
    main()
