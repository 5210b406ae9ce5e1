"""Starting the window, from the command line, a script or a notebook."""

import logging
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import TYPE_CHECKING, Any

from somlens.base.errors import SomlensError
from somlens.gui.collector import sparing_modules, without_collecting
from somlens.gui.display import INSTALL, check_display, explaining_failure

if TYPE_CHECKING:
    from somlens.gui.window import Window
    from somlens.study.study import Study

_windows: list["Window"] = []  # a window that nothing refers to would be collected


def run(source: "Path | Study | None" = None, *, block: bool | None = None) -> "Window":
    """Open a window. By default this waits for it to close, unless Qt was already running."""
    try:
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise SomlensError(f"The window cannot open: {error}. {INSTALL}") from None
    own_application = QApplication.instance() is None
    if own_application:
        check_display()
        with explaining_failure():
            QApplication(["somlens"]).setProperty("somlens", True)
    application: Any = QApplication.instance()
    ours = bool(application.property("somlens"))
    with without_collecting():
        window = _open_window(source, styled=ours)
    if (ours and not application.thread().loopLevel() and not _in_qt_shell()) if block is None else block:
        with as_main_program(window):
            application.exec()
    return window


def _in_qt_shell() -> bool:
    shell = "IPython" in sys.modules and sys.modules["IPython"].get_ipython()
    return str(getattr(shell, "active_eventloop", "")).startswith("qt")


def _open_window(source: "Path | Study | None", *, styled: bool) -> "Window":
    from PySide6.QtGui import QIcon
    from PySide6.QtWidgets import QApplication

    from somlens.gui.dialogs import preferences
    from somlens.gui.start import ICON
    from somlens.gui.theme import THEMES, apply_theme
    from somlens.gui.window import Window

    if styled:
        QApplication.setStyle("Fusion")
        QApplication.setDesktopFileName("somlens")
        apply_theme(str(preferences().value("theme", THEMES[0])))
    window = Window()
    window.setWindowIcon(QIcon(str(ICON)))
    for closed in [each for each in _windows if not each.isVisible()]:
        _windows.remove(closed)
        closed.deleteLater()
    _windows.append(window)
    if isinstance(source, Path):
        window.documents.open(source)
    elif source:
        window.session.begin(source)
        if source.trained is None:
            window.session.train()
    window.show()
    window.documents.offer_recovery()
    return window


@contextmanager
def as_main_program(window: "Window") -> Iterator[None]:
    """Settings of the whole process, which are put back when the window has closed."""
    from somlens.gui.recovery import data_folder

    log = logging.getLogger("somlens")
    if not log.handlers:
        with suppress(OSError):
            log.addHandler(
                RotatingFileHandler(data_folder() / "somlens.log", "a", 500_000, 1, "utf-8", delay=True)
            )
            log.handlers[0].setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    hook, interval = sys.excepthook, sys.getswitchinterval()
    sys.excepthook = lambda _kind, error, _traceback: window.report(error)
    # One repaint asks for the interpreter hundreds of times, and waits this long for a busy worker each time.
    sys.setswitchinterval(2e-5)
    interrupt = signal.signal(signal.SIGINT, lambda *_: window.close())
    try:
        with sparing_modules():
            yield
    finally:
        signal.signal(signal.SIGINT, interrupt)
        sys.excepthook = hook
        sys.setswitchinterval(interval)
        window.session.jobs.close()
