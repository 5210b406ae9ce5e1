"""What all maps share under the pointer: the marked unit and the zoom."""

from html import escape

import numpy as np
from PySide6.QtCore import QObject, Signal

from somlens.base.words import counted, joined
from somlens.panels.marks import Box
from somlens.panels.panel import Panel
from somlens.panels.text import number
from somlens.study.study import Study

_MOST_VALUES = 16
_LONGEST_NAME = 60


class Pointer(QObject):
    moved = Signal()
    zoomed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.unit: int | None = None
        self.zoom: Box | None = None
        self.lasso = False  # a drag draws a free outline, and not a box

    def point_at(self, unit: int | None) -> None:
        if unit != self.unit:
            self.unit = unit
            self.moved.emit()

    def zoom_to(self, view: Box | None) -> None:
        if view != self.zoom:
            self.zoom = view
            self.zoomed.emit()

    def scale(self, whole: Box, factor: float, around: tuple[float, float] | None = None) -> None:
        view = np.reshape(self.zoom or whole, (2, 2))
        centre = view.mean(axis=0) if around is None else np.array(around)
        if factor > 1 or np.ptp(view, axis=0).max() > 3:
            self._keep_inside(centre + (view - centre) * factor, whole)

    def pan(self, whole: Box, x: float, y: float) -> None:
        self._keep_inside(np.reshape(self.zoom or whole, (2, 2)) + np.array([x, y]), whole)

    def _keep_inside(self, view: np.ndarray, whole: Box) -> None:
        size = view[1] - view[0]
        corner = np.clip(view[0], whole[:2], whole[2:] - size)
        (left, top), (right, bottom) = corner.tolist(), (corner + size).tolist()
        self.zoom_to((left, top, right, bottom) if size[0] < 0.999 * (whole[2] - whole[0]) else None)


def as_html(text: str) -> str:
    """Tooltips are HTML, in which a name such as <a&b> would vanish."""
    return "<qt>" + escape(text).replace("\n", "<br>") + "</qt>"


def describe_unit(panel: Panel, unit: int, study: Study) -> str:
    """HTML: where the unit is, its value in this panel, its rows and its weights."""
    assert panel.som
    som = panel.som
    row, column = divmod(unit, som.lattice.columns)
    rows = som.rows[som.best_units == unit]
    lines = [f"<b>Unit {unit}</b> (map row {row}, column {column})"]
    if panel.values is not None:
        lines.append(f"{_short(panel.title)}: <b>{number(panel.values[unit], 4)}</b>")
    names = [name[:_LONGEST_NAME] for name in som.table.row_names(rows[:8])]
    lines.append(escape(f"{counted(len(rows), 'row')}: {joined(names, len(rows))}") if names else "No rows")
    if len(rows) and (classes := study.class_column) and classes in som.table.columns:
        counts = som.table.frame[classes].iloc[rows].value_counts().head(5)
        lines.append(", ".join(f"{_short(str(name))} {count:,}" for name, count in counts.items()))
    shares = [
        bool(variable.categories) or som.table.columns[variable.name].yes_no
        for variable in som.prepared.variables[:_MOST_VALUES]
        for _ in variable.centre
    ]
    texts = [
        f"{value:z.0%}" if share else number(value, 4)
        for value, share in zip(som.original_weights[unit], shares, strict=False)
    ]
    cells = "".join(
        f"<tr><td>{_short(name)}</td><td align=right>&nbsp; {text}</td></tr>"
        for name, text in zip(som.variable_names[:_MOST_VALUES], texts, strict=False)
    )
    more = som.weights.shape[1] - _MOST_VALUES
    return (
        f"<qt>{'<br>'.join(lines)}<hr><table>{cells}</table>{f'and {more:,} more' if more > 0 else ''}</qt>"
    )


def _short(name: str) -> str:
    return escape(name if len(name) <= _LONGEST_NAME else name[:_LONGEST_NAME] + "…")
