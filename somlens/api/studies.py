"""Whole studies: their tables, figures, report and files, and the window.

A `source` is a study, a map, a table, a DataFrame, an array, or the path of a table or a saved study.
"""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from somlens.base.errors import SomlensError
from somlens.figures.settings import FigureSettings
from somlens.maps import interchange
from somlens.maps.engine import is_minisom
from somlens.maps.interchange import from_minisom
from somlens.maps.settings import MapSettings
from somlens.maps.som import Som
from somlens.panels import pages
from somlens.report import numbers
from somlens.study import measures, placing, saved
from somlens.study import results as tables
from somlens.study.study import Study
from somlens.study.updating import around, as_trained, updated
from somlens.study.writing import save_table, save_tables
from somlens.tables.read import as_table, read_table
from somlens.tables.table import Table

# matplotlib and Qt are imported only by the functions that need them.
if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = [
    "analyze",
    "draw",
    "from_minisom",
    "panel_keys",
    "panel_numbers",
    "place",
    "read_cod",
    "results",
    "save_figure",
    "save_report",
    "save_study",
    "save_table",
    "save_tables",
    "summary",
    "view",
    "write_cod",
]


def analyze(source: Any, *, enhanced: bool | None = None, **settings: Any) -> Study:
    """A study, which keeps every result once it is computed. It trains only if it has to.

    The settings are those of `somlens analyze`. `enhanced=True` makes the enhanced map the current one.
    """
    if isinstance(source, Som):
        study = around(source)
    elif _is_path(source) and saved.is_study(Path(source)):
        study = saved.load_study(Path(source))
    else:
        study = source if isinstance(source, Study) else Study(_table(source))
    return updated(as_trained(study), enhanced=enhanced, **settings)


def results(source: Any, *, stability: bool = False) -> dict[str, pd.DataFrame]:
    """The tables rows, variables, units, weights, scaled_weights and profiles."""
    study = analyze(source)
    if stability:
        measures.stability(study.current, study.clustering).get()
    found = tables.result_tables(study)
    return found | {"rows": _indexed_like(source, found["rows"])}


def summary(source: Any) -> dict[str, Any]:
    """What summary.json holds."""
    return tables.summary(analyze(source))


def panel_keys(source: Any) -> dict[str, list[str]]:
    """The panels of each tab."""
    study = analyze(source)
    return {name: list(page(study).slots) for name, page in pages.PAGES.items()}


def panel_numbers(source: Any) -> dict[str, pd.DataFrame]:
    """The numbers behind every panel."""
    return numbers.panel_numbers(analyze(source))


def draw(source: Any, panel: str = "u-matrix", *, ax: "Axes | None" = None) -> "Axes":
    """Draw one panel on matplotlib axes, or on pyplot's current ones."""
    from somlens.figures.export import draw_on, is_axes

    if not isinstance(panel, str) or not (ax is None or is_axes(ax)):
        raise SomlensError("Give one panel's key, such as “u-matrix”, and one matplotlib Axes as ax.")
    built = pages.chosen(analyze(source), [panel]).slots[panel].panel()
    return draw_on(built, ax)


def save_figure(
    source: Any,
    path: str | Path,
    *,
    tab: str = "overview",
    panels: Iterable[str] | None = None,
    **settings: Any,
) -> str:
    """Save a tab, or else these panels, as PNG, SVG, PDF or TIFF. Returns a note on missing fonts, if any.

    The settings are `width` (mm), `font_size` (pt), `dpi`, `letters` and `grey`.
    """
    from somlens.figures.gallery import Gallery

    checked = FigureSettings.of(**settings)
    view = tab if panels is None else (panels,) if isinstance(panels, str) else tuple(panels)
    return Gallery(analyze(source)).save(view, path, checked)


def save_report(source: Any, path: str | Path) -> str:
    """Save the HTML report. Returns a note on missing fonts, if any."""
    from somlens.report import page

    return page.save_report(analyze(source), path)


def save_study(source: Any, path: str | Path) -> None:
    """`analyze(path)` opens it again."""
    saved.save_study(source if isinstance(source, Study) else analyze(source), Path(path))


def place(source: Any, rows: Any) -> placing.Placement:
    """Find the units of new rows, whose columns are matched by name. `rows` may be a path too."""
    study = analyze(source)
    placed = placing.place(study, placing.read_for_placing(study, rows) if _is_path(rows) else as_table(rows))
    return replace(placed, frame=_indexed_like(rows, placed.frame))


def _indexed_like(source: Any, rows: pd.DataFrame) -> pd.DataFrame:
    """So that a column of results can be assigned to the user's own DataFrame."""
    if not isinstance(source, pd.DataFrame):
        return rows
    return rows.set_axis(source.index.set_names([None] * source.index.nlevels))


def read_cod(path: str | Path, table: Any, scaling: str = MapSettings.scaling) -> Som:
    """A SOM_PAK map with the table that it was trained on. The file does not say how that was scaled."""
    return interchange.read_cod(path, _table(table), scaling)


def write_cod(source: Any, path: str | Path) -> None:
    interchange.write_cod(source if isinstance(source, Som) else analyze(source).som, path)


def view(source: Any = None, data: Any = None, *, block: bool | None = None) -> Any:
    """Open the window on a source, or on a MiniSom and the `data` that it was trained on, and return it.

    This waits until the window is closed, unless `block` is False or Qt's event loop is already being run.
    """
    if is_minisom(source) != (data is not None):
        raise SomlensError("A MiniSom, and nothing else, comes with data: somlens.view(a_minisom, data).")
    if data is not None:
        source = from_minisom(source, data)
    if isinstance(source, Som):
        source = around(source)
    elif _is_path(source):
        source = Path(source)
    elif not isinstance(source, Study | None):
        source = Study(as_table(source))  # the window trains it, in the background

    from somlens.gui.app import run

    return run(source, block=block)


def _is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def _table(source: Any) -> Table:
    if is_minisom(source):
        raise SomlensError("A MiniSom needs its data. Convert it with somlens.from_minisom(a_minisom, data).")
    return read_table(source) if _is_path(source) else as_table(source)
