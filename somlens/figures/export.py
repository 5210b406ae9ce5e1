"""A page of panels as a figure file, or one panel on a user's axes."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Any, Generic, NamedTuple, TypeVar

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import Affine2D

from somlens.base.errors import SomlensError
from somlens.base.progress import checkpoint, each, stage
from somlens.figures import fonts
from somlens.figures.drawing import frame_artists
from somlens.figures.settings import FORMATS, FigureSettings
from somlens.figures.sheet import Sheet, lay_out
from somlens.panels.frame import frame
from somlens.panels.page import Page
from somlens.panels.panel import Panel

T = TypeVar("T")

MAX_PANELS = 1_000
# Text stays text, and the same figure gives the same bytes.
_STYLE: Any = {"svg.fonttype": "none", "pdf.fonttype": 42, "svg.hashsalt": "somlens", "savefig.bbox": None}
_one_at_a_time = Lock()  # matplotlib's settings belong to the whole process


class Rendered(NamedTuple, Generic[T]):
    content: T
    note: str  # what the user should know about it, if anything


def format_of(path: str | Path) -> str:
    suffix = Path(path).suffix.lower().lstrip(".")
    kind = "tiff" if suffix == "tif" else suffix
    if kind not in FORMATS:
        raise SomlensError(
            f"A figure's name must end in .png, .svg, .pdf or .tiff, unlike {Path(path).name}."
        )
    return kind


def render(page: Page, settings: FigureSettings, write: Callable[[Sheet], T]) -> Rendered[T]:
    """Panels are built here, from all rows, so a figure never holds a preview."""
    if len(page.slots) > MAX_PANELS:
        raise SomlensError(
            f"A figure holds at most {MAX_PANELS:,} panels, not {len(page.slots):,}. Choose fewer."
        )
    with stage("Exporting", end=0.5):
        panels = each(lambda slot: slot.panel(), page.slots.values())
    with _matplotlib(), stage("Exporting", start=0.5):
        sheet = lay_out(page, panels, settings)
        content = write(sheet)
    missing = " ".join(sorted(sheet.fonts.missing)[:5])
    return Rendered(
        content, missing and f"No installed font has {missing}. Install one, such as Noto Sans CJK."
    )


@contextmanager
def _matplotlib() -> Iterator[None]:
    while not _one_at_a_time.acquire(timeout=0.02):
        checkpoint()
    try:
        with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing from")  # `render` says it once
            yield
    finally:
        _one_at_a_time.release()


def is_axes(value: object) -> bool:
    return isinstance(value, Axes)


def draw_on(panel: Panel, ax: Axes | None) -> Axes:
    """Fill the axes with the panel. Their data coordinates become the panel's, so more can be drawn on it."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.gca()
    size = float(matplotlib.rcParams["font.size"])
    width, height = (side * 72 / ax.figure.dpi / size for side in (ax.bbox.width, ax.bbox.height))
    framed = frame(panel, width, height, fonts.measure)
    (left, top), (right, bottom) = (np.array([[0, 0], [width, height]]) - framed.offset) / framed.scale
    ax.set(xlim=(left, right), ylim=(bottom, top))
    ax.set_box_aspect(height / width)
    ax.set_axis_off()
    ems = Affine2D().translate(*-framed.offset).scale(*1 / framed.scale) + ax.transData
    for artist in frame_artists(framed, ems, fonts.Fonts(size)):
        ax.add_artist(artist)
    return ax
