"""The window: panels on screen, controls and background jobs. The only importer of Qt and pyqtgraph."""

# pyqtgraph takes whichever Qt binding is already imported, and would otherwise prefer PyQt6.
import PySide6.QtCore  # noqa: F401
