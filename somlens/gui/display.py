"""Finding out, before Qt would abort, that a window cannot be shown.

The launch script reads this file before anything is installed, so Qt is imported only where it is used.
"""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from somlens.base.errors import SomlensError

# Each Debian package, with a library in it. What else Qt links to comes with these. Where a package has
# been renamed, as libglib2.0-0 to libglib2.0-0t64, apt still finds it by its old name.
_LIBRARIES = {
    "libegl1": "libEGL.so.1",
    "libgl1": "libGL.so.1",
    "libglib2.0-0": "libglib-2.0.so.0",
    "libfontconfig1": "libfontconfig.so.1",
    "libdbus-1-3": "libdbus-1.so.3",
    "libxkbcommon0": "libxkbcommon.so.0",
    "libxcb-cursor0": "libxcb-cursor.so.0",
    "libxcb-icccm4": "libxcb-icccm.so.4",
    "libxcb-keysyms1": "libxcb-keysyms.so.1",
    "libxcb-shape0": "libxcb-shape.so.0",
    "libxkbcommon-x11-0": "libxkbcommon-x11.so.0",
}
INSTALL = f"On Debian or Ubuntu, run: sudo apt-get install {' '.join(_LIBRARIES)}"
_WITHOUT = "“somlens analyze FILE --out FOLDER” works without one."


def missing_packages() -> list[str]:
    """The Debian packages whose libraries Qt needs and cannot load."""
    if not sys.platform.startswith("linux"):
        return []
    return [package for package, library in _LIBRARIES.items() if not _loads(library)]


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def check_display() -> None:
    named = any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    if sys.platform.startswith("linux") and not named:
        raise SomlensError(f"There is no display to open the window on. {_WITHOUT}")


def _advice() -> str:
    # Qt's own words do not tell the two apart: it blames libxcb-cursor0 for a dead display too.
    if missing := missing_packages():
        return f"Qt needs {', '.join(_LIBRARIES[package] for package in missing)}. {INSTALL}"
    return f"the display cannot be reached. Check DISPLAY, WAYLAND_DISPLAY and QT_QPA_PLATFORM; {_WITHOUT}"


@contextmanager
def explaining_failure() -> Iterator[None]:
    """Qt ends the process if it cannot reach the display. This has it leave with a sentence instead."""
    from PySide6.QtCore import QMessageLogContext, QtMsgType, qInstallMessageHandler

    def listen(kind: QtMsgType, _context: QMessageLogContext, message: str) -> None:
        if os.environ.get("QT_DEBUG_PLUGINS"):
            print(message, file=sys.stderr)
        if kind == QtMsgType.QtFatalMsg:
            print(f"somlens: The window cannot open: {_advice()}", file=sys.stderr, flush=True)
            os._exit(1)

    previous = qInstallMessageHandler(listen)
    try:
        yield
    finally:
        qInstallMessageHandler(previous)
