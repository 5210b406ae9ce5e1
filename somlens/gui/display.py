"""Finding out, before Qt would abort, that a window cannot be shown."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QMessageLogContext, QtMsgType, qInstallMessageHandler

from somlens.base.errors import SomlensError

LIBRARIES = (
    "libegl1 libgl1 libglib2.0-0 libfontconfig1 libdbus-1-3 libxkbcommon0 "
    "libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libxkbcommon-x11-0"
)
INSTALL = f"On Debian or Ubuntu, run: sudo apt-get install {LIBRARIES}"
_WITHOUT = "“somlens analyze FILE --out FOLDER” works without one."


def check_display() -> None:
    named = any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    if sys.platform.startswith("linux") and not named:
        raise SomlensError(f"There is no display to open the window on. {_WITHOUT}")


@contextmanager
def explaining_failure() -> Iterator[None]:
    """Qt ends the process if it cannot reach the display. This has it leave with a sentence instead."""
    said: list[str] = []

    def listen(kind: QtMsgType, _context: QMessageLogContext, message: str) -> None:
        said.append(message)
        if kind == QtMsgType.QtFatalMsg:
            advice = f"A system library that Qt needs is missing. {INSTALL}"
            if re.search("could not connect to display|Could not find the Qt platform", " ".join(said)):
                advice = f"The display cannot be reached. Check DISPLAY and QT_QPA_PLATFORM. {_WITHOUT}"
            print(f"somlens: The window cannot open. {advice}", file=sys.stderr, flush=True)
            os._exit(1)

    previous = qInstallMessageHandler(listen)
    try:
        yield
    finally:
        qInstallMessageHandler(previous)
