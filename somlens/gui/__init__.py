"""The window: panels on screen, controls and background jobs. The only importer of Qt and pyqtgraph."""

from contextlib import suppress

# pyqtgraph takes whichever Qt binding is already imported, and would otherwise prefer PyQt6.
with suppress(ImportError):  # `app.run` says what is missing
    import PySide6.QtCore  # noqa: F401
