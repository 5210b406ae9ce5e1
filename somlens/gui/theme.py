"""Light and dark colours, for the widgets and the panels."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

THEMES = ("system", "light", "dark")
_Role = QPalette.ColorRole
# In the light theme, and in the dark one.
_ROLES = {
    _Role.Window: ("#eff1f4", "#1d2025"),
    _Role.Base: ("#ffffff", "#282c33"),
    _Role.AlternateBase: ("#f6f7f9", "#2d323a"),
    _Role.Button: ("#f7f8fa", "#363b44"),
    _Role.WindowText: ("#1b1f24", "#e6e8eb"),
    _Role.Text: ("#1b1f24", "#e6e8eb"),
    _Role.ButtonText: ("#1b1f24", "#e6e8eb"),
    _Role.ToolTipBase: ("#ffffff", "#363b44"),
    _Role.ToolTipText: ("#1b1f24", "#e6e8eb"),
    _Role.PlaceholderText: ("#626a75", "#a0a7b2"),
    _Role.Light: ("#ffffff", "#4a505a"),
    _Role.Midlight: ("#dde0e5", "#434954"),
    _Role.Mid: ("#b9bec6", "#565d69"),
    _Role.Dark: ("#9aa0a9", "#14161a"),
    _Role.Highlight: ("#2670b0", "#3f8fd4"),
    _Role.Accent: ("#2670b0", "#3f8fd4"),
    _Role.HighlightedText: ("#ffffff", "#ffffff"),
    _Role.Link: ("#2670b0", "#7ab8ee"),
    _Role.BrightText: ("#a84a06", "#f5b45b"),
}
_PANEL_ROLES = {
    "ink": _Role.Text,
    "muted": _Role.PlaceholderText,
    "faint": _Role.Midlight,
    "paper": _Role.Base,
    "alert": _Role.BrightText,
    "accent": _Role.Highlight,
}


def apply_theme(name: str) -> None:
    system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    dark = name == "dark" or (name == "system" and system_is_dark)
    palette = QPalette()
    for role, colours in _ROLES.items():
        palette.setColor(role, QColor(colours[dark]))
    for role in (_Role.Text, _Role.WindowText, _Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(("#9aa0a9", "#747b86")[dark]))
    QApplication.setPalette(palette)
    palette.setColor(_Role.Base, QColor(_ROLES[_Role.Light][dark]))  # an empty box would vanish in the dark
    QApplication.setPalette(palette, "QCheckBox")  # type: ignore[arg-type]


def colour(name: str) -> QColor:
    """A mark's colour: one of the theme's, or "#rrggbb"."""
    return QGuiApplication.palette().color(_PANEL_ROLES[name]) if name in _PANEL_ROLES else QColor(name)
